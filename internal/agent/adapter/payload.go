package adapter

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

// Changed is the error for a known event that lacks a field, or has it in another form.
// If it told of a call, that call counts as lost.
func Changed(name, field string, call bool) error {
	return &event.UnknownError{Name: name, Field: field, Call: call}
}

// Mistyped returns the field for which json.Unmarshal gave err, or "".
func Mistyped(err error) string {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return wrong.Field
	}
	return ""
}

// Field returns the first of the named fields of a JSON object that is a string and not empty.
func Field(object json.RawMessage, names ...string) (text string) {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(object, &fields) // a value of another shape names nothing
	for _, name := range names {
		if json.Unmarshal(fields[name], &text) == nil && text != "" {
			return text
		}
	}
	return ""
}

// PlainText reads a JSON string, or a list of content blocks.
func PlainText(raw json.RawMessage) (string, bool) {
	if bytes.HasPrefix(raw, []byte(`"`)) {
		var text string
		err := json.Unmarshal(raw, &text)
		return text, err == nil
	}
	var blocks []struct{ Type, Text string }
	if !bytes.HasPrefix(raw, []byte("[")) || json.Unmarshal(raw, &blocks) != nil {
		return "", false
	}
	texts := make([]string, len(blocks))
	for i, block := range blocks {
		if block.Type == "" {
			return "", false
		}
		texts[i] = cmp.Or(block.Text, "["+block.Type+"]")
	}
	return strings.Join(texts, "\n"), true
}

// LeadingNumber returns the number that s begins with, or nil.
func LeadingNumber(s string) *int {
	n, err := strconv.Atoi(s[:len(s)-len(strings.TrimLeft(s, "0123456789"))])
	if err != nil {
		return nil
	}
	return &n
}

// Folder is where a call runs that asks for dir, which may be empty or relative to base.
func Folder(base, dir string) string {
	if filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(base, dir)
}

// Exited is the outcome of a command that ran to its end.
func Exited(code int, output string) event.Outcome {
	o := event.Outcome{Status: timeline.OK, Exit: &code, Text: output}
	if code != 0 {
		o.Status = timeline.Error
	}
	return o
}

// Patch describes a call that applies a patch of the form "*** Begin Patch". One that names no file can do anything.
func Patch(tool string, input json.RawMessage, patch string) event.Call {
	c := event.Call{Tool: tool, Input: input}
	c.Action = timeline.Other
	for line := range strings.Lines(patch) {
		for _, header := range [...]string{"*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"} {
			// Headers may be indented. A line of context that looks like one only adds a file that does not change.
			if path, ok := strings.CutPrefix(strings.TrimSpace(line), header); ok && path != "" {
				c.Action, c.Paths = timeline.Edit, append(c.Paths, strings.TrimSpace(path))
			}
		}
	}
	if len(c.Paths) > 0 {
		c.Subject = c.Paths[0]
	}
	if len(c.Paths) > 1 {
		c.Subject = fmt.Sprintf("%s and %d more", c.Paths[0], len(c.Paths)-1)
	}
	return c
}

// IsChronos reports whether label is how some agent names a tool of Chronos, whatever it puts in front.
// Such a call is Harmless: Chronos records its own checkpoints and rollbacks.
func IsChronos(label string) bool {
	i := strings.LastIndex(label, "chronos_")
	if i < 0 {
		return false
	}
	switch label[i+len("chronos_"):] {
	case "checkpoint", "list_checkpoints", "diff", "rollback", "why":
		return true
	}
	return false
}

// Encode is a hook's answer in JSON.
func Encode(answer any) []byte { return append(timeline.EncodeInput(answer), '\n') }

// ClaudeAnswers is embedded by an adapter whose agent reads a hook's answer as Claude Code does.
type ClaudeAnswers struct{}

// Reply gives the model a note.
func (ClaudeAnswers) Reply(e *event.Event, note string) []byte { return Context(e, note) }

// Warn shows the user a message.
func (ClaudeAnswers) Warn(message string) []byte { return SystemMessage(message) }

// Answer shows text in place of sending the prompt.
func (ClaudeAnswers) Answer(_ *event.Event, text string) []byte { return Block(text) }

// Context is the answer, in Claude Code's form, that gives the model a note.
func Context(e *event.Event, note string) []byte {
	return Encode(map[string]any{"hookSpecificOutput": map[string]string{"hookEventName": e.Name, "additionalContext": note}})
}

// SystemMessage is the answer, in Claude Code's form, that shows the user a message.
func SystemMessage(message string) []byte { return Encode(map[string]string{"systemMessage": message}) }

// Block is the answer, in Claude Code's form, that shows text in place of sending a prompt.
func Block(text string) []byte { return Encode(map[string]string{"decision": "block", "reason": text}) }
