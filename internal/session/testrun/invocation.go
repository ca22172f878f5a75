package testrun

import (
	"path"
	"slices"
	"strings"

	"timemachine/internal/base/shell"
)

// An invocation is one command of a line that runs tests.
type invocation struct {
	shell.Command
	// runner is nil behind a wrapper such as "make test", which wrapper then names.
	runner            *runner
	wrapper, language string
	// unsure says that only the output can tell whether the wrapper ran tests.
	unsure bool
	// midway says that the end of its output need not tell of a failure.
	midway bool
	// began is the folder where its shell starts it, and dir the one where its options lead.
	began, dir string
	// before and after are the rest of its line.
	before, after []shell.Command

	targets, names, narrows, modes []string
	// roles tells what the last argCount words are for, by their distance from the end.
	roles    map[int]role
	argCount int
}

type role int

const (
	plainArg role = iota
	nameArg
	targetArg
)

const maxShells = 3

func invocations(commands []shell.Command, cwd string, depth int) []invocation {
	var found []invocation
	for i, command := range commands {
		in := invocation{Command: command, dir: join(cwd, command.Dir), before: commands[:i], after: commands[i+1:]}
		in.began = in.dir
		words := in.unwrap(command.Words)
		if len(words) == 0 {
			continue
		}
		if script, ok := shellScript(words); ok && depth < maxShells {
			for _, inner := range invocations(command.Runs(script), in.dir, depth+1) {
				if len(inner.after) == 0 {
					inner.after = in.after
				}
				found = append(found, inner)
			}
		} else if r, args := findRunner(words); r != nil {
			if in.runner, in.language = r, r.language; in.readArgs(r, args) {
				found = append(found, in)
			}
		} else if in.readWrapper(words) {
			found = append(found, in)
		} else if r, args := behindPrefix(words); r != nil {
			if in.runner, in.language, in.unsure = r, r.language, true; in.readArgs(r, args) {
				found = append(found, in)
			}
		}
	}
	if isSure := func(in invocation) bool { return !in.unsure }; slices.ContainsFunc(found, isSure) {
		return slices.DeleteFunc(found, func(in invocation) bool { return in.unsure })
	}
	return found
}

// shellScript returns the line that bash -c is given.
func shellScript(words []string) (string, bool) {
	if among(program(words[0]), "sh bash zsh dash") {
		for i, word := range words[:len(words)-1] {
			if strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--") && strings.HasSuffix(word, "c") {
				return words[i+1], true
			}
		}
	}
	return "", false
}

// program names what a word starts, without its folder or version.
func program(word string) string {
	name, _, _ := strings.Cut(path.Base(word), "@")
	if hasPrefix(name, "python", "pypy", "pytest-") || strings.EqualFold(strings.TrimPrefix(name, "$"), "python") {
		if strings.HasPrefix(name, "pytest") {
			return "pytest"
		}
		if !strings.HasSuffix(name, ".sh") {
			return "python"
		}
	}
	if variable, ok := strings.CutPrefix(name, "$"); ok {
		return strings.ToLower(variable) // $PYTEST is named for what it holds
	}
	return name
}

func findRunner(words []string) (*runner, []string) {
	if len(words) == 0 {
		return nil, nil
	}
	name := program(words[0])
	for _, r := range runners() {
		for command := range strings.SplitSeq(r.commands, ",") {
			first, rest, _ := strings.Cut(command, " ")
			if first != name || first == "" {
				continue
			}
			if args, ok := without(words[1:], strings.Fields(rest)); ok {
				return r, args
			}
		}
	}
	return nil, nil
}

// without takes a subcommand out of args. Only options may stand before it.
func without(args, subcommand []string) ([]string, bool) {
	var kept []string
	for i, arg := range args {
		switch {
		case len(subcommand) == 0:
			return append(kept, args[i:]...), true
		case arg == subcommand[0]:
			subcommand = subcommand[1:]
		case strings.HasPrefix(arg, "+"): // a toolchain
		case strings.HasPrefix(arg, "-") || i > 0 && among(args[i-1], "-C -r --import --require --loader --test-reporter --manifest-path --cwd"):
			kept = append(kept, arg)
		default:
			return nil, false
		}
	}
	return kept, len(subcommand) == 0
}

// readArgs notes what the arguments select, and reports whether any test is to run.
func (in *invocation) readArgs(r *runner, args []string) bool {
	in.roles, in.argCount = map[int]role{}, len(args)
	for i := 0; i < len(args); i++ {
		first := i
		name, value, attached := strings.Cut(args[i], "=")
		if r.operands == packages && strings.HasPrefix(name, "--") && name != "--" {
			name = name[1:] // Go takes one dash or two
		}
		takes := func(list string) bool { return among(name+"=", list) }
		is := func(list string) bool { return among(name, list) || takes(list) }
		if is(r.dry) || among(name, "--help -help -h --version") {
			return false
		}
		if !strings.HasPrefix(name, "-") {
			// After an option that is not known here, a bare word may be its value.
			sure := i == 0 || !strings.HasPrefix(args[i-1], "--") || args[i-1] == "--" || strings.Contains(args[i-1], "=") || strings.Contains(name, "...") || isTestFile(name)
			if sure {
				in.roles[len(args)-i] = targetArg
			}
			if r.operands == testNames {
				in.names = append(in.names, args[i])
			} else {
				in.targets = append(in.targets, args[i])
			}
			continue
		}
		if !attached && i+1 < len(args) && slices.ContainsFunc([]string{r.names, r.narrows, r.modes, r.chdir, r.values}, takes) {
			i++
			value = args[i]
		}
		switch {
		case is(r.names):
			in.names = append(in.names, value)
			in.roles[len(args)-first], in.roles[len(args)-i] = nameArg, nameArg
		case is(r.narrows):
			in.narrows = append(in.narrows, name+"="+value)
		case is(r.chdir):
			in.dir = join(in.dir, value)
		}
		in.midway = in.midway || is(r.midway)
		if is(r.modes) { // --ignored both adds tests and leaves others out
			in.modes = append(in.modes, name+"="+value)
		}
	}
	return true
}

func join(dir, name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Clean(path.Join(dir, name))
}
