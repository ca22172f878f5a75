package rerun

import (
	"cmp"
	"context"
	"encoding/json"

	"timemachine/internal/session/event"
	"timemachine/internal/session/record"
	"timemachine/internal/session/timeline"
)

// Ticket goes out with a call that the agent is to make, and comes back with its outcome.
type Ticket struct {
	// Of is the step, by a name that the rerun's own step cannot change.
	Of string `json:"of"`
	// After is the last step of the agent's session before the call.
	After int `json:"after"`
}

// Await has the hooks of the agent's session record its next call with this input as the rerun.
func (j *Job) Await(host *timeline.Session, input json.RawMessage) (Ticket, error) {
	r := record.Recorder{Store: j.Store, Session: host}
	last, err := r.Await(j.Step, j.agent.Describe(j.Step.Tool, input))
	return Ticket{j.Step.Ref(), last}, err
}

// Finish reports on the call that the agent was to make. If it was not made, refusal says why.
func (j *Job) Finish(ctx context.Context, host *timeline.Session, ticket Ticket, now event.Outcome, refusal error) (*Report, error) {
	r := record.Recorder{Store: j.Store, Session: host}
	if err := cmp.Or(r.StopAwaiting(), refusal); err != nil {
		return nil, err
	}
	var step *timeline.Step
	err := host.Backward(func(s *timeline.Step) bool {
		if s.N > ticket.After && s.Of == ticket.Of {
			step = s
		}
		return step == nil && (s.N > ticket.After || s.Kind == timeline.Baseline)
	})
	if step == nil && err == nil {
		// No hook fires for a call that fails the tool's own checks, as an edit whose text is gone does.
		step, err = r.Rerun(ctx, j.Step, j.Call, j.Dir(), func() event.Outcome { return now })
	}
	return j.report(now, step, err), nil
}
