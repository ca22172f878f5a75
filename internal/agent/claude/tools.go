package claude

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

const (
	skillTool   = "Skill"
	monitorTool = "Monitor"
	mcpPrefix   = "mcp__"
	// chronosPrefix begins the name of each tool that our plugin declares.
	chronosPrefix = mcpPrefix + "plugin_time-machine_chronos__"
)

// Describe says what a call of a tool does. A tool that is not known here can do anything.
func (Adapter) Describe(tool string, input json.RawMessage) event.Call {
	c := event.Call{Tool: tool, Input: input}
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(input, &fields) // an input of another shape names nothing
	text := func(name string) (s string) { _ = json.Unmarshal(fields[name], &s); return s }
	switch c.Command = text("command"); tool {
	case "Bash":
		c.Action = timeline.Shell
	case "Edit", "MultiEdit", "Write", "NotebookEdit":
		c.Action = timeline.Edit
	case "Agent", "Task":
		// Making its worktree runs hooks, and loading its skills runs their commands.
		c.Action, c.StartsPrograms = timeline.Spawn, true
	case "LSP":
		c.Action, c.StartsPrograms = timeline.Read, true
	case skillTool:
		c.Action, c.Expands = timeline.Other, true
	case monitorTool:
		// Without a command, it listens to a socket.
		c.Action, c.Harmless = timeline.Other, c.Command == ""
	case "Read", "Grep", "Glob", "LS", "NotebookRead", "WebFetch", "WebSearch", "ToolSearch",
		"ListMcpResourcesTool", "ReadMcpResourceTool", "TodoRead", "TaskGet", "TaskList", "CronList":
		c.Action = timeline.Read
	case "SendMessage", "AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "TodoWrite",
		"TaskCreate", "TaskUpdate", "TaskOutput", "BashOutput":
		c.Action, c.Harmless = timeline.Other, true
	default:
		// Chronos records its own checkpoints and rollbacks, as steps of those kinds.
		c.Action, c.Harmless = timeline.Other, strings.HasPrefix(tool, chronosPrefix)
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if strings.HasSuffix(strings.ToLower(name), "path") && text(name) != "" {
			c.Paths = append(c.Paths, text(name))
		}
	}
	for _, name := range [...]string{"command", "file_path", "notebook_path", "pattern", "url", "query", "description", "skill", "path", "name"} {
		if c.Subject == "" {
			c.Subject = text(name)
		}
	}
	if c.Subject == "" && len(c.Paths) > 0 {
		c.Subject = c.Paths[0]
	}
	return c
}

// typedSkill returns the call that a slash command amounts to. Its arguments are
// left out, since they are part of a prompt.
func typedSkill(prompt string) []event.Call {
	name := strings.TrimPrefix(strings.Fields(prompt)[0], "/")
	if name == FallbackCommand || strings.Contains(name, "/") {
		return nil
	}
	return []event.Call{Adapter{}.Describe(skillTool, timeline.EncodeInput(map[string]string{"skill": name}))}
}

// pathField names the field by which one of the host's own tools takes its file or folder.
func pathField(tool string) string {
	switch tool {
	case "Edit", "MultiEdit", "Write", "Read":
		return "file_path"
	case "NotebookEdit":
		return "notebook_path"
	case "Grep", "Glob":
		return "path"
	}
	return ""
}

// Timed reports whether the result of a tool that only reads can hold timings. A file's text never does.
func (Adapter) Timed(tool string) bool { return strings.HasPrefix(tool, "Web") }
