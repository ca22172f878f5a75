package codex

import (
	"bytes"
	"encoding/json"
	"strings"
	"time"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

const (
	// ownCutMark stands in the transcript for the middle of an output of over 64 KiB. cutMark is the form that test verdicts heed.
	ownCutMark = "\n... command output truncated for persistence ...\n"
	cutMark    = "\n... [output truncated] ...\n"
	// cutWarning heads what is left for the model and the hook of an output of over 40 KB.
	cutWarning = "Warning: truncated output ("
)

// row is one line of a transcript.
type row struct {
	Timestamp time.Time
	Payload   struct {
		Type string
		// Item is something that has ended, and Output a result as the model got it.
		Item   item
		Output json.RawMessage
		// CallID joins that result to the model's request, which is a script or else a tool's arguments.
		CallID           string `json:"call_id"`
		Input, Arguments string
	}
}

// item is a command, a patch or a message.
type item struct {
	ID, Type, Status, Stderr string
	Command                  []string
	Output                   *string `json:"aggregated_output"`
	Exit                     *int    `json:"exit_code"`
	Duration                 struct{ Secs, Nanos int64 }
	Content                  []struct{ Text string }
}

func parse(line []byte) (r row) {
	// A field of another shape is left empty, but a pointer would lead to a zero.
	if err := json.Unmarshal(line, &r); err != nil {
		r.Payload.Item.Exit = nil
	}
	return r
}

// outcome is that of a command that has an exit status. The item has more of its output than the hook is told.
func (it *item) outcome(told string) event.Outcome {
	if it.Output != nil {
		told = strings.Replace(*it.Output, ownCutMark, cutMark, 1)
	}
	o := adapter.Exited(*it.Exit, told)
	if *it.Exit < 0 {
		o.Exit = nil // it never started, or was killed
	}
	o.DurationMS = it.Duration.Secs*1e3 + it.Duration.Nanos/1e6
	return o
}

func (it *item) shell() string {
	if len(it.Command) == 3 && (it.Command[1] == "-lc" || it.Command[1] == "-c") {
		return it.Command[0]
	}
	return ""
}

// awaitItem finds the item of a call that has just ended. Codex writes it beside starting the hook, nearly always first.
func awaitItem(transcript, id string) (found *item) {
	const patience, pause = 200 * time.Millisecond, 10 * time.Millisecond
	for start, wanted := time.Now(), []byte(id); ; time.Sleep(pause) {
		readable := adapter.Backward(transcript, func(line []byte) bool {
			if bytes.Contains(line, wanted) {
				if r := parse(line); r.Payload.Type == "item_completed" && r.Payload.Item.ID == id {
					found = &r.Payload.Item
				}
			}
			return found == nil
		})
		if found != nil || !readable || time.Since(start) > patience {
			return found
		}
	}
}

// Prompts returns those prompts of the turns that the transcript holds, by hash.
func (Adapter) Prompts(transcript string, turns []timeline.Turn) map[string]string {
	return adapter.FindPrompts(transcript, `"UserMessage"`, turns, func(line []byte) (texts []string) {
		for _, part := range parse(line).Payload.Item.Content {
			texts = append(texts, part.Text)
		}
		return texts
	})
}

// Inputs returns what a shell step's input may have been.
func (Adapter) Inputs(transcript string, step *timeline.Step) (inputs []json.RawMessage) {
	adapter.Lines(transcript, step.CallID, func(line []byte) bool {
		if it := parse(line).Payload.Item; it.ID == step.CallID && it.shell() != "" {
			inputs = append(inputs, timeline.EncodeInput(map[string]string{"command": it.Command[2]}))
		}
		return inputs == nil
	})
	return inputs
}
