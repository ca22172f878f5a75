package record

import (
	"context"

	"timemachine/internal/session/event"
	"timemachine/internal/session/ledger"
	"timemachine/internal/session/timeline"
)

// Rerun is Command for a call that repeats a step, given that step's true input and folder.
func (r *Recorder) Rerun(ctx context.Context, of *timeline.Step, c event.Call, cwd string, run func() event.Outcome) (*timeline.Step, error) {
	return r.around(ctx, c, cwd, of.Ref(), run)
}

// Isolated records a rerun that happened away from the project. The step has no
// test verdict, which readers would take for one on the present files.
func (r *Recorder) Isolated(of *timeline.Step, o event.Outcome) (step *timeline.Step, err error) {
	call := timeline.Call{Step: repeating(of)}
	call.Step.Isolated = true
	conclude(&call, of.Command, o)
	err = ledger.Write(r.Store, r.Session, func(b *ledger.Book) error {
		step, err = b.Close(call)
		return err
	})
	return step, err
}

// Await has the events of a plugin's next call like c recorded as a rerun.
// It returns the number of the session's last step.
func (r *Recorder) Await(of *timeline.Step, c event.Call) (last int, err error) {
	target := r.newCall(c, r.Store.Root, "").Step.Target
	err = ledger.Write(r.Store, r.Session, func(b *ledger.Book) error {
		b.State.Awaited, last = &timeline.Awaited{Target: target, Step: repeating(of)}, b.State.Last
		return nil
	})
	return last, err
}

// StopAwaiting takes Await back, for a call that was never made.
func (r *Recorder) StopAwaiting() error {
	return ledger.Write(r.Store, r.Session, func(b *ledger.Book) error {
		b.State.Awaited = nil
		return nil
	})
}

// claimRerun turns the awaited call into a rerun, and leaves any other as it is.
// The input's hash would not do to know it by, since the host fills in defaults.
func claimRerun(state *timeline.State, c event.Call, call timeline.Call) timeline.Call {
	if a := state.Awaited; a != nil && c.Scripted && a.Step.Tool == call.Step.Tool && a.Target == call.Step.Target {
		a.Step.CallID = call.Step.CallID
		call.Step, state.Awaited = a.Step, nil
	}
	return call
}

func repeating(of *timeline.Step) timeline.Step {
	return timeline.Step{
		Kind: timeline.Rerun, Of: of.Ref(), Tool: of.Tool, Doing: of.Doing, Target: of.Target, Cwd: of.Cwd,
		Input: of.Input, InputHash: of.InputHash, InputLen: of.InputLen, Lossy: of.Lossy,
	}
}
