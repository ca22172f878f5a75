package restore

import (
	"context"
	"strconv"
	"time"

	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
	"timemachine/internal/undo/plan"
)

// To returns the request that sets the files to a recorded point.
func To(ctx context.Context, h *history.History, point history.Point, o Options, noClean bool) (Request, error) {
	state, err := h.Files(ctx, point)
	if err != nil {
		return Request{}, err
	}
	to, since := strconv.Itoa(point.Step.N), point.Step.Time
	if point.Before && point.Step.Kind != timeline.Baseline {
		to, since = to+"^", since.Add(-time.Nanosecond)
	}
	step := timeline.Step{Target: "restore to step " + to, Restore: &timeline.Restore{Verb: VerbRestore, To: point.Session.ID + ":" + to}}
	if point.Session.ID != o.Session.ID {
		step.Target = "restore to step " + history.Brief(o.Store, step.Restore.To)
	}
	return Request{
		Options: o, Since: since, Head: state.Head, Step: step,
		Target: plan.Target{Snapshot: state.Snapshot, Torn: state.Torn, NoClean: noClean || !o.Store.Settings.CleanUntracked},
	}, nil
}
