package testrun

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"timemachine/internal/shellline"
)

// headLimit returns how many lines a later head lets through, or 0 without one.
func (in invocation) headLimit() int {
	for _, c := range in.after {
		if c.Words[0] != "head" {
			continue
		}
		if n, err := strconv.Atoi(strings.TrimLeft(c.Words[len(c.Words)-1], "-n")); err == nil {
			return n
		}
		return 10
	}
	return 0
}

// hides reports whether the greps that the output is piped through would drop every one of alarms.
func (in invocation) hides(alarms []string) bool {
	left := slices.Clone(alarms)
	for _, c := range in.after {
		if !c.Piped {
			break
		}
		left = slices.DeleteFunc(left, grepDrops(c.Words))
	}
	return len(alarms) > 0 && len(left) == 0
}

// grepDrops returns a test for the lines that a command drops. Any but a plain grep is taken to drop none.
func grepDrops(words []string) func(line string) bool {
	none := func(string) bool { return false }
	if !among(program(words[0]), "grep egrep rg") {
		return none
	}
	var flags string
	var patterns []string
	for i := 1; i < len(words); i++ {
		switch word := words[i]; {
		case word == "-e" && i+1 < len(words):
			i++
			patterns = append(patterns, words[i])
		case among(word, "-A -B -C -m"):
			i++
		case strings.HasPrefix(word, "--") && !strings.Contains(word, " "):
		case strings.HasPrefix(word, "-") && !strings.Contains(word, " "):
			flags += word
		default:
			patterns = append(patterns, word)
		}
	}
	pattern := strings.Join(patterns, "\n")
	if strings.Contains(flags, "F") {
		pattern = regexp.QuoteMeta(pattern)
	} else if program(words[0]) == "grep" && !strings.ContainsAny(flags, "EP") {
		pattern = strings.NewReplacer(`\|`, `|`, `|`, `\|`, `\(`, `(`, `(`, `\(`, `\)`, `)`, `)`, `\)`, `\+`, `+`, `+`, `\+`, `\?`, `?`, `?`, `\?`).Replace(pattern)
	}
	if strings.Contains(flags, "i") {
		pattern = "(?i)" + pattern
	}
	matcher, err := regexp.Compile(strings.ReplaceAll(pattern, "\n", "|"))
	if err != nil {
		return none
	}
	return func(line string) bool { return matcher.MatchString(line) == strings.Contains(flags, "v") }
}

// stoppedEarly reports whether a silent failure is more likely that of the edit or check joined to the tests by &&.
func (in invocation) stoppedEarly() bool {
	if in.runner == nil || in.Stdout != "" || len(in.before) == 0 {
		return false
	}
	guard := in.before[len(in.before)-1]
	return !guard.Hidden && (edits(guard) || among(guard.Words[0], "test [ grep ls which"))
}

// edits reports whether a command is a usual way to change source files.
func edits(c shellline.Command) bool {
	switch name, args := program(c.Words[0]), c.Words[1:]; {
	case among(name, "sed perl"):
		return slices.ContainsFunc(args, func(arg string) bool { return hasPrefix(arg, "-i", "-pi", "-Ei", "-0pi", "--in-place") })
	case name == "git":
		return len(args) > 0 && among(args[0], "stash checkout switch restore reset apply revert mv rm")
	case name == "python":
		return len(args) == 0 || args[0] == "-"
	case among(name, "cat echo printf"):
		return c.Stdout != "" && !hasPrefix(c.Stdout, "/dev/", "/tmp/")
	default:
		return among(name, "cp mv patch")
	}
}

// Edits reports whether the line also changes files, before its last tests and after them.
func (s Selection) Edits() (before, after bool) {
	if len(s.parts) == 0 {
		return false, false
	}
	last := s.parts[len(s.parts)-1]
	return slices.ContainsFunc(last.before, edits), slices.ContainsFunc(last.after, edits)
}
