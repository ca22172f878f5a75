package testrun

import (
	"encoding/json"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"timemachine/internal/base/shell"
	"timemachine/internal/session/timeline"
)

// wanted is the tests to narrow a command to. Their files, where known, are relative to dir, where it runs.
type wanted struct {
	names, files []string
	dir          string
}

// Verbose returns run's line, changed so that passing tests are named too. It
// returns the line as it is where that is needless or cannot be done.
func Verbose(run Run) string {
	if c, ok := findCall(run); ok && c.runner.verbose != "" {
		if line, ok := c.rewrite(nil, nil); ok {
			return line
		}
	}
	return run.Command
}

// Narrow is Verbose for a line that runs only the named tests, which failed in recorded.
// A runner may name a test in a way that it cannot select, so try the line where the tests are known to fail.
func Narrow(run Run, recorded *timeline.Test, names []string) (string, bool) {
	c, ok := findCall(run)
	if !ok || c.runner.pick == nil || len(names) == 0 {
		return "", false
	}
	w := wanted{names: names, dir: c.dir}
	if recorded != nil {
		for _, file := range recorded.Files {
			near, err := filepath.Rel(c.dir, join(run.Root, file))
			if err == nil && filepath.IsLocal(near) && isTestFile(file) && languageOf(file) == c.runner.language {
				w.files = append(w.files, near)
			}
		}
	}
	options, targets := c.runner.pick(w)
	if len(options)+len(targets) == 0 {
		return "", false
	}
	return c.rewrite(options, targets)
}

// A call is the one command of a line that runs tests, and where its words stand in the line.
type call struct {
	invocation
	line  string
	words []*syntax.Word
	// script says that the runner is behind a package's script, which can only be given more arguments.
	script bool
	// manager is the package manager, if so.
	manager string
}

func findCall(run Run) (call, bool) {
	started := invocations(shell.Commands(run.Command), join(run.Root, run.Cwd), 0)
	if len(started) != 1 {
		return call{}, false
	}
	// The line has parsed once, so it is safe to parse.
	file, err := syntax.NewParser().Parse(strings.NewReader(run.Command), "")
	if err != nil {
		return call{}, false
	}
	c := call{invocation: started[0], line: run.Command}
	syntax.Walk(file, func(node syntax.Node) bool {
		if expr, ok := node.(*syntax.CallExpr); ok && len(expr.Args) == len(c.Words) {
			own := shell.Commands(c.line[expr.Args[0].Pos().Offset():expr.End().Offset()])
			if len(own) > 0 && slices.EqualFunc(own[len(own)-1].Words, c.Words, func(a, b string) bool { return a == b || strings.Contains(a, "$") }) {
				c.words = expr.Args
			}
		}
		return true
	})
	if c.runner == nil && len(c.narrows) == 0 && !c.unsure {
		c.runner = c.tool()
	}
	return c, c.words != nil && (c.runner != nil || c.followScript())
}

// followScript finds the runner behind "npm test", where arguments are sure to reach it.
func (c *call) followScript() bool {
	words := new(invocation).unwrap(c.Words)
	manager, name, _ := strings.Cut(c.wrapper, " ")
	text, _ := readFile(c.dir + "/package.json")
	var manifest struct{ Scripts map[string]string }
	if !among(manager, "npm pnpm yarn") || len(c.narrows) > 0 || json.Unmarshal([]byte(strings.TrimPrefix(text, "\ufeff")), &manifest) != nil ||
		slices.ContainsFunc(words, func(word string) bool { return among(word, "-r --recursive --workspaces -ws") }) {
		return false
	}
	script := strings.TrimSpace(manifest.Scripts[name])
	inner := invocations(shell.Commands(script), c.dir, maxShells)
	if len(inner) != 1 || inner[0].runner == nil || len(inner[0].after) > 0 || strings.ContainsAny(script[len(script)-1:], ");}") || strings.Contains(script, "#") {
		return false
	}
	c.runner, c.dir, c.script, c.manager = inner[0].runner, inner[0].dir, true, manager
	c.names, c.targets = append(c.names, inner[0].names...), append(c.targets, inner[0].targets...)
	return true
}

// rewrite adds the runner's verbose options and those given. The options and
// the targets, if any, replace the line's own choice of names and of files.
func (c call) rewrite(options, targets []string) (string, bool) {
	r := c.runner
	if c.script {
		if len(options) > 0 && len(c.names) > 0 || r.optionsFirst && len(c.targets) > 0 {
			return "", false
		}
		if len(c.targets) > 0 {
			if targets = nil; len(options) == 0 && r.verbose == "" {
				return "", false
			}
		}
	}
	added := slices.Concat(strings.Fields(r.verbose), options)
	var kept []string
	at := -1 // where the additions go, if not at the end
	for i, word := range c.words {
		role := c.roles[len(c.words)-i]
		if c.script {
			role = plainArg
		}
		if at < 0 && !c.script && (r.optionsFirst && role == targetArg || c.Words[i] == r.passesOn && r.passesOn != "" && i >= len(c.words)-c.argCount) {
			at = len(kept)
		}
		quiet := i >= len(c.words)-c.argCount && (among(c.Words[i], r.quiet) || slices.Contains(added, c.Words[i]) && role == plainArg)
		if !quiet && (role != nameArg || len(options) == 0) && (role != targetArg || len(targets) == 0) {
			kept = append(kept, c.line[word.Pos().Offset():word.End().Offset()])
		}
		if i > 0 && strings.Trim(c.line[c.words[i-1].End().Offset():word.Pos().Offset()], " \t\\\n") != "" {
			return "", false // a redirection stands among the words
		}
	}
	// Targets come first where they can, since some options take every word that follows.
	if r.optionsFirst {
		added = append(added, targets...)
	} else {
		added = slices.Concat(targets, added)
	}
	if len(added) > 0 && (c.manager == "npm" || r.afterDashes) && !slices.Contains(c.Words, "--") {
		added = slices.Insert(added, 0, "--")
	}
	if at < 0 {
		at = len(kept)
	}
	if len(added) > 0 {
		kept = slices.Insert(kept, at, strings.TrimPrefix(shell.Join(slices.Insert(added, 0, "x")), "x "))
	}
	return c.line[:c.words[0].Pos().Offset()] + strings.Join(kept, " ") + c.line[c.words[len(c.words)-1].End().Offset():], true
}

// exactly returns a pattern for these names and no others.
func exactly(names []string) string {
	quoted := unique(each(names, regexp.QuoteMeta))
	if len(quoted) == 1 {
		return "^" + quoted[0] + "$"
	}
	return "^(" + strings.Join(quoted, "|") + ")$"
}

func each(list []string, change func(string) string) []string {
	changed := make([]string, len(list))
	for i, item := range list {
		changed[i] = change(item)
	}
	return changed
}

func unique(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }

// prefixed gives each name as the value of an option.
func prefixed(option string, names []string) []string {
	return each(unique(names), func(name string) string { return option + name })
}

// dotted keeps a relative path from being read as an option or an import path.
func dotted(file string) string { return strings.TrimSuffix("./"+path.Clean(file), "/.") }
