// Package copilot is all that Time Machine knows of Copilot CLI: its hooks'
// payloads and replies, its tools, its variables and its transcript.
package copilot

import (
	"cmp"
	"encoding/json"
	"os"
	"strings"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

// Adapter speaks for Copilot CLI.
type Adapter struct{ adapter.ClaudeAnswers }

// Profile names the agent.
func (Adapter) Profile() adapter.Profile {
	return adapter.Profile{Name: "copilot", Title: "Copilot CLI", Slash: "/tm"}
}

// payload is what a hook is sent if its event is spelled as Claude Code spells it. A call has no id.
type payload struct {
	Name       string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Transcript string `json:"transcript_path"`
	Cwd        string `json:"cwd"`
	Agent      string `json:"agent_id"`
	Parent     string `json:"parent_agent_id"`

	Source string  `json:"source"`
	Prompt *string `json:"prompt"`

	Tool   string          `json:"tool_name"`
	Input  json.RawMessage `json:"tool_input"`
	Result result          `json:"tool_result"`
	Error  string          `json:"error"`

	// A hook whose event is spelled in camel case gets these, and no name for the event.
	CamelSession string `json:"sessionId"`
	CamelTool    string `json:"toolName"`
}

// Decode reads one hook's payload.
func (a Adapter) Decode(data []byte) (*event.Event, error) {
	var p payload
	err := json.Unmarshal(data, &p)
	// The project is the folder of the session's start, as for the other agents. Copilot CLI's variable names the whole repository.
	e := &event.Event{Name: p.Name, Session: p.Session, Cwd: cmp.Or(p.Cwd, a.Caller().Root), Parent: p.Parent}
	switch field := adapter.Mistyped(err); {
	case p.Name == "" && p.CamelSession == "":
		return nil, nil
	case p.Name == "":
		return e, adapter.Changed("camelCase", "hook_event_name", p.CamelTool != "")
	case field != "":
		return e, adapter.Changed(p.Name, field, p.Input != nil)
	}
	if p.Parent == "" {
		e.Transcript = cmp.Or(p.Transcript, transcriptOf(p.Session))
		e.Unheard = func(open *timeline.Step) (event.Outcome, bool) { return denial(e.Transcript, open) }
		e.Ended = func(task string) *event.Task { return ended(e.Transcript, task) }
	}
	switch p.Name {
	case "SessionStart":
		e.Kind, e.Origin = event.SessionStart, map[string]event.Origin{"resume": event.Resumed}[p.Source]
	case "SessionEnd":
		e.Kind = event.SessionEnd
	case "UserPromptSubmit":
		return e, p.readPrompt(e)
	case "Stop":
		e.Kind = event.TurnEnd
	case "PreToolUse", "PostToolUse", "PostToolUseFailure":
		return e, p.readCall(e)
	case "SubagentStart", "SubagentStop", "PermissionRequest", "Notification", "PreCompact", "ErrorOccurred":
		e.Kind = event.Ignored
	default:
		return e, &event.UnknownError{Name: p.Name, Call: p.Tool != ""}
	}
	return e, nil
}

func (p *payload) readPrompt(e *event.Event) error {
	switch {
	case p.Prompt == nil:
		return adapter.Changed(p.Name, "prompt", false)
	case p.Parent != "":
		e.Kind = event.Prompt // the model wrote it, so it is never a person's /tm
	case strings.HasPrefix(*p.Prompt, "<system_notification>"):
		e.Kind, e.Task = event.Prompt, &event.Task{} // the transcript has what it says, and the output too
	default:
		e.Kind, e.Text = adapter.Typed(asTyped(*p.Prompt))
	}
	return nil
}

// asTyped turns the prompt into which a skill was expanded back into "/NAME ARGUMENTS", as the transcript has it.
func asTyped(prompt string) string {
	rest, invoked := strings.CutPrefix(prompt, `The user explicitly invoked the "`)
	name, rest, _ := strings.Cut(rest, `"`)
	body, whole := strings.CutSuffix(strings.TrimSpace(rest), "</skill-context>")
	if !invoked || !whole {
		return prompt
	}
	_, arguments, _ := strings.Cut(body, "\nARGUMENTS: ")
	return strings.TrimSpace(name + " " + arguments)
}

func (p *payload) readCall(e *event.Event) error {
	c := Adapter{}.Describe(p.Tool, p.Input)
	switch {
	case p.Tool == "":
		return adapter.Changed(p.Name, "tool_name", true)
	case c.Action == timeline.Shell && c.Command == "":
		return adapter.Changed(p.Name, "tool_input.command", true)
	}
	e.Kind = event.CallEnd
	switch p.Name {
	case "PreToolUse":
		e.Kind = event.CallStart
	case "PostToolUseFailure":
		c.Outcome = event.Outcome{Status: timeline.Error, Text: p.Error}
	default:
		var known bool
		if c.Outcome, known = p.Result.outcome(c, p.Agent); !known {
			return adapter.Changed(p.Name, "tool_result", true)
		}
	}
	e.Calls = []event.Call{c}
	return nil
}

// Reply is the hook's answer that gives the model a note. Before a call it is read in Claude Code's form.
func (Adapter) Reply(e *event.Event, note string) []byte {
	if e.Kind == event.CallStart {
		return adapter.Context(e, note)
	}
	return adapter.Encode(map[string]string{"additionalContext": note})
}

// Caller reads the variables that Copilot CLI gives to what it starts.
func (a Adapter) Caller() event.Caller {
	c := event.Caller{Session: os.Getenv("COPILOT_AGENT_SESSION_ID"), Root: os.Getenv("COPILOT_PROJECT_DIR")}
	if os.Getenv("COPILOT_CLI") != "" || c.Session != "" {
		c.Name = a.Profile().Title
	}
	return c
}

// Sent knows Copilot CLI at a hook that was set up for Claude Code. Only its hooks get the project's
// variable, so a Claude Code that was started from its shell is not mistaken for it.
func (a Adapter) Sent(payload []byte) bool {
	return a.Caller().Root != "" && adapter.Field(payload, "timestamp", "sessionId") != ""
}
