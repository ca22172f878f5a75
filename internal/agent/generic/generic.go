// Package generic reads the small event that any agent's hook can send.
package generic

import (
	"cmp"
	"encoding/json"
	"errors"
	"path/filepath"
	"strings"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/agent/claude"
	"timemachine/internal/base/shell"
	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

// Adapter speaks for every agent that has no adapter of its own.
type Adapter struct{}

// Profile is empty: each payload names its agent.
func (Adapter) Profile() adapter.Profile { return adapter.Profile{} }

type payload struct {
	Agent   string          `json:"agent"`
	Session string          `json:"session"`
	Call    string          `json:"call"`
	Phase   string          `json:"phase"`
	Root    string          `json:"root"`
	Cwd     string          `json:"cwd"`
	Tool    string          `json:"tool"`
	Input   json.RawMessage `json:"input"`
	Output  json.RawMessage `json:"output"`
	Exit    *int            `json:"exit"`
	// Hooks were free to send anything under these names before they had a meaning.
	Action any `json:"action"`
	Paths  any `json:"paths"`
	Shell  any `json:"shell"`
}

// Decode returns no event for a payload that has no phase. With an error comes as
// much as says which project to report it in.
func (Adapter) Decode(data []byte) (*event.Event, error) {
	var p payload
	mistyped := json.Unmarshal(data, &p)
	if p.Phase == "" {
		return nil, nil
	}
	if !filepath.IsAbs(p.Root) {
		return nil, errors.New(`an event was not recorded: its "root" must be an absolute path`)
	}
	e := &event.Event{Name: p.Phase, Host: p.Agent, Session: p.Session, Root: p.Root, Cwd: adapter.Folder(p.Root, p.Cwd)}
	e.Kind = map[string]event.Kind{
		"before": event.CallStart, "after": event.CallEnd, "prompt": event.Prompt, "stop": event.TurnEnd, "end": event.SessionEnd,
	}[strings.ToLower(p.Phase)]
	isCall := e.Kind == event.CallStart || e.Kind == event.CallEnd
	if field, ok := errors.AsType[*json.UnmarshalTypeError](mistyped); ok {
		return e, errors.New(`an event was not recorded: its "` + field.Field + `" must be of type ` + field.Type.String())
	}
	switch {
	case e.Kind == event.Ignored:
		return e, errors.New(`an event was not recorded: its "phase" must be before, after, prompt, stop or end`)
	case p.Agent == "" || p.Session == "":
		return e, errors.New(`an event was not recorded: it needs an "agent" and a "session"`)
	case p.Tool == "" && isCall:
		return e, errors.New(`an event was not recorded: it needs a "tool"`)
	case isCall:
		e.Calls = []event.Call{p.call()}
	case e.Kind == event.Prompt:
		e.Text, _ = adapter.PlainText(p.Input)
	case e.Kind == event.TurnEnd:
		e.Text, _ = adapter.PlainText(p.Output)
	}
	e.Session = timeline.FitID(e.Session)
	return e, nil
}

// call takes a tool with one of Claude Code's names for that tool, unless the payload says what it does.
func (p *payload) call() event.Call {
	named, _ := p.Action.(string)
	action := timeline.Action(strings.ToLower(named))
	if strings.EqualFold(p.Tool, "bash") || strings.EqualFold(p.Tool, "shell") {
		p.Tool, action = timeline.ShellTool, timeline.Shell
	}
	if action == timeline.Shell {
		p.Input = shellInput(p.Input)
	}
	c := claude.Adapter{}.Describe(p.Tool, p.Input)
	if paths, ok := p.Paths.([]any); ok {
		c.Paths = nil
		for _, path := range paths {
			if path, _ := path.(string); path != "" {
				c.Paths, c.Subject = append(c.Paths, path), cmp.Or(c.Subject, path)
			}
		}
	}
	switch action {
	case timeline.Read, timeline.Edit, timeline.Shell, timeline.Spawn, timeline.Other:
		c.Action, c.Harmless = action, false
	}
	if c.Action == timeline.Shell {
		c.Shell, _ = p.Shell.(string)
	}
	if c.Action == timeline.Edit && len(c.Paths) == 0 {
		c.Action = timeline.Other // it may have changed anything
	}
	text, ok := adapter.PlainText(p.Output)
	if !ok && string(p.Output) != "null" {
		text = string(p.Output)
	}
	if c.ID, c.Outcome = p.Call, (event.Outcome{Status: timeline.OK, Exit: p.Exit, Text: text}); p.Exit != nil && *p.Exit != 0 {
		c.Outcome.Status = timeline.Error
	}
	return c
}

// shellInput gives a shell's input for a line or a list of words, bare or as "command".
func shellInput(input json.RawMessage) json.RawMessage {
	var fields map[string]json.RawMessage
	if json.Unmarshal(input, &fields) != nil || fields == nil {
		fields = map[string]json.RawMessage{"command": input}
	}
	var line string
	var words []string
	if json.Unmarshal(fields["command"], &words) == nil && len(words) > 0 {
		line = shell.Join(words)
	} else if json.Unmarshal(fields["command"], &line) != nil {
		return input
	}
	// Neither can fail: one is a string, and the rest was just read as JSON.
	fields["command"], _ = json.Marshal(line)
	input, _ = json.Marshal(fields)
	return input
}

// Reply is the note as plain text, for the hook to pass on.
func (Adapter) Reply(_ *event.Event, note string) []byte { return []byte(note + "\n") }

// Warn has no way to the user.
func (Adapter) Warn(string) []byte { return nil }

// Caller knows no variable.
func (Adapter) Caller() event.Caller { return event.Caller{} }
