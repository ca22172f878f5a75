// Package why finds a failing test run, the passing runs before and after it,
// and what changed in between.
package why

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"timemachine/internal/cause/outline"
	"timemachine/internal/session/testrun"
	"timemachine/internal/session/timeline"
)

// Runs is a failing run in its place in a session.
type Runs struct {
	Failing *timeline.Step
	// Since is the last passing run of the same tests or command that leads to it, perhaps in an
	// earlier session, else the first step with a snapshot, which as a rule is the baseline.
	Since *timeline.Step
	// Passed says that Since is such a run.
	Passed bool
	// Displaced says that the failing line changed files after its tests, so its snapshot may not be what they saw.
	Displaced bool
	// Between is the steps after Since that lead to Failing, with Failing last.
	Between []timeline.Step
	// Fixed is the first later run in which the tests passed, or nil, and
	// Fixes the steps that changed files on the way there.
	Fixed *timeline.Step
	Fixes []timeline.Step
	// back runs from Fixed to the step after Failing.
	back []*timeline.Step
}

// Failed reports whether a step is a test run that failed.
func Failed(step *timeline.Step) bool { return step.Test != nil && step.Test.Verdict == timeline.Fail }

func passed(step *timeline.Step) bool { return step.Test != nil && step.Test.Verdict == timeline.Pass }

// Command returns the shell line of a step.
func Command(step *timeline.Step) string { return cmp.Or(step.Command, step.Target) }

// scopes parses each command once, since a session repeats a few.
type scopes struct {
	root   string
	parsed map[[2]string]testrun.Selection
	works  map[[2]string]work
}

func newScopes(root string) scopes {
	return scopes{root, map[[2]string]testrun.Selection{}, map[[2]string]work{}}
}

func (known scopes) of(step *timeline.Step) testrun.Selection {
	key := [2]string{Command(step), step.Cwd}
	if _, ok := known.parsed[key]; !ok {
		known.parsed[key] = testrun.Scope(key[0], known.root, key[1])
	}
	return known.parsed[key]
}

// edits reports whether a step's changes are its own, and not what a test run leaves behind.
func (known scopes) edits(step *timeline.Step) bool {
	if step.Test == nil || step.FilesTotal == 0 {
		return isEdit(step)
	}
	before, after := known.of(step).Edits()
	return before || after
}

// displaced reports whether a run saw other files than its snapshot holds, as in "git stash; pytest; git stash pop".
func (known scopes) displaced(run *timeline.Step) bool {
	before, after := known.of(run).Edits()
	return after && (before || run.FilesTotal > 0)
}

// clears reports whether step is a run in which the failures of another passed.
func (known scopes) clears(step, failing *timeline.Step) bool {
	return passed(step) && !known.displaced(step) && known.of(step).Covers(known.of(failing), failing.Test.Failing, failing.Test.Files)
}

// firstAfter finds the first step that follows from run and fits. back runs from it to the step after run.
func firstAfter(steps []timeline.Step, run *timeline.Step, fits func(*timeline.Step) bool) (found *timeline.Step, back []*timeline.Step) {
	byNumber := map[int]*timeline.Step{run.N: run}
	for i := range steps {
		step := &steps[i]
		if step.N <= run.N || step.Parent == nil || *step.Parent >= step.N || byNumber[*step.Parent] == nil {
			continue
		}
		if byNumber[step.N] = step; fits(step) {
			for s := step; s.N > run.N; s = byNumber[*s.Parent] {
				back = append(back, s)
			}
			return step, back
		}
	}
	return nil, nil
}

// FixingSteps finds each edit that is known to have fixed a failing run, and gives
// that run: it is the only change between the run and a pass of those tests, and it
// still stands. It reads no snapshot, and steps may be just the end of a session.
func FixingSteps(root string, steps []timeline.Step) map[int]int {
	fixes, known := map[int]int{}, newScopes(root)
	byNumber, settled := make(map[int]*timeline.Step, len(steps)), map[int]bool{}
	for i := range steps {
		run := &steps[i]
		if byNumber[run.N] = run; !passed(run) {
			continue
		}
		between := []*timeline.Step{run}
		for step := run; step.Parent != nil && *step.Parent < step.N && byNumber[*step.Parent] != nil; {
			step = byNumber[*step.Parent]
			if passed(step) && step.Target == run.Target || settled[step.N] && known.clears(run, step) {
				break
			}
			if Failed(step) && known.clears(run, step) {
				settled[step.N] = true
				if fix := known.soleFix(step, between); fix != nil && !fix.Standing.Gone() {
					fixes[fix.N] = step.N
				}
				break
			}
			between = append(between, step)
		}
	}
	return fixes
}

// soleFix returns the one step that can have made a failing run pass, or nil.
// since runs from the pass back to the step after the failure.
func (known scopes) soleFix(failing *timeline.Step, since []*timeline.Step) (fix *timeline.Step) {
	if since[0].Isolated || dropsTests(since[0], failing) {
		return nil
	}
	asFailed := false // the files were as the failing run left them, so earlier edits came to nothing
	for _, step := range since {
		switch unseen := step.SnapshotError != "" || step.Test == nil && step.IgnoredTotal > 0; {
		case unseen && step.FilesTotal == 0:
			return nil
		case asFailed || !known.edits(step):
		case fix != nil:
			return nil
		default:
			fix, asFailed = step, !step.Before.IsZero() && step.Before == failing.Snapshot
		}
	}
	if fix == nil || isAside(fix, failing) || since[0].Test.Passed == nil && !failing.Test.Broken && altersTests(fix) {
		return nil
	}
	return fix
}

// altersTests reports whether a step may have skipped or deleted a test, which only a run that counts them would show.
func altersTests(step *timeline.Step) bool {
	return slices.ContainsFunc(step.Files, func(f timeline.File) bool { return f.Change != "A" && outline.IsTest(f.Name()) })
}

// isAside reports whether a step only added files that are not code, and that the failure does not name.
// A flaky test is then as likely an explanation.
func isAside(step, failing *timeline.Step) bool {
	return step.FilesTotal == len(step.Files) && !slices.ContainsFunc(step.Files, func(f timeline.File) bool {
		return f.Change != "A" || outline.LanguageOf(f.Name()).IsCode() || strings.Contains(failing.Test.Message+failing.Result, path.Base(f.Name()))
	})
}
