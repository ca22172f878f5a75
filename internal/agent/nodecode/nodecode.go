// Package nodecode reads the events that our cell sends from Nodecode.
package nodecode

import (
	"encoding/json"
	"os"
	"path/filepath"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

// Adapter speaks for Nodecode.
type Adapter struct{}

// Profile names the agent.
func (Adapter) Profile() adapter.Profile {
	return adapter.Profile{Name: "nodecode", Title: "Nodecode", Slash: "/tm"}
}

type payload struct {
	Event                             string `json:"cell_event"`
	Session, Folder, Turn, Call, Tool string
	Arguments                         json.RawMessage
	// Text is the prompt, or a call's result.
	Text string
	// Ending is how a call was left: "returned", "error", or "cut" by a cancelled turn.
	Ending string
}

// Decode reads one event of the cell's.
func (Adapter) Decode(data []byte) (*event.Event, error) {
	var p payload
	mistyped := adapter.Mistyped(json.Unmarshal(data, &p))
	if p.Event == "" {
		return nil, nil
	}
	isCall := p.Event == "before" || p.Event == "after"
	if !filepath.IsAbs(p.Folder) {
		return nil, adapter.Changed(p.Event, "folder", isCall)
	}
	folder := filepath.Clean(p.Folder)
	e := &event.Event{Name: p.Event, Session: p.Session, Root: folder, Cwd: folder, TurnID: p.Turn, Kind: map[string]event.Kind{
		"start": event.SessionStart, "prompt": event.Prompt, "before": event.CallStart, "after": event.CallEnd, "stop": event.TurnEnd,
	}[p.Event]}
	switch {
	case mistyped != "":
		return e, adapter.Changed(p.Event, mistyped, isCall)
	case e.Kind == event.Ignored:
		return e, &event.UnknownError{Name: p.Event, Call: p.Tool != ""}
	case isCall && p.Tool == "":
		return e, adapter.Changed(p.Event, "tool", true)
	case isCall:
		c, dir := describe(p.Tool, p.Arguments)
		c.ID, c.Outcome = p.Call, p.outcome(c.Action)
		if e.Kind == event.CallEnd && c.Action == timeline.Shell && c.Outcome.Status == timeline.OK && c.Outcome.Exit == nil {
			e.Gap = "the exit status of a command in Nodecode is not known: its result was cut, or has changed its form"
		}
		e.Calls, e.Cwd = []event.Call{c}, adapter.Folder(folder, dir)
	default:
		e.Text = p.Text
	}
	return e, nil
}

// Reply is the note as plain text, which the cell adds to a call's result.
func (Adapter) Reply(_ *event.Event, note string) []byte { return []byte(note + "\n") }

// Warn has no way to the user.
func (Adapter) Warn(string) []byte { return nil }

// Caller reads the variable that Nodecode gives to each command of a session's sh.
func (a Adapter) Caller() event.Caller {
	if session := os.Getenv("NODECODE_SESSION_ID"); session != "" {
		return event.Caller{Name: a.Profile().Title, Session: session}
	}
	return event.Caller{}
}
