package revert

import (
	"context"
	"fmt"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/session/timeline"
)

// pickReasons rewords the conflicts that would mislead, since a pick does not know what came later.
var pickReasons = map[string]string{
	"was deleted since":                      "would be changed, but is not here",
	"was created again since":                "would be created, but is here with other content",
	"was edited again since":                 "has other edits here",
	"would be deleted, but was edited since": "would be deleted, but has other edits here",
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
