package event

import "strings"

// Bash is the tool that runs a shell line.
const Bash = "Bash"

const (
	mcpPrefix = "mcp__"
	// chronosPrefix begins the name of each tool that our plugin declares.
	chronosPrefix = mcpPrefix + "plugin_time-machine_chronos__"
	// modCallPrefix begins the id of a call that a mod made, not the model.
	modCallPrefix = "toolu_plugin_"
)

// Writes reports whether a tool can change files. One that we do not know can.
// A tool that starts a subagent cannot: the subagent's calls are steps of their own.
func Writes(tool string) bool {
	switch tool {
	case "Read", "Grep", "Glob", "LS", "NotebookRead", "LSP", "WebFetch", "WebSearch", "ToolSearch",
		"ListMcpResourcesTool", "ReadMcpResourceTool", "Agent", "Task", "Skill", "SendMessage",
		"AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "TodoWrite", "TodoRead",
		"TaskCreate", "TaskGet", "TaskList", "TaskUpdate", "TaskOutput", "BashOutput",
		"CronCreate", "CronDelete", "CronList":
		return false
	}
	// Chronos records its own checkpoints and rollbacks, as steps of those kinds.
	return !strings.HasPrefix(tool, chronosPrefix)
}

// FileField names the input field of a tool that changes one file only; "" for other tools.
func FileField(tool string) string {
	switch tool {
	case "Edit", "MultiEdit", "Write":
		return "file_path"
	case "NotebookEdit":
		return "notebook_path"
	}
	return ""
}

// ByMod reports whether a mod made the call, rather than the model.
func (c Call) ByMod() bool { return strings.HasPrefix(c.ID, modCallPrefix) }

// IsModQuestion reports whether the call is a mod's dialog, which is no part of the agent's work.
func (c Call) IsModQuestion() bool {
	return c.Tool == "AskUserQuestion" && c.ByMod()
}
