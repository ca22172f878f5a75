package copilot

import (
	"encoding/json"
	"strings"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

const (
	readShell = "read_bash"
	stopShell = "stop_bash"
)

// Describe says what a call of a tool does. A tool that is not known here can do anything.
func (Adapter) Describe(tool string, input json.RawMessage) event.Call {
	c := event.Call{Tool: tool, Input: input}
	c.Subject = adapter.Field(input, "command", "pattern", "path", "url", "query", "description", "skill", "shellId", "name")
	if path := adapter.Field(input, "path"); path != "" {
		c.Paths = []string{path}
	}
	switch tool {
	case "Bash":
		c.Action, c.Command, c.Shell = timeline.Shell, adapter.Field(input, "command"), "bash"
	case "Write", "Edit", "apply_patch":
		if len(c.Paths) == 0 {
			return adapter.Patch(tool, input, patchText(input))
		}
		c.Action, c.Subject = timeline.Edit, c.Paths[0]
	case "Agent":
		c.Action = timeline.Spawn
	case "Read", "Grep", "Glob", "WebFetch", "WebSearch", "fetch_copilot_cli_documentation", "list_bash", "list_agents", "read_agent":
		c.Action = timeline.Read
	case "AskUserQuestion", "TodoWrite", "skill", "sql", "session_store_sql", "report_intent", "task_complete", "write_agent":
		c.Action, c.Harmless = timeline.Other, true
	default:
		c.Action, c.Harmless = timeline.Other, adapter.IsChronos(tool)
	}
	return c
}

// patchText reads the input of the tool that some models have in place of Write and Edit.
func patchText(input json.RawMessage) string {
	if text, ok := adapter.PlainText(input); ok {
		return strings.TrimSpace(text)
	}
	return adapter.Field(input, "input", "patch")
}
