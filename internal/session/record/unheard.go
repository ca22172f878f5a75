package record

import (
	"slices"
	"time"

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

// noteMissed keeps the gap for tm status, which can itself look only as far back as the last event.
// No call waits for that search, and before a session's start its calls may have been made in another folder.
func (r *Recorder) noteMissed(state *timeline.State, e *event.Event) {
	if e.Missed == nil || r.outer != nil || r.Store.Settings.Workspace != "" {
		state.Hooked = time.Time{}
		return
	}
	if !slices.Contains([]event.Kind{event.CallStart, event.CallEnd, event.BatchEnd, event.SessionStart}, e.Kind) {
		if gap := e.Missed(state); gap != "" {
			r.Store.ReportLostCall(e.Host, gap, "doctor")
		}
	}
	state.Hooked = time.Now().UTC()
}
