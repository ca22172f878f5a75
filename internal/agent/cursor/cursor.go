// Package cursor reads the hooks of Cursor, as its documentation describes them.
package cursor

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/event"
)

// Adapter speaks for Cursor.
type Adapter struct{}

// Profile names the agent.
func (Adapter) Profile() adapter.Profile {
	return adapter.Profile{Name: "cursor", Title: "Cursor", Slash: "/tm"}
}

// payload leaves out user_email, which every event has, so that nothing can store it.
type payload struct {
	Event        string   `json:"hook_event_name"`
	Conversation string   `json:"conversation_id"`
	Generation   string   `json:"generation_id"`
	Roots        []string `json:"workspace_roots"`
	Transcript   string   `json:"transcript_path"`
	Cwd          string   `json:"cwd"`
	Prompt       *string  `json:"prompt"`
	Subagent     string   `json:"subagent_id"`
	Parent       string   `json:"parent_conversation_id"`

	Tool        string          `json:"tool_name"`
	CallID      string          `json:"tool_use_id"`
	Input       json.RawMessage `json:"tool_input"`
	Output      json.RawMessage `json:"tool_output"`
	Duration    float64         `json:"duration"`
	Error       string          `json:"error_message"`
	Failure     string          `json:"failure_type"`
	Interrupted bool            `json:"is_interrupt"`
}

// Decode reads the events that tm install asks for.
func (Adapter) Decode(data []byte) (*event.Event, error) {
	var p payload
	mistyped := adapter.Mistyped(json.Unmarshal(data, &p))
	if p.Event == "" {
		return nil, nil
	}
	// A hook of Claude Code's may get the event under the name that it asked for.
	p.Event = strings.ToLower(p.Event[:1]) + p.Event[1:]
	// The hook's own folder is ~/.cursor, which says nothing of the project.
	e := &event.Event{Name: p.Event, Session: p.Conversation, TurnID: p.Generation, Transcript: p.Transcript, Root: p.root(p.Cwd)}
	e.Cwd = cmp.Or(p.Cwd, e.Root)
	isCall := p.Tool != "" || strings.Contains(p.Event, "ToolUse")
	switch {
	case mistyped != "":
		return e, adapter.Changed(p.Event, mistyped, isCall)
	case e.Root == "":
		return e, adapter.Changed(p.Event, "workspace_roots", isCall)
	case e.Session == "":
		return e, adapter.Changed(p.Event, "conversation_id", isCall)
	}
	switch p.Event {
	case "sessionStart":
		// Cursor does not wait for this hook, so a turn and its calls may have begun.
		e.Kind, e.Origin, e.TurnID = event.SessionStart, event.Compacted, ""
	case "sessionEnd":
		e.Kind, e.TurnID = event.SessionEnd, ""
	case "stop":
		e.Kind = event.TurnEnd
	case "subagentStart":
		if p.Subagent != "" && p.Parent != "" {
			e.Kind, e.Session, e.Parent, e.TurnID = event.Alive, p.Subagent, p.Parent, ""
		}
	case "subagentStop": // it does not say which
	case "beforeSubmitPrompt", "userPromptSubmit":
		if p.Prompt == nil {
			return e, adapter.Changed(p.Event, "prompt", false)
		}
		e.Kind, e.Text = adapter.Typed(*p.Prompt)
	case "preToolUse", "postToolUse", "postToolUseFailure":
		return e, p.addCall(e)
	default:
		return e, &event.UnknownError{Name: p.Event, Call: isCall}
	}
	return e, nil
}

// root is the folder of the workspace that holds path, or else its first.
func (p *payload) root(path string) string {
	for _, root := range p.Roots {
		if rel, err := filepath.Rel(root, path); err == nil && filepath.IsAbs(root) && filepath.IsLocal(rel) {
			return root
		}
	}
	if len(p.Roots) > 0 && filepath.IsAbs(p.Roots[0]) {
		return p.Roots[0]
	}
	return ""
}

// Reply gives the model a note with a call's result. No answer to a prompt is documented to reach it.
func (Adapter) Reply(e *event.Event, note string) []byte {
	if e.Kind != event.CallEnd {
		return nil
	}
	return adapter.Encode(map[string]string{"additional_context": note})
}

// Warn has no way to the user: Cursor shows a hook's message only when it blocks something.
func (Adapter) Warn(string) []byte { return nil }

// Answer stops the prompt, and gives text as the reason.
func (Adapter) Answer(_ *event.Event, text string) []byte {
	return adapter.Encode(map[string]any{"continue": false, "user_message": text})
}

// Sent knows Cursor's payloads by their version or, where that is left out, by their conversation and workspace.
func (Adapter) Sent(data []byte) bool {
	return bytes.Contains(data, []byte(`"cursor_version"`)) && adapter.Field(data, "cursor_version") != "" ||
		bytes.Contains(data, []byte(`"workspace_roots"`)) && adapter.Field(data, "conversation_id") != ""
}

// Caller reads the mark of the agent's shell, which the user's own terminals in Cursor lack.
func (a Adapter) Caller() event.Caller {
	c := event.Caller{Root: os.Getenv("CURSOR_PROJECT_DIR")}
	if os.Getenv("CURSOR_AGENT") != "" {
		c.Name = a.Profile().Title
	}
	return c
}
