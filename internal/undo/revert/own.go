package revert

import (
	"context"

	"timemachine/internal/engine/patch"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/session/timeline"
)

// Work is what one step did to files by itself, without what git changed by moving HEAD.
type Work struct {
	// Changes has renames paired.
	Changes []snapshot.Change
	// Unknown says, by path, why a change cannot be told, in words that follow the path.
	Unknown map[string]string
}

// OwnWork returns the Work of each of the steps, which all have their snapshots.
func (r Request) OwnWork(ctx context.Context, steps []*timeline.Step, now *snapshot.Snapshot) ([]Work, error) {
	v, err := r.read()
	if err != nil {
		return nil, err
	}
	d := newDraft(v, now)
	d.during = d.duringMerges(steps)
	work := make([]Work, len(steps))
	for i, step := range steps {
		d.kept = map[string]string{}
		before, past, after, err := d.states(ctx, step)
		if err != nil {
			return nil, err
		}
		changes, err := d.changes(step, before, past, after)
		if err == nil {
			changes, err = patch.FindRenames(d.Store.DB, changes)
		}
		if err != nil {
			return nil, err
		}
		work[i] = Work{changes, d.kept}
	}
	return work, nil
}
