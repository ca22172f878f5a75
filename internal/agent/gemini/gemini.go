// Package gemini is all that Time Machine knows of Gemini CLI: its hooks'
// payloads and replies, its tools, its variables and its transcript.
package gemini

import (
	"cmp"
	"encoding/json"
	"os"
	"strings"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

// Adapter speaks for Gemini CLI.
type Adapter struct{ adapter.ClaudeAnswers }

// Profile names the agent.
func (Adapter) Profile() adapter.Profile {
	return adapter.Profile{Name: "gemini", Title: "Gemini CLI", Slash: "/tm"}
}

// payload is what a hook is sent. A call has no id, and a subagent's has no mark.
type payload struct {
	Name       string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Transcript string `json:"transcript_path"`
	Cwd        string `json:"cwd"`

	Source string  `json:"source"`
	Prompt *string `json:"prompt"`
	Reply  string  `json:"prompt_response"`

	Tool     string          `json:"tool_name"`
	Input    json.RawMessage `json:"tool_input"`
	Response *response       `json:"tool_response"`
}

// Decode reads one hook's payload.
func (a Adapter) Decode(data []byte) (*event.Event, error) {
	var p payload
	err := json.Unmarshal(data, &p)
	if p.Name == "" {
		return nil, nil
	}
	// The payload's folder stays where the agent was started.
	e := &event.Event{Name: p.Name, Session: p.Session, Root: cmp.Or(p.Cwd, a.Caller().Root), Cwd: p.Cwd, Transcript: p.Transcript}
	if field := adapter.Mistyped(err); field != "" {
		return e, adapter.Changed(p.Name, field, p.Input != nil)
	}
	e.Unheard = func(open *timeline.Step) (event.Outcome, bool) { return denial(p.Transcript, open) }
	switch p.Name {
	case "SessionStart":
		e.Kind, e.Origin = event.SessionStart, map[string]event.Origin{"resume": event.Resumed, "compress": event.Compacted}[p.Source]
	case "SessionEnd":
		e.Kind = event.SessionEnd
	case "BeforeAgent":
		if p.Prompt == nil {
			return e, adapter.Changed(p.Name, "prompt", false)
		}
		e.Kind, e.Text = adapter.Typed(withoutContext(*p.Prompt))
	case "AfterAgent":
		e.Kind, e.Text = event.TurnEnd, p.Reply
		// It also comes after a prompt that a hook has answered, which began no turn.
		if p.Prompt != nil {
			if kind, _ := adapter.Typed(withoutContext(*p.Prompt)); kind == event.Command {
				e.Kind = event.Ignored
			}
		}
	case "BeforeTool", "AfterTool":
		return e, p.readCall(e)
	case "BeforeModel", "AfterModel", "BeforeToolSelection", "PreCompress", "Notification":
		e.Kind = event.Ignored
	default:
		return e, &event.UnknownError{Name: p.Name, Call: p.Tool != ""}
	}
	return e, nil
}

func (p *payload) readCall(e *event.Event) error {
	c := Adapter{}.Describe(p.Tool, p.Input)
	switch {
	case p.Tool == "":
		return adapter.Changed(p.Name, "tool_name", true)
	case c.Action == timeline.Shell && c.Command == "":
		return adapter.Changed(p.Name, "tool_input.command", true)
	}
	if c.Action == timeline.Shell {
		e.Cwd = adapter.Folder(p.Cwd, adapter.Field(p.Input, "dir_path"))
	}
	maker, started := p.subagents()
	if e.Kind, e.Subagent = event.CallStart, subagentID(maker); maker != "" {
		p.Transcript = maker // it also has the subagent's blocked calls
	}
	if p.Name == "AfterTool" {
		var known bool
		if c.Outcome, known = p.Response.outcome(c.Action); !known {
			return adapter.Changed(p.Name, "tool_response.llmContent", true)
		}
		if e.Kind = event.CallEnd; c.Action == timeline.Spawn {
			c.Outcome.Spawned = subagentID(started)
		}
	}
	e.Calls = []event.Call{c}
	return nil
}

// withoutContext drops what a hook of the session's start has put before the first prompt.
func withoutContext(prompt string) string {
	if _, typed, ok := strings.Cut(prompt, "</hook_context>\n\n"); ok && strings.HasPrefix(prompt, contextTag) {
		return typed
	}
	return prompt
}

const contextTag = "<hook_context>"

// Answer blocks the prompt. Stopping the agent instead would leave the prompt in the conversation.
func (Adapter) Answer(_ *event.Event, text string) []byte { return adapter.Block("\n" + text) }

// Caller reads the variables that Gemini CLI gives to what it starts. Only a hook learns the session.
func (a Adapter) Caller() event.Caller {
	c := event.Caller{Session: os.Getenv("GEMINI_SESSION_ID"), Root: os.Getenv("GEMINI_PROJECT_DIR")}
	if os.Getenv("GEMINI_CLI") != "" {
		c.Name = a.Profile().Title
	}
	return c
}
