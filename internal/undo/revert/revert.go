// Package revert works out what the files would be without a step or a turn,
// keeping everything that was done since. It writes nothing into the project.
package revert

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"timemachine/internal/base/fail"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/history"
	"timemachine/internal/session/ledger"
	"timemachine/internal/session/timeline"
	"timemachine/internal/undo/plan"
	"timemachine/internal/undo/restore"
)

// ErrNothing means that no turn is left for undo to take out.
var ErrNothing = errors.New("there is nothing to undo")

// Request is one revert. Its methods read the timeline afresh, so that they can run under the project's lock.
type Request struct {
	Store *store.Store
	// Session holds the steps to take out.
	Session *timeline.Session
	plan.Selection
}

// Outcome is the files without some steps.
type Outcome struct {
	restore.Derived
	// Name is the step or turn, as N or tN.
	Name string
	// Steps are those taken out, oldest first.
	Steps []*timeline.Step
	// Unknown lists the steps whose snapshot failed, and whose changes therefore stay.
	Unknown []int
	// RemovedBy is a step that had already taken some of the changes out, or 0.
	RemovedBy int
}

// view is the timeline at one moment.
type view struct {
	Request
	history *history.History
	steps   []timeline.Step
	out     removed
	// named says that the user chose the steps, so what an earlier command left of them goes too.
	named bool
}

func (r Request) read() (*view, error) {
	h := &history.History{Store: r.Store, Session: r.Session}
	steps, err := h.Steps(r.Session)
	return &view{Request: r, history: h, steps: steps, out: takenOut(steps)}, err
}

// Point takes one step, or the agent's steps of one turn, out of now. With a *ConflictError comes the Outcome's name.
func (r Request) Point(ctx context.Context, p history.Point, now *snapshot.Snapshot) (*Outcome, error) {
	v, err := r.read()
	if err != nil {
		return nil, err
	}
	if v.named = true; p.Turn > 0 {
		return v.turn(ctx, p.Turn, now)
	}
	return v.takeOut(ctx, fmt.Sprint(p.Step.N), []*timeline.Step{p.Step}, now)
}

// Latest takes out the latest turn whose changes are still there, or the latest
// such step where there are no turns.
func (r Request) Latest(ctx context.Context, now *snapshot.Snapshot) (*Outcome, error) {
	v, err := r.read()
	if err != nil {
		return nil, err
	}
	hasTurns := slices.ContainsFunc(v.steps, func(s timeline.Step) bool { return s.Turn > 0 })
	tried := map[int]bool{}
	for i := range slices.Backward(v.steps) {
		step := &v.steps[i]
		changed := step.Before != step.Snapshot || step.SnapshotError != "" || len(Uncovered(step)) > 0
		if step.Kind != timeline.Tool || !changed || v.out[step.N] > 0 || tried[step.Turn] || hasTurns && !step.ByAgent() {
			continue
		}
		var o *Outcome
		if step.Turn > 0 {
			tried[step.Turn] = true
			o, err = v.turn(ctx, step.Turn, now)
		} else {
			o, err = v.takeOut(ctx, fmt.Sprint(step.N), []*timeline.Step{step}, now)
		}
		// A turn that cannot be taken out is reported, never passed over for an older one.
		if err != nil || len(o.Replay.Files)+len(o.Replay.Folders)+len(o.Kept)+len(o.Unknown) > 0 {
			return o, err
		}
	}
	return nil, fail.New("%w in session %s", ErrNothing, r.Session.ID)
}

// Uncovered names the file of the project that an edit wrote and no snapshot holds.
func Uncovered(step *timeline.Step) (notes []plan.Note) {
	for _, skip := range step.Skipped {
		if skip.Text == step.Target && skip.Reason != ledger.Outside && step.Status == timeline.OK {
			notes = append(notes, plan.Note{Path: skip.Name(), Reason: fmt.Sprintf("was written by step %d but is in no snapshot (%s)", step.N, skip.Reason)})
		}
	}
	return notes
}

func (v *view) turn(ctx context.Context, turn int, now *snapshot.Snapshot) (*Outcome, error) {
	var steps []*timeline.Step
	for i := range v.steps {
		if step := &v.steps[i]; step.Turn == turn && step.ByAgent() {
			steps = append(steps, step)
		}
	}
	return v.takeOut(ctx, fmt.Sprint("t", turn), steps, now)
}

// leftBy returns the paths that step n was told to leave alone, if they are now asked for.
func (v *view) leftBy(n int) (paths snapshot.Paths) {
	i, ok := slices.BinarySearchFunc(v.steps, n, func(s timeline.Step, n int) int { return s.N - n })
	if !ok || !v.named || v.steps[i].Restore == nil {
		return nil
	}
	for _, path := range v.steps[i].Restore.Excluded {
		paths = append(paths, path.Name())
	}
	return paths
}

func (v *view) takeOut(ctx context.Context, name string, steps []*timeline.Step, now *snapshot.Snapshot) (*Outcome, error) {
	d := newDraft(v, now)
	o, err := d.takeOutAll(ctx, steps)
	if err != nil {
		return nil, err
	}
	if o.Name = name; len(d.conflicts) > 0 {
		return o, d.refusal(ctx, steps)
	}
	o.Derived, err = d.finish()
	for _, step := range steps {
		for _, note := range Uncovered(step) {
			if v.Match(note.Path) && !slices.ContainsFunc(o.Kept, func(kept plan.Note) bool { return kept.Path == note.Path }) {
				o.Kept = append(o.Kept, note)
			}
		}
	}
	return o, err
}
