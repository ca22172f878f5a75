package record

import (
	"slices"

	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

// endUnheard ends the open calls that are over although no event said so. Left open, they would share the changes of every later call.
func (r *Recorder) endUnheard(state *timeline.State, e *event.Event, todo *work) {
	if e.Unheard == nil {
		return
	}
	for _, call := range slices.Clone(state.Open) {
		step := &call.Step
		told := slices.ContainsFunc(e.Calls, func(c event.Call) bool { return c.ID == step.CallID || c.Replaces == step.CallID })
		if told || step.Status != "" || step.Agent != e.Subagent || call.PID != 0 {
			continue
		}
		if o, ended := e.Unheard(step); ended {
			r.end(state, event.Call{ID: step.CallID, Doing: step.Doing, Outcome: o}, "", step.Agent, todo)
		}
	}
}
