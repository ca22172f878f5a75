// Package codex is all that Time Machine knows of OpenAI's Codex CLI: its hooks'
// payloads and replies, its tools, its variables and its transcript.
package codex

import (
	"cmp"
	"encoding/json"
	"os"
	"strings"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

// Adapter speaks for Codex.
type Adapter struct{ adapter.ClaudeAnswers }

// Profile gives tm as a plain word, because Codex passes no unknown slash command to a hook.
func (Adapter) Profile() adapter.Profile {
	return adapter.Profile{Name: "codex", Title: "Codex", Slash: "tm"}
}

// payload is what a hook is sent.
type payload struct {
	Name       string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Turn       string `json:"turn_id"`
	Transcript string `json:"transcript_path"`
	// Cwd follows the call's own folder, so it does not name the project.
	Cwd             string `json:"cwd"`
	Agent           string `json:"agent_id"`
	AgentTranscript string `json:"agent_transcript_path"`

	Source string  `json:"source"`
	Prompt *string `json:"prompt"`
	Reply  string  `json:"last_assistant_message"`

	Tool string `json:"tool_name"`
	ID   string `json:"tool_use_id"`
	// Outer is the shell call in which a patch was typed.
	Outer    string          `json:"parent_tool_use_id"`
	Input    json.RawMessage `json:"tool_input"`
	Response json.RawMessage `json:"tool_response"`
}

// Decode reads one hook's payload, and the transcript where that says too little.
func (a Adapter) Decode(data []byte) (*event.Event, error) {
	var p payload
	err := json.Unmarshal(data, &p)
	if p.Name == "" {
		return nil, nil
	}
	e := &event.Event{Name: p.Name, Session: p.Session, Cwd: p.Cwd, Transcript: p.Transcript, Subagent: p.Agent, TurnID: p.Turn}
	if field := adapter.Mistyped(err); field != "" {
		return e, adapter.Changed(p.Name, field, p.Input != nil)
	}
	over := false
	switch p.Name {
	case "SessionStart":
		e.Kind, e.Origin = event.SessionStart, map[string]event.Origin{"resume": event.Resumed, "fork": event.Forked, "compact": event.Compacted}[p.Source]
	case "SessionEnd":
		e.Kind, over = event.SessionEnd, true
	case "UserPromptSubmit":
		if p.Prompt == nil {
			return e, adapter.Changed(p.Name, "prompt", false)
		}
		e.Kind, e.Text = event.Prompt, *p.Prompt
		if rest, ok := strings.CutPrefix(strings.TrimSpace(e.Text)+" ", "tm "); ok && p.Agent == "" {
			e.Kind, e.Text = event.Command, strings.TrimSpace(rest)
		}
	case "PreToolUse", "PostToolUse":
		if err := a.decodeCall(&p, e); err != nil {
			return e, err
		}
	case "Stop":
		e.Kind, e.Text, over = event.TurnEnd, p.Reply, true
	case "Interrupt":
		e.Kind = event.TurnCut
	case "SubagentStop":
		e.Kind, over = event.SubagentEnd, true
	case "SubagentStart", "PermissionRequest", "PreCompact", "PostCompact":
		e.Kind = event.Alive
	default:
		return e, &event.UnknownError{Name: p.Name, Call: p.Input != nil}
	}
	e.Unheard = func(open *timeline.Step) (event.Outcome, bool) {
		return unheard(cmp.Or(p.AgentTranscript, p.Transcript), open, over)
	}
	return e, nil
}

// Caller reads the variables that Codex gives to the model's shell. Its hooks get none of them.
func (a Adapter) Caller() event.Caller {
	session := cmp.Or(os.Getenv("CODEX_SESSION_ID"), os.Getenv("CODEX_THREAD_ID"))
	if session == "" {
		return event.Caller{}
	}
	sandboxed := os.Getenv("CODEX_SANDBOX") != "" || os.Getenv("CODEX_SANDBOX_NETWORK_DISABLED") != ""
	return event.Caller{Name: a.Profile().Title, Session: session, Sandboxed: sandboxed}
}
