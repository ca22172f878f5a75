package gemini

import (
	"encoding/json"
	"strings"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

// Describe says what a call of a tool does. A tool that is not known here can do anything.
func (Adapter) Describe(tool string, input json.RawMessage) event.Call {
	c := event.Call{Tool: tool, Input: input}
	c.Subject = adapter.Field(input, "command", "file_path", "pattern", "query", "agent_name", "dir_path", "path", "name")
	if path := adapter.Field(input, "file_path", "dir_path", "path"); path != "" {
		c.Paths = []string{path}
	}
	switch tool {
	case "run_shell_command":
		c.Action, c.Command, c.Shell, c.Paths = timeline.Shell, adapter.Field(input, "command"), "bash", nil
	case "write_file", "replace":
		c.Action = timeline.Edit
	case "invoke_agent":
		c.Action = timeline.Spawn
	case "read_file", "read_many_files", "list_directory", "glob", "grep_search", "web_fetch", "google_web_search",
		"get_internal_docs", "list_mcp_resources", "read_mcp_resource", "list_background_processes", "read_background_output":
		c.Action = timeline.Read
	case "activate_skill", "ask_user", "complete_task", "enter_plan_mode", "exit_plan_mode", "update_topic", "write_todos":
		c.Action, c.Harmless = timeline.Other, true
	default:
		c.Action, c.Harmless = timeline.Other, adapter.IsChronos(tool) || strings.HasPrefix(tool, "tracker_")
	}
	return c
}
