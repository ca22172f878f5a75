package gemini

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

// response is a call's result, once for the model and once for the screen.
type response struct {
	Content json.RawMessage `json:"llmContent"`
	Display json.RawMessage `json:"returnDisplay"`
	Error   json.RawMessage `json:"error"`
}

// outcome reports false if the response does not say how the call ended.
func (r *response) outcome(action timeline.Action) (event.Outcome, bool) {
	if r == nil {
		return event.Outcome{}, false
	}
	var parts []string
	for _, part := range texts(r.Content) {
		parts = append(parts, unwrap(part))
	}
	text := strings.Join(parts, "\n")
	switch {
	case r.Error != nil && string(r.Error) != "null":
		return event.Outcome{Status: timeline.Error, Text: cmp.Or(text, adapter.Field(r.Error, "message"))}, true
	case action == timeline.Shell:
		return shellOutcome(text, r.Display)
	case action == timeline.Edit:
		// The snapshots already have the file.
		text, _, _ = strings.Cut(text, " Here is the updated code:")
	case action == timeline.Spawn:
		if reason := adapter.Field(r.Display, "terminateReason"); reason == "ABORTED" {
			return event.Outcome{Status: timeline.Interrupted, Text: text}, true
		} else if reason != "" && reason != "GOAL" {
			return event.Outcome{Status: timeline.Error, Text: text}, true
		}
	}
	return event.Outcome{Status: timeline.OK, Text: text}, r.Content != nil
}

// texts reads a string, a part with a text, or a list of those, to any depth.
func texts(raw json.RawMessage) []string {
	var value any
	_ = json.Unmarshal(raw, &value) // what is absent has no text
	return appendTexts(nil, value)
}

func appendTexts(all []string, value any) []string {
	switch v := value.(type) {
	case string:
		return append(all, v)
	case map[string]any:
		return appendTexts(all, v["text"])
	case []any:
		for _, item := range v {
			all = appendTexts(all, item)
		}
	}
	return all
}

// unwrap takes a result out of the tag that warns the model of it.
func unwrap(text string) string {
	const end = "</untrusted_context>"
	inner, _, closed := strings.Cut(text, "\n"+end)
	if !closed || !strings.HasPrefix(text, "<untrusted_context") {
		return text
	}
	_, inner, _ = strings.Cut(inner, "\n")
	return strings.ReplaceAll(inner, "&lt;/untrusted_context&gt;", end)
}

// shellOutcome goes by the first words, which no command can print: its output comes after them.
func shellOutcome(text string, display json.RawMessage) (event.Outcome, bool) {
	begins := func(words string) bool { return strings.HasPrefix(text, words) }
	switch {
	case begins("Output: "):
		return finished(strings.TrimPrefix(text, "Output: "), display)
	case begins("Command moved to background"), begins("Command is running in background"):
		return event.Outcome{Status: timeline.Background, Text: text}, true
	case begins("Command was cancelled by user"), begins("Command was automatically cancelled"):
		_, output, _ := strings.Cut(text, "\n")
		return event.Outcome{Status: timeline.Interrupted, Text: output}, true
	}
	return event.Outcome{}, false
}

// finished reads the lines that follow a command's output. A success has no line for its status, so the
// output's own last line could pass for one. The screen's copy, which has no such lines, tells them apart.
func finished(text string, display json.RawMessage) (event.Outcome, bool) {
	text, _, ok := cutLine(text, "Process Group PGID: ")
	if !ok {
		return event.Outcome{}, false
	}
	// Each reading takes one more line for the agent's own.
	readings := []event.Outcome{adapter.Exited(0, text)}
	if rest, _, ok := cutLine(text, "Background PIDs: "); ok {
		text, readings = rest, append(readings, adapter.Exited(0, rest))
	}
	if rest, _, ok := cutLine(text, "Signal: "); ok {
		text, readings = rest, append(readings, event.Outcome{Status: timeline.Error, Text: rest})
	}
	if rest, value, ok := cutLine(text, "Exit Code: "); ok && value != "0" {
		failed := event.Outcome{Status: timeline.Error, Text: rest}
		if code, err := strconv.Atoi(value); err == nil {
			failed.Exit = &code
		}
		readings = append(readings, failed)
	}
	// In any doubt the lines are the agent's, so that a failure never reads as a success.
	slices.Reverse(readings)
	o := readings[0]
	if len(readings) > 1 {
		// A terminal wraps lines and forgets the earliest.
		shown := squeeze(strings.Join(texts(display), ""))
		o = readings[max(0, slices.IndexFunc(readings, func(o event.Outcome) bool { return strings.HasSuffix(squeeze(o.Text), shown) }))]
	}
	if o.Text == "(empty)" {
		o.Text = ""
	}
	return o, true
}

// cutLine takes off the last line, if that has the label and is not the only one.
func cutLine(text, label string) (rest, value string, ok bool) {
	i := strings.LastIndexByte(text, '\n')
	if value, ok = strings.CutPrefix(text[i+1:], label); i < 0 || !ok {
		return text, "", false
	}
	return text[:i], value, true
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), "") }

// Output drops the blank ends of a command's output, as Gemini CLI does.
func (Adapter) Output(o event.Outcome) event.Output {
	return event.Output{Head: strings.TrimSpace(o.Text)}
}
