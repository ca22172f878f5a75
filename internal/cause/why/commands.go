package why

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"timemachine/internal/base/shell"
	"timemachine/internal/session/timeline"
)

// work is what a shell line does, apart from editing files and moving between folders.
type work struct {
	// programs has each command that does more than look, with its folder. filters has the others.
	programs, filters []string
	// hidden says that the line can succeed although one of the programs failed.
	hidden bool
	edits  bool
}

var editors = []string{"cp", "git", "ln", "mkdir", "mv", "patch", "perl", "rm", "sed", "touch", "chmod"}

func (known scopes) work(step *timeline.Step) work {
	key := [2]string{Command(step), step.Cwd}
	w, ok := known.works[key]
	if ok {
		return w
	}
	for _, c := range shell.Commands(key[0]) {
		if len(c.Words) == 0 || c.Words[0] == "cd" {
			continue
		}
		line, dir := shell.Join(c.Words), c.Dir
		if !path.IsAbs(dir) {
			dir = path.Join(known.root, step.Cwd, dir)
		}
		reads := shell.OnlyReads(line) || c.Words[0] == "tee"
		switch entry := path.Clean(dir) + "\x00" + line; {
		case reads && c.Stdout != "", !reads && slices.Contains(editors, c.Words[0]) && (c.Words[0] != "perl" || strings.Contains(line, " -pi")):
			w.edits = true
		case reads:
			w.filters = append(w.filters, entry)
		default:
			w.programs, w.hidden = append(w.programs, entry), w.hidden || c.Hidden
		}
	}
	if len(w.programs) == 0 {
		w.filters = []string{key[0], key[1]}
	}
	known.works[key] = w
	return w
}

// isCommand reports whether a step ran a shell line on the project's files, to its end.
func isCommand(step *timeline.Step) bool {
	return step.Action == timeline.Shell && !step.Isolated && (step.Status == timeline.OK || step.Status == timeline.Error || step.Exit != nil && step.Status == timeline.Background)
}

// compileError matches how compilers, type checkers and linters begin a complaint.
var compileError = regexp.MustCompile(`(?m)^(?: +\d+:\d+ +error |✖ \d+ problems? \([1-9]|make(?:\[\d+\])?: \*\*\* |npm (?:ERR!|error) |\w*Error: |\S+\.\w+(?::\d+:\d+: (?:warning|note)?|:\d+: error|\(\d+,\d+\): error|:\d+:\d+ - error)|error(?:\[\w+\])?: |Traceback \(most recent|\twant \(|Found [1-9]\d* errors?\b)`)

// fails reports whether a command failed. Where a pipe hides its status, its errors tell.
func (known scopes) fails(step *timeline.Step) bool {
	switch {
	case !isCommand(step):
		return false
	case step.Status == timeline.Error || step.Exit != nil && *step.Exit != 0:
		return true
	}
	return step.Test == nil && known.work(step).hidden && slices.ContainsFunc(compileError.FindAllString(step.Result, -1), func(lead string) bool {
		return !strings.HasSuffix(lead, "warning") && !strings.HasSuffix(lead, "note")
	})
}

// repeats reports whether step ran all the programs of another. If alike, it ran no more, and through the same filters.
func (known scopes) repeats(step, other *timeline.Step, alike bool) bool {
	if !isCommand(step) {
		return false
	}
	w, o := known.work(step), known.work(other)
	if alike || len(o.programs) == 0 || w.hidden && len(step.Result) > 0 && !o.hidden {
		return slices.Equal(w.programs, o.programs) && slices.Equal(w.filters, o.filters)
	}
	return !slices.ContainsFunc(o.programs, func(p string) bool { return !slices.Contains(w.programs, p) })
}

// duration matches a time that a program may have measured.
var duration = regexp.MustCompile(`\b\d+(?:\.\d+)? ?(?:[nµm]?s|seconds?)\b`)

// printsOtherwise reports whether two runs differ in more than their timings.
func printsOtherwise(a, b *timeline.Step) bool {
	if a.Result == b.Result { // they may differ past what a step keeps
		return a.ResultHash != b.ResultHash && !duration.MatchString(a.Result)
	}
	return duration.ReplaceAllString(a.Result, "") != duration.ReplaceAllString(b.Result, "")
}

// Printed is what a step keeps of its command's output, without the line that an agent adds about the status.
func Printed(step *timeline.Step) string {
	if strings.HasPrefix(step.Result, "Exit code ") && step.Status == timeline.Error {
		_, rest, _ := strings.Cut(step.Result, "\n")
		return rest
	}
	return step.Result
}
