package why

import (
	"fmt"
	"slices"

	"timemachine/internal/cause/outline"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/history"
	"timemachine/internal/session/standing"
	"timemachine/internal/session/timeline"
)

// Caveats is what must be said beside a test run's verdict, lest it be taken for that of the latest files.
type Caveats struct {
	// Stale says that files have changed since the run.
	Stale bool `json:"stale,omitempty"`
	// FixUndone lists the edits that led from a failure to this pass, and were then taken out, whole or in part.
	FixUndone []int `json:"fix_undone,omitempty"`
	// LeftOut is the latest failing run whose failures no run up to this pass is known to have tried again.
	LeftOut int `json:"left_out,omitempty"`
}

// Words gives a phrase for each caveat.
func (c Caveats) Words() (phrases []string) {
	if n := len(c.FixUndone); n > 0 {
		phrases = append(phrases, fmt.Sprintf("the fix in step %d was undone", c.FixUndone[n-1]))
	}
	if c.Stale {
		phrases = append(phrases, "files changed since")
	}
	if c.LeftOut > 0 {
		phrases = append(phrases, fmt.Sprintf("it left out tests of the failing run in step %d", c.LeftOut))
	}
	return phrases
}

// Qualify finds the caveats of a run among its session's steps, as of the step tip.
// A nil tip is the latest that any session has recorded.
func Qualify(st *store.Store, steps []timeline.Step, run, tip *timeline.Step) (c Caveats, err error) {
	latest := tip
	if tip == nil {
		if latest, err = lastLook(st, run); err != nil {
			return c, err
		}
	}
	known := newScopes(st.Root)
	if c.Stale = run.Isolated || known.displaced(run); !c.Stale && run.Snapshot != latest.Snapshot {
		paths, err := history.Differing(st.DB, run.Snapshot, latest.Snapshot)
		c.Stale = err != nil || len(paths) > 0
	}
	if !passed(run) {
		return c, nil
	}
	lineage := history.Lineage(steps, run.N)
	var fixes []timeline.Step
	if c.LeftOut, fixes = known.review(lineage); !c.Stale {
		return c, nil
	}
	// An edit that was out already when the tests passed was no fix.
	if err := standing.FillAt(st, fixes, run); err != nil {
		return c, err
	}
	fixes = slices.DeleteFunc(fixes, func(s timeline.Step) bool { return s.Standing == timeline.Undone })
	then := slices.Clone(fixes)
	err = standing.FillAt(st, fixes, tip)
	for i := range fixes {
		if fixes[i].Standing.Gone() && fixes[i].Standing != then[i].Standing {
			c.FixUndone = append(c.FixUndone, fixes[i].N)
		}
	}
	return c, err
}

// lastLook returns the project's latest step that looked at the files, or run if none came after it.
func lastLook(st *store.Store, run *timeline.Step) (*timeline.Step, error) {
	sessions, err := timeline.Begun(st)
	if err != nil {
		return nil, err
	}
	if own := timeline.At(st, run.Session); own.Pulled() {
		sessions = []*timeline.Session{own}
	}
	latest := run
	sessions = slices.DeleteFunc(sessions, func(s *timeline.Session) bool { return s.ID != run.Session && s.Touched().Before(run.Time) })
	err = timeline.Backward(sessions, func(step *timeline.Step) bool {
		if step.Session == run.Session && step.N == run.N {
			return false
		}
		if !step.Snapshot.IsZero() && (step.SnapshotMS > 0 || step.FilesTotal > 0) {
			latest = step
		}
		return latest == run
	})
	return latest, err
}

// review goes back from a pass. It returns the latest failing run that nothing
// answered, and the edits between the latest that was answered and its answer.
func (known scopes) review(lineage []timeline.Step) (leftOut int, fixes []timeline.Step) {
	var passes []*timeline.Step // the earliest so far of each command
	judged, fixed := map[[2]string]bool{}, false
	for i := range slices.Backward(lineage) {
		step := &lineage[i]
		key := [2]string{Command(step), step.Cwd}
		switch {
		case step.Isolated:
		case passed(step):
			passes = append(slices.DeleteFunc(passes, func(p *timeline.Step) bool { return sameCommand(p, step) && !dropsTests(step, p) }), step)
		case Failed(step) && !judged[key]:
			judged[key] = true
			var answer *timeline.Step
			for _, pass := range passes {
				if (sameCommand(pass, step) || known.clears(pass, step)) && !leavesOut(pass, step, lineage[i+1:]) {
					answer = pass
				}
			}
			if answer == nil {
				leftOut = max(leftOut, step.N)
			} else if !fixed {
				fixed = true
				fixes = slices.DeleteFunc(slices.Clone(lineage[i+1:]), func(s timeline.Step) bool { return s.N > answer.N || !known.edits(&s) })
			}
		}
	}
	return leftOut, fixes
}

func sameCommand(a, b *timeline.Step) bool { return Command(a) == Command(b) && a.Cwd == b.Cwd }

// leavesOut reports whether a pass ran without tests of a failing run. Where it counts
// none, the sign is that one of the steps since deleted a file in which they failed.
func leavesOut(pass, failing *timeline.Step, since []timeline.Step) bool {
	if pass.Test.Passed != nil {
		return dropsTests(pass, failing)
	}
	gone := map[string]bool{}
	for i := 0; i < len(since) && since[i].N <= pass.N; i++ {
		for _, f := range since[i].Files {
			gone[f.Name()] = f.Change == "D"
		}
	}
	return slices.ContainsFunc(failing.Test.Files, func(path string) bool { return gone[path] && outline.IsTest(path) })
}

// dropsTests reports whether a pass of the same command ran fewer tests than another run, as after one was deleted or skipped.
func dropsTests(pass, other *timeline.Step) bool {
	p, o := pass.Test, other.Test
	if !sameCommand(pass, other) || o.Broken || p.Passed == nil {
		return false
	}
	ran := 0
	for _, n := range []*int{o.Passed, o.Failed} {
		if n != nil {
			ran += *n
		}
	}
	return *p.Passed < ran
}
