package record

import (
	"slices"

	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

// followRewrite makes an open call the one that ran, where another hook changed
// its input after the call was announced.
func (r *Recorder) followRewrite(state *timeline.State, call *timeline.Call, c event.Call, cwd string) {
	step := &call.Step
	// A rerun's step has the input of the call that it repeats, not the wrapping that was sent.
	if step.Kind != timeline.Tool {
		return
	}
	if input, canonical := timeline.DecodeInput(c.Input); input == nil || timeline.Hash(canonical) == step.InputHash {
		return
	}
	ran := r.newCall(c, cwd, step.Agent)
	step.Doing, step.Target = ran.Step.Doing, ran.Step.Target
	step.Input, step.InputHash, step.InputLen, step.Lossy = ran.Step.Input, ran.Step.InputHash, ran.Step.InputLen, ran.Step.Lossy
	if step.Worktree != "" || !ran.Writes || call.Writes && slices.Equal(call.Files, ran.Files) {
		return
	}
	if !call.Writes || call.Unseen {
		// What it has changed cannot be told from what others did since the last look.
		step.Before, step.Approximate = state.Settled, true
	}
	call.Writes, call.Files = true, ran.Files
}
