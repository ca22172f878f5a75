// Package claude is all that Time Machine knows of Claude Code: its hooks'
// payloads and replies, its tools, its variables and its transcript.
package claude

import (
	"encoding/json"
	"strings"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

// Adapter speaks for Claude Code.
type Adapter struct{}

// Profile names Claude Code.
func (Adapter) Profile() adapter.Profile {
	return adapter.Profile{Name: "claude", Title: "Claude Code", Slash: "/tm"}
}

// payload is what a hook is sent.
type payload struct {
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

	toolCall
	Error       string     `json:"error"`
	Reason      string     `json:"reason"`
	Interrupted bool       `json:"is_interrupt"`
	DurationMS  float64    `json:"duration_ms"`
	Calls       []toolCall `json:"tool_calls"`
	HooksDone   bool       `json:"hooks_done"`

	// Other agents' hooks have an event name too, and tell of a call by these.
	Command json.RawMessage `json:"command"`
	File    json.RawMessage `json:"file_path"`
}

type toolCall struct {
	Tool     string          `json:"tool_name"`
	ID       string          `json:"tool_use_id"`
	Input    json.RawMessage `json:"tool_input"`
	Response json.RawMessage `json:"tool_response"`
}

// turnCut is our own event, which the mod and /tm send where the host sends no Stop.
const turnCut = "TurnEnd"

// expanded is the mod's event for a slash command whose text is ready for the model.
const expanded = "PromptExpanded"

// Decode returns no event for a payload that is not Claude Code's.
func (a Adapter) Decode(data []byte) (*event.Event, error) {
	var p payload
	// A field of an unexpected type is left empty; the rest of the event still counts.
	if _ = json.Unmarshal(data, &p); p.Name == "" {
		return nil, nil
	}
	e := &event.Event{
		Name: p.Name, Session: p.Session, Root: a.Caller().Root, Cwd: p.Cwd,
		Transcript: p.Transcript, Subagent: p.Agent, TurnID: p.PromptID, Missed: a.Missed,
	}
	switch p.Name {
	case "SessionStart":
		e.Kind, e.Origin = event.SessionStart, map[string]event.Origin{"resume": event.Resumed, "fork": event.Forked, "compact": event.Compacted}[p.Source]
	case "SessionEnd":
		e.Kind = event.SessionEnd
	case "UserPromptSubmit":
		e.Kind, e.Text, e.Task = event.Prompt, p.Prompt, endedTask(p.Prompt)
		if e.Tentative = strings.HasPrefix(strings.TrimSpace(p.Prompt), "/"); e.Tentative {
			e.Calls = typedSkill(p.Prompt)
		}
	case expanded:
		e.Kind = event.Expanded
	case expansionEvent:
		e.Kind, e.Tentative = event.Alive, true
	case "PreToolUse":
		e.Kind, e.Calls = event.CallStart, []event.Call{p.call(event.Outcome{})}
	case "PostToolUse", "PostToolUseFailure", "PermissionDenied":
		e.Kind, e.Calls = event.CallEnd, []event.Call{p.call(p.outcome())}
	case "PostToolBatch":
		e.Kind = event.BatchEnd
		for _, c := range p.Calls {
			e.Calls = append(e.Calls, c.call(batchOutcome(c.Response)))
		}
	case "Stop":
		e.Kind, e.Text = event.TurnEnd, p.Reply
		for _, task := range p.Tasks {
			if task.Type == "subagent" {
				e.Detached = append(e.Detached, task.ID)
			}
		}
	case turnCut:
		e.Kind, e.HooksDone = event.TurnCut, p.HooksDone
		for _, c := range p.Calls {
			if o := batchOutcome(c.Response); !p.Interrupted && strings.HasPrefix(o.Text, "The user doesn't want to proceed") {
				e.Calls = append(e.Calls, c.call(o))
			}
		}
	case "SubagentStop":
		e.Kind = event.SubagentEnd
	case "SubagentStart", "PermissionRequest", "Notification", "PreCompact", "PostCompact":
		e.Kind = event.Alive
	default:
		return e, &event.UnknownError{Name: p.Name, Call: p.Tool != "" || len(p.Calls) > 0 || p.Command != nil || p.File != nil}
	}
	if p.Tool == "AskUserQuestion" && p.byMod() {
		e.Kind = event.Ignored
	}
	return e, nil
}

func (c toolCall) call(o event.Outcome) event.Call {
	call := Adapter{}.Describe(c.Tool, c.Input)
	call.ID, call.Scripted, call.Outcome = c.ID, c.byMod(), o
	if call.Action == timeline.Shell {
		call.Shell = userShell()
	}
	return call
}

func (c toolCall) byMod() bool { return strings.HasPrefix(c.ID, "toolu_plugin_") }

// Reply is the hook's answer that gives the model a note.
func (Adapter) Reply(e *event.Event, note string) []byte {
	return adapter.Context(e, note)
}

// Warn is the hook's answer that shows the user a message.
func (Adapter) Warn(message string) []byte {
	return adapter.SystemMessage(message)
}

// TurnCut is the payload that says that no turn of the session is running.
func TurnCut(session string) []byte {
	return adapter.Encode(map[string]string{"hook_event_name": turnCut, "session_id": session})
}

// endedTask returns what a prompt says if the host wrote it rather than a person.
func endedTask(prompt string) *event.Task {
	if !strings.HasPrefix(strings.TrimSpace(prompt), "<task-notification>") {
		return nil
	}
	tag := func(name string) string { return tagged(prompt, name) }
	if said := tag("event"); said != "" && tag("status") == "" && !strings.Contains(said, "[Monitor expired") {
		return &event.Task{} // a line from a monitor, which goes on
	}
	task := &event.Task{ID: tag("task-id"), CallID: tag("tool-use-id"), OutputFile: tag("output-file")}
	const marker = "exit code "
	if summary := tag("summary"); strings.Contains(summary, marker) {
		task.Exit = adapter.LeadingNumber(summary[strings.LastIndex(summary, marker)+len(marker):])
	}
	return task
}
