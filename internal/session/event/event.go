// Package event reads what Claude Code, or another agent, tells its hooks.
package event

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// MaxSize is the largest event that is read, in bytes.
const MaxSize = 256 << 20

// The events that the recorder acts on.
const (
	SessionStart = "SessionStart"
	SessionEnd   = "SessionEnd"
	Prompt       = "UserPromptSubmit"
	Expansion    = "UserPromptExpansion"
	Before       = "PreToolUse"
	After        = "PostToolUse"
	Failure      = "PostToolUseFailure"
	Denied       = "PermissionDenied"
	Batch        = "PostToolBatch"
	Stop         = "Stop"
	SubagentStop = "SubagentStop"
	// TurnEnd is our own: word that no turn is running, where the host sent no Stop.
	TurnEnd = "TurnEnd"
)

// Event is one hook payload.
type Event struct {
	Name       string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Transcript string `json:"transcript_path"`
	Cwd        string `json:"cwd"`
	PromptID   string `json:"prompt_id"`
	Agent      string `json:"agent_id"`

	Source string `json:"source"`
	Prompt string `json:"prompt"`
	Reply  string `json:"last_assistant_message"`
	// Tasks is what carries on in the background after a Stop.
	Tasks []struct{ ID, Type string } `json:"background_tasks"`

	Call
	Error       string  `json:"error"`
	Reason      string  `json:"reason"`
	Interrupted bool    `json:"is_interrupt"`
	DurationMS  float64 `json:"duration_ms"`
	Calls       []Call  `json:"tool_calls"`

	// Foreign is set if the event came from another agent.
	Foreign *Foreign `json:"-"`
}

// Call is a tool call, with its response once it has one.
type Call struct {
	Tool     string          `json:"tool_name"`
	ID       string          `json:"tool_use_id"`
	Input    json.RawMessage `json:"tool_input"`
	Response json.RawMessage `json:"tool_response"`
}

// Read decodes one event. Its errors never quote the payload, which may hold secrets.
func Read(r io.Reader) (*Event, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxSize+1))
	if err != nil {
		return nil, fmt.Errorf("read the event: %w", err)
	}
	if len(data) > MaxSize {
		return nil, fmt.Errorf("an event was larger than %d MiB and was not recorded", MaxSize>>20)
	}
	var e Event
	data = bytes.TrimPrefix(data, []byte("\xef\xbb\xbf"))
	err = json.Unmarshal(data, &e)
	// A field of an unexpected type is left empty; the rest of the event still counts.
	if mistyped := (*json.UnmarshalTypeError)(nil); err != nil && !errors.As(err, &mistyped) {
		return nil, fmt.Errorf("an event of %d bytes was not JSON and was not recorded", len(data))
	}
	if e.Name == "" {
		return readNeutral(data)
	}
	return &e, nil
}

// IsSlash reports whether the event is a prompt that Claude Code may answer without the model.
func (e *Event) IsSlash() bool {
	return e.Name == Prompt && e.Foreign == nil && strings.HasPrefix(strings.TrimSpace(e.Prompt), "/")
}

// TaskEnd is the host's word, sent as a prompt, that a background task has ended.
type TaskEnd struct {
	ID, CallID, OutputFile string
	// Exit is nil unless the task was a command that ran to its end.
	Exit *int
}

// TaskEnd returns what the prompt says if the host wrote it rather than a person.
func (e *Event) TaskEnd() (TaskEnd, bool) {
	if !strings.HasPrefix(strings.TrimSpace(e.Prompt), "<task-notification>") {
		return TaskEnd{}, false
	}
	tag := func(name string) string {
		_, rest, _ := strings.Cut(e.Prompt, "<"+name+">")
		value, _, _ := strings.Cut(rest, "</"+name+">")
		return value
	}
	n := TaskEnd{ID: tag("task-id"), CallID: tag("tool-use-id"), OutputFile: tag("output-file")}
	const marker = "exit code "
	if summary := tag("summary"); strings.Contains(summary, marker) {
		n.Exit = leadingNumber(summary[strings.LastIndex(summary, marker)+len(marker):])
	}
	return n, true
}

func leadingNumber(s string) *int {
	n, err := strconv.Atoi(s[:len(s)-len(strings.TrimLeft(s, "0123456789"))])
	if err != nil {
		return nil
	}
	return &n
}
