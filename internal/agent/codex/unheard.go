package codex

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

// unheard looks in the transcript for the end of an open call. No hook tells of a patch that does
// not apply, a call that the user declines, or a command that outlasts the model's wait for it.
// Once the turn is over, such a command counts as running in the background.
func unheard(transcript string, open *timeline.Step, turnOver bool) (o event.Outcome, ended bool) {
	began := open.Time.Truncate(time.Millisecond) // as rows have it
	blocked := map[string]string{}                // what another hook said to a request, until that is found
	adapter.Backward(transcript, func(line []byte) bool {
		r := parse(line)
		early := !r.Timestamp.IsZero() && r.Timestamp.Before(began)
		if said, ok := blocked[r.Payload.CallID]; ok {
			delete(blocked, r.Payload.CallID)
			if early && asksOnlyFor(r.Payload.Input+r.Payload.Arguments, open) {
				o, ended = event.Outcome{Status: timeline.Denied, Text: said}, true
			}
		}
		if early {
			return len(blocked) > 0
		}
		if r.Payload.Type == "item_completed" && r.Payload.Item.ID == open.CallID {
			o, ended = r.Payload.Item.unheard()
			return false
		}
		// The model's results carry no id of ours. The earliest that fits is the call's own.
		told, _ := adapter.PlainText(r.Payload.Output)
		if _, said, ok := strings.Cut("Script error:\n"+told, "Script error:\nCommand blocked by PreToolUse hook"); ok {
			blocked[r.Payload.CallID] = "Blocked by a hook" + said
		} else if reason := refusal(told, open); reason != "" {
			o, ended = event.Outcome{Status: timeline.Error, Text: reason}, true
		} else if turnOver && open.Action == timeline.Shell && runsOn(told) {
			o, ended = event.Outcome{Status: timeline.Background}, true
		}
		return true
	})
	return o, ended
}

func (it *item) unheard() (event.Outcome, bool) {
	switch {
	case it.Status == "declined":
		return event.Outcome{Status: timeline.Denied}, true
	case it.Exit != nil:
		return it.outcome(""), true
	case it.Status == "failed":
		return event.Outcome{Status: timeline.Error, Text: it.Stderr}, true
	}
	return event.Outcome{}, false // its own hook is on the way
}

// refusal returns the words by which a result says that the step's patch was not applied.
func refusal(told string, step *timeline.Step) string {
	i := strings.Index(told, "apply_patch verification failed")
	if i < 0 || step.Tool != patchTool && !strings.Contains(step.Command, patchTool) || i > 0 && !strings.HasSuffix(told[:i], "Script error:\n") {
		return ""
	}
	reason := told[i:]
	named := slices.ContainsFunc(step.Paths, func(path string) bool { return strings.Contains(reason, filepath.Base(path)) })
	if named || len(step.Paths) == 0 || strings.Contains(reason, "failed: invalid ") {
		return reason
	}
	return "" // it is about a patch beside this one
}

// asksOnlyFor reports whether a request of the model's is for the step's command and no other call.
func asksOnlyFor(request string, step *timeline.Step) bool {
	return step.Command != "" && strings.Count(request, "await tools.") < 2 && !strings.Contains(request, "Promise.") &&
		strings.Contains(request, string(timeline.EncodeInput(step.Command)))
}

func runsOn(told string) bool {
	return strings.Contains(told, `"session_id":`) || strings.Contains(told, "Process running with session ID")
}
