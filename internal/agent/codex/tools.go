package codex

import (
	"encoding/json"
	"strings"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

const (
	shellTool = "Bash"
	patchTool = "apply_patch"
	// statusUnknown, with no exit status, is for a command that nothing shows to have succeeded.
	statusUnknown = timeline.Error
)

// Describe says what a call of a tool does. A tool that is not known here can do anything.
func (Adapter) Describe(tool string, input json.RawMessage) event.Call {
	if tool == patchTool {
		return adapter.Patch(tool, input, adapter.Field(input, "command"))
	}
	// Codex joins a tool's namespace to its name with nothing between.
	c := event.Call{Tool: strings.TrimPrefix(tool, "collaboration"), Input: input}
	c.Action, c.Subject = timeline.Other, adapter.Field(input, "command", "path", "uri", "query", "task_name", "description", "name")
	switch c.Tool {
	case shellTool:
		c.Action, c.Command = timeline.Shell, adapter.Field(input, "command")
	case "spawn_agent":
		c.Action = timeline.Spawn
	case "view_image", "list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource", "list_agents":
		c.Action = timeline.Read
	case "update_plan", "request_user_input", "wait_agent", "send_message", "send_input", "followup_task", "close_agent", "interrupt_agent":
		c.Harmless = true
	default:
		c.Harmless = adapter.IsChronos(tool)
	}
	if path := adapter.Field(input, "path"); path != "" {
		c.Paths = []string{path}
	}
	return c
}

func (a Adapter) decodeCall(p *payload, e *event.Event) (err error) {
	switch {
	case p.Tool == "":
		return adapter.Changed(p.Name, "tool_name", true)
	case p.ID == "":
		return adapter.Changed(p.Name, "tool_use_id", true)
	case (p.Tool == shellTool || p.Tool == patchTool) && adapter.Field(p.Input, "command") == "":
		return adapter.Changed(p.Name, "tool_input.command", true)
	}
	c := a.Describe(p.Tool, p.Input)
	c.ID, c.Replaces = p.ID, p.Outer
	if e.Kind = event.CallStart; p.Name == "PostToolUse" {
		e.Kind, err = event.CallEnd, p.conclude(&c)
	}
	if e.Kind == event.CallEnd && c.Action == timeline.Shell && c.Shell == "" && c.Outcome.Exit == nil {
		e.Gap = "a command's exit status was not in Codex's transcript, so its step is an error without one"
	}
	if p.Agent != "" && e.Kind == event.CallStart {
		e.Detached = []string{p.Agent} // a turn does not wait for its subagents
	}
	e.Calls = []event.Call{c}
	return err
}

// conclude gives a call its outcome.
func (p *payload) conclude(c *event.Call) error {
	text, isText := adapter.PlainText(p.Response)
	switch p.Tool {
	case shellTool:
		if !isText {
			return adapter.Changed(p.Name, "tool_response", true)
		}
		// The payload of a command that failed looks like any other.
		c.Outcome = event.Outcome{Status: statusUnknown, Text: text}
		if it := awaitItem(p.Transcript, p.ID); it != nil && it.Exit != nil {
			c.Outcome, c.Shell = it.outcome(text), it.shell()
		}
	case patchTool:
		status, found := strings.CutPrefix(text, "Exit code: ")
		code := adapter.LeadingNumber(status)
		if !found || code == nil {
			return adapter.Changed(p.Name, "tool_response", true)
		}
		_, said, _ := strings.Cut(text, "\nOutput:\n")
		c.Outcome = event.Outcome{Status: adapter.Exited(*code, "").Status, Text: said}
	default:
		c.Outcome = event.Outcome{Status: timeline.OK, Text: text}
		if isText {
			break
		}
		var mcp struct {
			Content json.RawMessage
			IsError bool
		}
		_ = json.Unmarshal(p.Response, &mcp) // a result of another shape is kept whole
		if c.Outcome.Text, isText = adapter.PlainText(mcp.Content); !isText {
			c.Outcome.Text = string(p.Response)
		}
		if mcp.IsError {
			c.Outcome.Status = timeline.Error
		}
	}
	return nil
}

// Output splits what Codex has cut in the middle. The lines that the cut went through are left out.
func (Adapter) Output(o event.Outcome) event.Output {
	if head, tail, cut := strings.Cut(o.Text, cutMark); cut {
		_, tail, _ = strings.Cut(tail, "\n")
		return event.Output{Head: head, Tail: tail, Cut: true}
	}
	return event.Output{Head: o.Text, Cut: strings.HasPrefix(o.Text, cutWarning)}
}
