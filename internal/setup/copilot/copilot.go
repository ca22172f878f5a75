// Package copilot describes the set-up of Copilot CLI.
package copilot

import (
	"bytes"
	"encoding/json"
	"path/filepath"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/agent/copilot"
	"timemachine/internal/setup/hookup"
)

// timeoutSeconds leaves it to the recorder to give up.
const timeoutSeconds = 600

// Agent is Copilot CLI.
var Agent = &hookup.Agent{
	Name: "copilot", Title: "Copilot CLI", Commands: []string{"copilot"},
	Folder:  copilot.Folder,
	Plan:    plan,
	Notices: notices,
	Sample:  sample,
	Next:    "Start a new session, let it work, then type /tm.",
}

// skill makes /tm a command. The prompt's hook answers it, so the model reads this only if that hook did not run.
const skill = `---
name: tm
description: "Time Machine: see what the agent did, and go back"
disable-model-invocation: true
---
Time Machine's hook did not answer this command. Run nothing. Tell the user to run "tm doctor" in a terminal.
`

func plan(p hookup.Place) hookup.Plan {
	hooks := map[string]any{}
	// The spelling of an event picks the form of its payload.
	for _, event := range []string{"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "Stop", "SessionEnd"} {
		hooks[event] = []any{p.Group(timeoutSeconds)}
	}
	var file bytes.Buffer
	encoder := json.NewEncoder(&file)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(map[string]any{"version": 1, "hooks": hooks}) // strings and numbers always encode
	server := map[string]any{"type": "local", "command": p.Program("tm-mcp"), "args": []string{}, "tools": []string{"*"}}
	return hookup.Plan{
		Files:   []hookup.File{{Name: "hooks/time-machine.json", Content: file.String()}, {Name: "skills/tm/SKILL.md", Content: skill}},
		Entries: []hookup.Entry{{File: "mcp-config.json", Keys: []string{"mcpServers", hookup.Server}, Value: server}},
	}
}

func notices(p hookup.Place) []hookup.Notice {
	files := []string{p.Path("settings.json"), p.Path("config.json")}
	if p.Project != "" { // in a folder that the user trusts, these switch off the user's hooks too
		for _, name := range []string{".github/copilot/settings.json", ".github/copilot/settings.local.json", ".claude/settings.json"} {
			files = append(files, filepath.Join(p.Project, name))
		}
	}
	for _, file := range files {
		var config struct {
			Off bool `json:"disableAllHooks"`
		}
		if hookup.Read(file, &config) == nil && config.Off {
			return []hookup.Notice{{
				Code: "hooks_off", Stops: true, Files: []string{file},
				Message: "Copilot CLI has all hooks switched off", Hint: "take disableAllHooks out of " + file,
			}}
		}
	}
	return nil
}

func sample(project, file string) (before, after []string) {
	payload := func(name string) string {
		return string(adapter.Encode(map[string]any{
			"hook_event_name": name, "session_id": "doctor", "cwd": project, "tool_name": "Write",
			"tool_input": map[string]string{"path": file}, "tool_result": map[string]string{"result_type": "success"},
		}))
	}
	return []string{payload("PreToolUse")}, []string{payload("PostToolUse")}
}
