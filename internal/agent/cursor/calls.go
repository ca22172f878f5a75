package cursor

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

// Describe says what a call does. A tool that is not known here can do anything.
func (Adapter) Describe(tool string, input json.RawMessage) event.Call {
	c := event.Call{Tool: tool, Input: input}
	c.Action, c.Subject = timeline.Other, adapter.Field(input, "command", "file_path", "pattern", "url", "query", "description", "path")
	if path := adapter.Field(input, "file_path", "path"); path != "" {
		c.Paths = []string{path}
	}
	switch tool {
	case "Shell":
		if c.Command = adapter.Field(input, "command"); c.Command != "" {
			c.Action = timeline.Shell
		}
	case "Write", "Delete":
		if c.Paths != nil {
			c.Action = timeline.Edit
		}
	case "Read", "Grep":
		c.Action = timeline.Read
	case "Task":
		c.Action, c.StartsPrograms = timeline.Spawn, true
	default:
		c.Harmless = adapter.IsChronos(tool)
	}
	return c
}

func (p *payload) addCall(e *event.Event) error {
	if p.Tool == "" {
		return adapter.Changed(p.Event, "tool_name", true)
	}
	c := Adapter{}.Describe(p.Tool, p.Input)
	c.ID = p.CallID
	if dir := adapter.Field(p.Input, "working_directory", "cwd"); c.Action == timeline.Shell && dir != "" {
		dir = adapter.Folder(e.Root, dir)
		e.Root, e.Cwd = p.root(dir), dir
	} else if c.Paths != nil && filepath.IsAbs(c.Paths[0]) && p.root(c.Paths[0]) != e.Root {
		e.Root = p.root(c.Paths[0])
		e.Cwd = e.Root
	}
	if shell := os.Getenv("SHELL"); c.Action == timeline.Shell && filepath.Base(shell) == "zsh" {
		c.Shell = shell
	}
	e.Kind = event.CallEnd
	switch p.Event {
	case "preToolUse":
		e.Kind = event.CallStart
	case "postToolUseFailure":
		c.Outcome = p.failure()
	default:
		var ok bool
		if c.Outcome, ok = p.result(c.Action); !ok {
			return adapter.Changed(p.Event, "tool_output.exitCode", true)
		}
	}
	c.Outcome.DurationMS = int64(p.Duration)
	e.Calls = []event.Call{c}
	return nil
}

func (p *payload) failure() event.Outcome {
	o := event.Outcome{Status: timeline.Error, Text: p.Error}
	switch {
	case p.Interrupted, p.Failure == "timeout":
		o.Status = timeline.Interrupted
	case p.Failure == "permission_denied":
		o.Status = timeline.Denied
	}
	return o
}

// result reads the output, which is JSON inside a string. A command that has no exit status is never taken to have passed.
func (p *payload) result(action timeline.Action) (event.Outcome, bool) {
	text, ok := adapter.PlainText(p.Output)
	if !ok {
		text = string(p.Output)
	}
	if action != timeline.Shell {
		return event.Outcome{Status: timeline.OK, Text: text}, true
	}
	var ran struct {
		ExitCode               *int
		Output, Stdout, Stderr string
	}
	if json.Unmarshal([]byte(text), &ran) != nil || ran.ExitCode == nil {
		return event.Outcome{}, false
	}
	if ran.Stdout != "" && ran.Stderr != "" && !strings.HasSuffix(ran.Stdout, "\n") {
		ran.Stdout += "\n"
	}
	return adapter.Exited(*ran.ExitCode, cmp.Or(ran.Output, ran.Stdout+ran.Stderr)), true
}
