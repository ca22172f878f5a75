package gemini

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

// message is one line of a transcript.
type message struct {
	Timestamp time.Time
	Content   json.RawMessage
	ToolCalls []struct {
		Name string
		Args json.RawMessage
		// Timestamp is that of the call's latest change.
		Timestamp     time.Time
		ResultDisplay json.RawMessage
		Status        string
	}
}

// Prompts returns those prompts of the turns that the transcript holds, by hash.
func (Adapter) Prompts(transcript string, turns []timeline.Turn) map[string]string {
	return adapter.FindPrompts(transcript, `"type":"user"`, turns, func(line []byte) []string {
		var m message
		_ = json.Unmarshal(line, &m) // a line of another shape holds no prompt
		parts := texts(m.Content)
		if len(parts) == 0 {
			return nil
		}
		// What the prompt's own hooks add is a part of its own.
		parts[0] = withoutContext(parts[0])
		return []string{strings.Join(slices.DeleteFunc(parts, func(part string) bool { return strings.HasPrefix(part, contextTag) }), "")}
	})
}

// Inputs returns the input of every call of the step's tool, since the hooks gave no id to look for.
func (Adapter) Inputs(transcript string, step *timeline.Step) (inputs []json.RawMessage) {
	for _, file := range append(subagentTranscripts(transcript), transcript) {
		adapter.Lines(file, `"toolCalls"`, func(line []byte) bool {
			var m message
			_ = json.Unmarshal(line, &m) // a line of another shape holds no call
			for _, call := range m.ToolCalls {
				if call.Name == step.Tool {
					inputs = append(inputs, call.Args)
				}
			}
			return true
		})
	}
	return inputs
}

// denial finds in the transcript that another hook blocked an open call, of which ours hear nothing.
// The hooks gave no id, so every equal call of the model's message must have been blocked.
func denial(transcript string, open *timeline.Step) (o event.Outcome, denied bool) {
	adapter.Backward(transcript, func(line []byte) bool {
		var m message
		if json.Unmarshal(line, &m) != nil || len(m.ToolCalls) == 0 || m.Timestamp.After(open.Time) {
			return true
		}
		for _, call := range m.ToolCalls {
			if call.Name != open.Tool || !adapter.IsInputOf(open, call.Args) {
				continue
			}
			o.Status = timeline.Denied
			o.Text, _ = adapter.PlainText(call.ResultDisplay)
			if denied = call.Status == "error" && call.Timestamp.After(open.Time) && strings.HasPrefix(o.Text, "Tool execution blocked"); !denied {
				break
			}
		}
		return false
	})
	return o, denied
}
