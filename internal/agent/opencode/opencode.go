// Package opencode is all that Time Machine knows of OpenCode: its plugin's hooks,
// its tools, its variables and its database. The plugin is in setup/opencode.
package opencode

import (
	"cmp"
	"encoding/json"
	"os"
	"strings"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

const (
	name        = "opencode"
	partUpdated = "message.part.updated"
)

// Adapter speaks for OpenCode.
type Adapter struct{}

// Profile names the agent.
func (Adapter) Profile() adapter.Profile {
	return adapter.Profile{Name: name, Title: "OpenCode", Slash: "/tm"}
}

// payload is a hook's name and its two arguments, and what only the plugin knows.
type payload struct {
	Hook  string
	Input struct {
		SessionID, CallID, Tool string
		Args                    json.RawMessage
		Command, Arguments      string
		// An event has these instead.
		Type       string
		Properties struct {
			SessionID string
			Info      struct{ ParentID, Directory, Title string }
			Part      part
		}
	}
	Output struct {
		Args  json.RawMessage
		Parts []part
		result
	}

	Directory string
	// Shell is the setting of that name.
	Shell string
	// Turn is the id of the prompt that began the running turn, and Message that of the model's message with the call.
	Turn, Message string
	Reply         string
	Milliseconds  int64
}

// part is a piece of a message: some text, or a call.
type part struct {
	Type, Text string
	// Synthetic text was not typed, and Ignored text is kept from the model.
	Synthetic, Ignored      bool
	Tool, CallID, MessageID string
	State                   struct {
		Status, Error, Output string
		Input                 json.RawMessage
	}
}

// Decode returns no event for a payload that is not the plugin's.
func (a Adapter) Decode(data []byte) (*event.Event, error) {
	var p payload
	mistyped := adapter.Mistyped(json.Unmarshal(data, &p))
	if p.Hook == "" {
		return nil, nil
	}
	in, about := &p.Input, &p.Input.Properties
	root := cmp.Or(p.Directory, about.Info.Directory)
	e := &event.Event{
		Name: cmp.Or(in.Type, p.Hook), Session: cmp.Or(in.SessionID, about.SessionID),
		Root: root, Cwd: root, Transcript: database(),
	}
	var err error
	switch e.Name {
	case "session.created":
		e.Kind, e.Parent = event.SessionStart, about.Info.ParentID
		if strings.Contains(about.Info.Title, " (fork #") {
			e.Origin = event.Forked
		}
	case "session.resumed": // the plugin's own
		e.Kind, e.Origin = event.SessionStart, event.Resumed
	case "dispose":
		if e.Session != "" {
			e.Kind = event.SessionEnd
		}
	case "chat.message":
		err = p.prompt(e)
	case "command.execute.before":
		e.Kind, e.Text = event.Command, in.Arguments
		if in.Command == "chronos" {
			e.Text = "chronos " + e.Text
		}
	case "session.idle":
		e.Kind, e.Text = event.TurnEnd, p.Reply
	case "session.error":
		e.Kind = event.Alive
	case "tool.execute.before":
		err = p.call(e, event.CallStart, in.Tool, in.CallID, p.Output.Args)
	case "tool.execute.after":
		if err = p.call(e, event.CallEnd, in.Tool, in.CallID, in.Args); err == nil {
			err = p.Output.conclude(e)
		}
	case partUpdated:
		// A call that fails gets no tool.execute.after.
		if failed := about.Part; failed.Type == "tool" && failed.State.Status == "error" {
			p.Message = failed.MessageID
			if err = p.call(e, event.CallEnd, failed.Tool, failed.CallID, failed.State.Input); err == nil {
				fail(&e.Calls[0], failed.State.Error)
			}
		}
	default:
		return e, &event.UnknownError{Name: e.Name, Call: in.Tool != "" || about.Part.Tool != ""}
	}
	if mistyped != "" {
		err = adapter.Changed(e.Name, mistyped, e.Kind == event.CallStart || e.Kind == event.CallEnd)
	}
	return e, err
}

func (p *payload) prompt(e *event.Event) error {
	parts := p.Output.Parts
	if parts == nil {
		return adapter.Changed(e.Name, "parts", false)
	}
	for _, part := range parts {
		switch {
		case part.Ignored:
		case !part.Synthetic:
			e.Kind, e.Text, e.TurnID, e.Task = event.Prompt, typed(parts), p.Turn, nil
			return nil
		case e.Task == nil:
			// OpenCode wrote this itself, as it does when a subagent in the background has ended.
			e.Kind, e.Task = event.Prompt, &event.Task{}
			if rest, ok := strings.CutPrefix(part.Text, `<task id="`); ok {
				e.Task.ID, _, _ = strings.Cut(rest, `"`)
			}
		}
	}
	return nil
}

// typed returns what a person wrote of a message.
func typed(parts []part) string {
	var texts []string
	for _, part := range parts {
		if part.Type == "text" && !part.Synthetic && !part.Ignored {
			texts = append(texts, part.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// Reply has the plugin add a note to what the model reads. It cannot add to a call that failed or was interrupted.
func (Adapter) Reply(e *event.Event, note string) []byte {
	if e.Name == partUpdated || e.Kind == event.CallEnd && e.Calls[0].Outcome.Status == timeline.Interrupted {
		return nil
	}
	return adapter.Encode(map[string]string{"note": note})
}

// Warn has the plugin show the user a message.
func (Adapter) Warn(message string) []byte {
	return adapter.Encode(map[string]string{"warning": message})
}

// Answer has the plugin show what a command printed.
func (Adapter) Answer(_ *event.Event, text string) []byte {
	return adapter.Encode(map[string]string{"text": text})
}

// Caller reads the variable that OpenCode gives to all that it starts, and those that the plugin adds for its shell.
func (Adapter) Caller() event.Caller {
	if os.Getenv("OPENCODE") == "" {
		return event.Caller{}
	}
	return event.Caller{Name: "OpenCode", Session: os.Getenv("TM_OPENCODE_SESSION"), Root: os.Getenv("TM_OPENCODE_PROJECT")}
}
