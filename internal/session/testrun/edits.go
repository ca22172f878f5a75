package testrun

import (
	"slices"

	"timemachine/internal/base/shell"
)

// stoppedEarly reports whether a silent failure is more likely that of the edit or check joined to the tests by &&.
func (in invocation) stoppedEarly() bool {
	if in.runner == nil || in.Stdout != "" || len(in.before) == 0 {
		return false
	}
	guard := in.before[len(in.before)-1]
	return !guard.Hidden && (edits(guard) || among(guard.Words[0], "test [ grep ls which"))
}

// edits reports whether a command is a usual way to change source files.
func edits(c shell.Command) bool {
	switch name, args := program(c.Words[0]), c.Words[1:]; {
	case among(name, "sed perl"):
		return slices.ContainsFunc(args, func(arg string) bool { return hasPrefix(arg, "-i", "-pi", "-Ei", "-0pi", "--in-place") })
	case name == "git":
		return len(args) > 0 && among(args[0], "stash checkout switch restore reset apply revert mv rm")
	case name == "python":
		return len(args) == 0 || args[0] == "-"
	case among(name, "cat echo printf"):
		return c.Stdout != "" && !hasPrefix(c.Stdout, "/dev/", "/tmp/", shell.Expanded)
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
