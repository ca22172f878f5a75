// Package gemini describes the set-up of Gemini CLI.
package gemini

import (
	"path/filepath"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/setup/hookup"
)

const (
	settings = "settings.json"
	// hookName is on the screen while a hook runs, in place of its whole line.
	hookName = "time-machine"
	// timeoutMS leaves it to the recorder to give up.
	timeoutMS = 600_000
)

// Agent is Gemini CLI.
var Agent = &hookup.Agent{
	Name: "gemini", Title: "Gemini CLI", Commands: []string{"gemini"},
	Folder:  func(home string) string { return filepath.Join(hookup.FolderFrom("GEMINI_CLI_HOME", home), ".gemini") },
	Plan:    plan,
	Notices: notices,
	Sample:  sample,
	Next:    "Start a new session, let it work, then type /tm.",
}

// command hands what was typed to the prompt's hook, which answers it.
const command = `description = "Time Machine: see what the agent did, and go back"
prompt = "/tm {{args}}"
`

func plan(p hookup.Place) hookup.Plan {
	hook := map[string]any{"name": hookName, "type": "command", "command": p.HookLine(), "timeout": timeoutMS}
	hooks := hookup.Hooks(settings, map[string]any{"hooks": []any{hook}}, "SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent", "SessionEnd")
	server := hookup.Entry{File: settings, Keys: []string{"mcpServers", hookup.Server}, Value: map[string]any{"command": p.Program("tm-mcp")}}
	return hookup.Plan{Files: []hookup.File{{Name: "commands/tm.toml", Content: command}}, Entries: append(hooks, server)}
}

func sample(project, file string) (before, after []string) {
	payload := func(name string) string {
		return string(adapter.Encode(map[string]any{
			"hook_event_name": name, "session_id": "doctor", "cwd": project, "tool_name": "write_file",
			"tool_input": map[string]string{"file_path": file}, "tool_response": map[string]string{"llmContent": "Written."},
		}))
	}
	return []string{payload("BeforeTool")}, []string{payload("AfterTool")}
}
