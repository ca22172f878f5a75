package copilot

import (
	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

// denial finds in the transcript that an open call was refused, of which no hook hears.
// The hooks gave no id, so every equal call of the model's message must have been refused.
func denial(transcript string, open *timeline.Step) (o event.Outcome, denied bool) {
	refusals := map[string]string{}
	adapter.Backward(transcript, func(line []byte) bool {
		r := readRow(line)
		switch {
		case r.Timestamp.After(open.Time):
			if code := r.Data.Error.Code; code == "denied" || code == "rejected" {
				refusals[r.Data.ToolCallID] = r.Data.Error.Message
			}
			return true
		case r.Type == "tool.execution_start":
			if adapter.IsInputOf(open, r.Data.Arguments) {
				o.Status = timeline.Denied
				o.Text, denied = refusals[r.Data.ToolCallID]
				return denied
			}
		}
		return r.Type != "assistant.message" && (len(refusals) > 0 || r.Timestamp.IsZero())
	})
	return o, denied
}
