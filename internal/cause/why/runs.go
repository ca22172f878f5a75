// Package why finds a failing test run, the passing runs before and after it,
// and what changed in between.
package why

import (
	"cmp"
	"slices"

	"timemachine/internal/session/history"
	"timemachine/internal/session/testrun"
	"timemachine/internal/session/timeline"
)

// Runs is a failing run in its place in a session.
type Runs struct {
	Failing *timeline.Step
	// Since is the last passing run of the same tests that leads to it, else the
	// first step with a snapshot, which as a rule is the baseline.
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
}

func newScopes(root string) scopes { return scopes{root, map[[2]string]testrun.Selection{}} }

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

// FindRuns places a failing run among the steps of its session. root is the project's folder.
func FindRuns(root string, steps []timeline.Step, failing *timeline.Step) Runs {
	known := newScopes(root)
	r := Runs{Failing: failing, Displaced: known.displaced(failing)}
	lineage := history.Lineage(steps, failing.N)
	for i := len(lineage) - 1; i >= 0 && !r.Passed; i-- {
		if step := &lineage[i]; !step.Snapshot.IsZero() {
			r.Since, r.Between, r.Passed = step, lineage[i+1:], known.clears(step, failing)
		}
	}
	follows := map[int]bool{failing.N: true}
	for i := range steps {
		step := &steps[i]
		if step.N <= failing.N || step.Parent == nil || !follows[*step.Parent] {
			continue
		}
		if follows[step.N] = true; known.clears(step, failing) {
			r.Fixed = step
			r.Fixes = slices.DeleteFunc(history.Lineage(steps, step.N), func(s timeline.Step) bool { return s.N <= failing.N || s.FilesTotal == 0 })
			break
		}
	}
	return r
}

// FixingSteps finds the edits that lie between a failing run and the next run,
// in which those tests passed, and gives the failing run of each. It reads no
// snapshot, and steps may be just the end of a session.
func FixingSteps(root string, steps []timeline.Step) map[int]int {
	fixes, known := map[int]int{}, newScopes(root)
	byNumber, settled := make(map[int]*timeline.Step, len(steps)), map[int]bool{}
	for i := range steps {
		run := &steps[i]
		if byNumber[run.N] = run; !passed(run) {
			continue
		}
		var edits []int
		if known.edits(run) {
			edits = append(edits, run.N)
		}
		for step := run; step.Parent != nil && *step.Parent < step.N && byNumber[*step.Parent] != nil; {
			step = byNumber[*step.Parent]
			if passed(step) && step.Target == run.Target || settled[step.N] && known.clears(run, step) {
				break
			}
			if Failed(step) && known.clears(run, step) {
				settled[step.N] = true
				for _, n := range edits {
					fixes[n] = step.N
				}
				break
			}
			if known.edits(step) {
				edits = append(edits, step.N)
			}
		}
	}
	return fixes
}
