package why

import (
	"regexp"
	"slices"
	"strings"

	"timemachine/internal/base/linediff"
	"timemachine/internal/cause/suspect"
	"timemachine/internal/session/timeline"
)

var position = regexp.MustCompile(`\d+`)

// failure is what the ranking is told of the run.
func (a *Answer) failure() suspect.Failure {
	run := a.asked
	f := suspect.Failure{Output: Printed(run), Command: Command(run), Cwd: run.Cwd, NoTests: a.Symptom != TestsFailed, Broken: a.Symptom == StatusFailed}
	switch a.Symptom {
	case StatusFailed:
		if a.Already != nil {
			old := strings.Split(position.ReplaceAllString(Printed(a.Already), ""), "\n")
			fresh := slices.DeleteFunc(strings.Split(f.Output, "\n"), func(line string) bool {
				return compileError.MatchString(line) && slices.Contains(old, position.ReplaceAllString(line, ""))
			})
			if text := strings.Join(fresh, "\n"); compileError.MatchString(text) {
				f.Output = text
			}
		}
	case OutputChanged:
		if f.Output += "\n" + a.Expect; a.Passed {
			was, is := a.OutputChange()
			f.Output = strings.Join(slices.Concat(was, is), "\n")
		}
	case TestsFailed:
		f.Tests, f.Output, f.Broken = a.Tests, run.Test.Message+"\n"+run.Result, run.Test.Broken
		for _, at := range run.Test.Locations {
			f.Frames = append(f.Frames, suspect.Frame{Path: at.Path, Line: at.Line})
		}
		for _, file := range run.Test.Files {
			f.Frames = append(f.Frames, suspect.Frame{Path: file})
		}
	}
	return f
}

// OutputChange returns the lines that only Since printed, and those that only the failing run did.
func (a *Answer) OutputChange() (was, is []string) {
	before, after := strings.Split(Printed(a.Since), "\n"), strings.Split(Printed(a.Failing), "\n")
	untimed := func(lines []string) (keys [][]byte) {
		for _, line := range lines {
			keys = append(keys, duration.ReplaceAll([]byte(line), nil))
		}
		return keys
	}
	for _, e := range linediff.Edits(untimed(before), untimed(after)) {
		was, is = append(was, before[e.OldStart:e.OldEnd]...), append(is, after[e.NewStart:e.NewEnd]...)
	}
	return was, is
}

// narrowed is a failing run without what it says of other tests than these.
func narrowed(run *timeline.Step, tests []string) *timeline.Step {
	if len(tests) == len(run.Test.Failing) {
		return run
	}
	step, test := *run, *run.Test
	var kept strings.Builder
	wanted := false
	for line := range strings.Lines(test.Message + "\n" + run.Result) {
		names := func(name string) bool { return strings.Contains(line, name) }
		if wanted = slices.ContainsFunc(tests, names) || wanted && !slices.ContainsFunc(test.Failing, names); wanted {
			kept.WriteString(line)
		}
	}
	test.Failing, test.Message, test.Locations = tests, kept.String(), nil
	step.Test, step.Result = &test, ""
	return &step
}
