package restore

import (
	"context"
	"slices"
	"strings"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
	"timemachine/internal/undo/plan"
)

// Derived is a goal that was worked out from the present files.
type Derived struct {
	// Replay lists the changes. Its Base is the present snapshot with them made.
	Replay plan.Replay
	// Kept are the paths that were left out of it.
	Kept []plan.Note
	// Step is worded as in a Request.
	Step timeline.Step
}

// Derive is Run for a goal that depends on the present files. It calls goal
// under the project's lock, with each safety snapshot that it takes, so what is
// applied is never made from older files than those it replaces. The goal
// itself answers for o.Paths.
func Derive(ctx context.Context, o Options, goal func(now *snapshot.Snapshot) (Derived, error)) (*Result, error) {
	j, err := begin(ctx, o)
	if err != nil {
		return nil, err
	}
	defer j.ledger.Close()
	if err := j.startAnew(o.Session); err != nil {
		return nil, err
	}
	empty, err := snapshot.Load(j.Store.DB, object.ID{})
	if err == nil {
		err = j.checkPaths(empty)
	}
	if err != nil {
		return nil, err
	}
	j.derive = goal
	return j.run(ctx)
}

func (j *job) planDerived(project plan.Project) error {
	d, err := j.derive(j.now)
	if err != nil {
		return err
	}
	j.word(d.Step, d.Replay.Base.ID)
	if j.Plan, err = plan.New(project, d.Replay, plan.Selection{Exclude: j.Exclude}); err != nil {
		return err
	}
	j.head, j.Kept = j.taken.Head, append(j.Kept, d.Kept...)
	slices.SortStableFunc(j.Kept, func(a, b plan.Note) int { return strings.Compare(a.Path, b.Path) })
	return j.refuseExposed(d.Replay.Base)
}
