package revert

import (
	"context"
	"fmt"
	"slices"
	"time"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/history"
	"timemachine/internal/session/standing"
	"timemachine/internal/session/timeline"
	"timemachine/internal/undo/restore"
)

// pickReasons rewords the conflicts that would mislead, since a pick does not know what came later.
var pickReasons = map[string]string{
	"was deleted since":       "would be changed, but is not here",
	"was created again since": "would be created, but is here with other content",
	"is binary or too large to merge, and changed again since": "is binary or too large to merge, and has other content here",
	"is or was a symlink, and changed again since":             "is or was a symlink, and is something else here",
	"was edited again since":                                   "has other edits here",
	"would be deleted, but was edited since":                   "would be deleted, but has other edits here",
}

// IsPick reports whether a step is a finished pick. Unlike other ways of going back, it brings work in, and so can be taken out.
func IsPick(step *timeline.Step) bool {
	return step.Restore != nil && step.Restore.Verb == restore.VerbPick && step.Restore.Journal != ""
}

// PickStands reports whether a step is a pick whose changes are still there.
func PickStands(st *store.Store, step *timeline.Step) bool {
	return IsPick(step) && !isOut(st, step, time.Time{})
}

// isOut reports whether a step was taken out after a time. A pick also goes with the steps whose changes it made,
// though not if they went before it: a teammate's step that they had undone stays so in their session.
func isOut(st *store.Store, step *timeline.Step, since time.Time) bool {
	if out, err := standing.Removed(st, []timeline.Step{*step}); err == nil && out.Files[step.N] != nil && out.Files[step.N].Time.After(since) {
		return true
	}
	if !IsPick(step) {
		return false
	}
	touched, out := snapshot.Paths(history.PathsOf(st.DB, step)), false
	for _, ref := range step.Restore.Picks {
		picked := standing.Find(st, ref)
		if picked != nil && !slices.ContainsFunc(history.PathsOf(st.DB, picked), touched.Match) {
			continue // it was in the files already
		}
		if out = picked != nil && isOut(st, picked, step.Time); !out {
			break
		}
	}
	return out
}

// pickAll makes the steps' changes, oldest first.
func (d *draft) pickAll(ctx context.Context, steps []*timeline.Step) (*Outcome, error) {
	o := &Outcome{}
	d.during = d.duringMerges(steps)
	for i, step := range steps {
		for _, c := range step.Ignored {
			d.keep(c.Name(), fmt.Sprintf("is ignored, so what step %d did to it is left out", step.N))
		}
		switch {
		case step.SnapshotError != "":
			o.Unknown = append(o.Unknown, step.N)
		case step.Before != step.Snapshot:
			d.ahead, o.Steps = steps[i+1:], append(o.Steps, step)
			if err := d.takeOutStep(ctx, step); err != nil {
				return nil, err
			}
		}
	}
	for path := range d.gits {
		d.keep(path, "had changes that were git's own, which are left out")
	}
	return o, nil
}

// foundAll reports whether a pick changed nothing, though it left nothing out.
func (d *draft) foundAll() bool {
	return d.files.Tree == d.now.Tree && len(d.kept)+len(d.Paths)+len(d.Exclude) == 0
}

func opposites(changes []snapshot.Change) []snapshot.Change {
	for i := range changes {
		c := &changes[i]
		if c.Old, c.New = c.New, c.Old; c.From != "" {
			c.Path, c.From = c.From, c.Path
		}
	}
	return changes
}

// holdsLater reports whether a change conflicts only because the file already has it,
// as the next steps of the same pick rewrote it. Those steps then pass over the file.
func (d *draft) holdsLater(c snapshot.Change, at string, is snapshot.File) (bool, error) {
	for _, step := range d.ahead {
		if step.Before == step.Snapshot || step.SnapshotError != "" {
			continue
		}
		found, err := snapshot.Peek(d.Store.DB, step.Before, c.Path)
		if err != nil || found.ID != c.Old.ID {
			return false, err
		}
		left, err := snapshot.Load(d.Store.DB, step.Snapshot)
		if err == nil {
			c.Old, err = left.Lookup(c.Path)
		}
		if err != nil {
			return false, err
		}
		if want, conflict, err := d.without(c, at, is); err != nil || conflict.Reason == "" && want == is {
			d.present[c.Path] = step.N
			return true, err
		}
	}
	return false, nil
}
