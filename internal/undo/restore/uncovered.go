package restore

import (
	"fmt"
	"slices"
	"strings"

	"timemachine/internal/base/words"
	"timemachine/internal/engine/keep"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/ledger"
	"timemachine/internal/session/timeline"
	"timemachine/internal/undo/plan"
)

// Uncovered returns what names all that one of steps, which are latest first, did where no snapshot
// reaches, and so no restore either. It leaves out the ignored files that are back as those steps found them.
func Uncovered(st *store.Store, steps []*timeline.Step) func(*timeline.Step) []plan.Note {
	found := map[string]keep.Set{}
	for _, step := range steps {
		for _, c := range keptBy(st, step) {
			found[c.Old.Path()] = c.Old
		}
	}
	back := map[string]bool{}
	for _, old := range found {
		if old.Whole() && keep.Look(st.Root, old.Paths(), old.Largest()).Same(old) {
			for _, path := range old.Paths() {
				back[path] = true
			}
		}
	}
	return func(step *timeline.Step) []plan.Note {
		record := keptBy(st, step)
		if len(record) > 0 && !slices.ContainsFunc(record, func(c keep.Change) bool { return c.Old.Whole() && !back[c.Old.Path()] }) {
			return Lost(step)
		}
		return uncovered(step, back)
	}
}

func uncovered(step *timeline.Step, back map[string]bool) []plan.Note {
	notes, unnamed := Lost(step), step.IgnoredKept
	for _, c := range step.Ignored {
		if !c.Kept {
			continue
		}
		if unnamed--; !back[c.Name()] {
			notes = append(notes, plan.Note{Path: c.Name(), Reason: fmt.Sprintf("is ignored and was %s by step %d; only a revert or a recover brings back its kept copy", c.Verb(), step.N)})
		}
	}
	if unnamed > 0 {
		notes = append(notes, plan.Note{Path: ".", Reason: fmt.Sprintf("has %s of step %d that only a revert or a recover brings back", words.Count(unnamed, "more ignored file"), step.N)})
	}
	return notes
}

// Lost is the part of Uncovered that no way of going back reaches.
func Lost(step *timeline.Step) (notes []plan.Note) {
	add := func(path, format string, a ...any) {
		if !slices.ContainsFunc(notes, func(n plan.Note) bool { return n.Path == path }) {
			notes = append(notes, plan.Note{Path: path, Reason: fmt.Sprintf(format, a...)})
		}
	}
	for _, repo := range step.LostRepos {
		add(repo.Name(), "was removed or replaced by step %d, and no snapshot holds a repository", step.N)
	}
	for _, id := range step.Unstashed {
		add(fmt.Sprintf("stash %.8s", id), "was taken from git's stash by step %d; put it back with: git stash store %.12s", step.N, id)
	}
	for _, root := range step.Elsewhere {
		add(root, "was changed by step %d, and has a timeline of its own; reach it with -C", step.N)
	}
	if step.Derived && step.Worktree != "" && step.Action != timeline.Read {
		add(step.Worktree, "is where step %d ran, and has a timeline of its own; reach it with -C", step.N)
	}
	for _, skip := range step.Skipped {
		// The other skips are the snapshot's own, which every step repeats.
		named := skip.Text == step.Target || skip.Reason == ledger.Outside || slices.ContainsFunc(step.Paths, func(path string) bool {
			return strings.HasSuffix("/"+path, "/"+skip.Text)
		})
		if named && !step.HasKept(skip.Name()) && step.Action == timeline.Edit && step.Status == timeline.OK {
			add(skip.Name(), "was written by step %d but is in no snapshot (%s)", step.N, skip.Reason)
		}
	}
	more := step.IgnoredTotal - step.IgnoredKept
	for _, c := range step.Ignored {
		if !c.Kept {
			add(c.Name(), "was %s by step %d but is in no snapshot (%s)", c.Verb(), step.N, snapshot.Ignored)
			more--
		}
	}
	if more > 0 {
		add(".", "has %s that step %d changed or deleted", words.Count(more, "more ignored file"), step.N)
	}
	return notes
}

// WithUncovered adds to notes what left says of the steps, among the selected paths.
func WithUncovered(notes []plan.Note, selection plan.Selection, steps []*timeline.Step, left func(*timeline.Step) []plan.Note) []plan.Note {
	noted := map[string]bool{}
	for _, note := range notes {
		noted[note.Path] = true
	}
	for _, step := range steps {
		for _, note := range left(step) {
			if selection.Match(note.Path) && !noted[note.Path] {
				noted[note.Path], notes = true, append(notes, note)
			}
		}
	}
	slices.SortStableFunc(notes, func(a, b plan.Note) int { return strings.Compare(a.Path, b.Path) })
	return notes
}

// noteUncovered names what calls have done since the target that a restore to it leaves.
func (j *job) noteUncovered() error {
	if j.derive != nil || j.Step.Restore.Verb == VerbTakeBack || j.continues {
		return nil
	}
	sessions, err := timeline.Sessions(j.Store)
	if err != nil {
		return err
	}
	var steps []*timeline.Step
	err = timeline.Backward(sessions, func(step *timeline.Step) bool {
		if step.Time.After(j.since) && step.IgnoredKept+len(Lost(step)) > 0 {
			steps = append(steps, step)
		}
		return step.Time.After(j.since)
	})
	// An ignored file that the target holds is put back after all.
	j.Kept = slices.DeleteFunc(WithUncovered(j.Kept, j.Selection, steps, Uncovered(j.Store, steps)), func(note plan.Note) bool {
		return slices.ContainsFunc(j.Files, func(f plan.File) bool { return string(f.Path) == note.Path })
	})
	return err
}
