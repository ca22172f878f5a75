// Package codex describes the set-up of OpenAI's Codex CLI: its hooks and the MCP server.
package codex

import (
	"encoding/json"
	"path/filepath"

	"timemachine/internal/setup/hookup"
)

const (
	hooksFile  = "hooks.json"
	configFile = "config.toml"
)

// hooks lists the events, with Codex's other spelling of each and a timeout in seconds. Codex
// warns of one over 3 for the last two. A change here makes every user review that hook again.
var hooks = []struct {
	event, key string
	timeout    int
}{
	{"SessionStart", "session_start", 600},
	{"UserPromptSubmit", "user_prompt_submit", 600},
	{"PreToolUse", "pre_tool_use", 600},
	{"PostToolUse", "post_tool_use", 600},
	{"SubagentStop", "subagent_stop", 600},
	{"Stop", "stop", 600},
	{"Interrupt", "interrupt", 3},
	{"SessionEnd", "session_end", 3},
}

// Agent is Codex.
var Agent = &hookup.Agent{
	Name: "codex", Title: "Codex", Commands: []string{"codex"},
	Folder:  func(home string) string { return hookup.FolderFrom("CODEX_HOME", filepath.Join(home, ".codex")) },
	Plan:    plan,
	Notices: notices,
	Sample:  sample,
	Next:    "Start a new session, let it work, then type tm log as a prompt.",
}

func plan(p hookup.Place) (plan hookup.Plan) {
	for _, hook := range hooks {
		plan.Entries = append(plan.Entries, hookup.Hooks(hooksFile, p.Group(hook.timeout), hook.event)...)
	}
	server := map[string]any{"command": p.Program("tm-mcp")}
	plan.Entries = append(plan.Entries, hookup.Entry{File: configFile, Keys: []string{"mcp_servers", hookup.Server}, Value: server})
	return plan
}

func sample(project, file string) (before, after []string) {
	call := func(event string) []string {
		payload, _ := json.Marshal(map[string]any{ // strings always encode
			"hook_event_name": event, "session_id": "doctor", "turn_id": "1", "cwd": project, "tool_name": "apply_patch", "tool_use_id": "1",
			"tool_input":    map[string]string{"command": "*** Begin Patch\n*** Add File: " + file + "\n+\n*** End Patch\n"},
			"tool_response": "Exit code: 0\nOutput:\n",
		})
		return []string{string(payload)}
	}
	return call("PreToolUse"), call("PostToolUse")
}
