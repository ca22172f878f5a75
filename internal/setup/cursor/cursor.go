// Package cursor describes the set-up of Cursor.
package cursor

import (
	"path/filepath"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/setup/hookup"
)

const (
	hooksFile = "hooks.json"
	// A prompt's hook also answers /tm, and a proof can take minutes.
	callSeconds, promptSeconds = 60, 600
)

// Agent is Cursor, both the editor and its command line.
var Agent = &hookup.Agent{
	Name: "cursor", Title: "Cursor", Commands: []string{"cursor", "cursor-agent"},
	Folder: func(home string) string { return filepath.Join(home, ".cursor") },
	Plan:   plan, Sample: sample,
	Next: "Start a new chat, let it work, then send /tm as a message.",
}

func plan(p hookup.Place) hookup.Plan {
	entries := []hookup.Entry{
		{File: hooksFile, Keys: []string{"version"}, Value: 1, Kind: hookup.Default},
		{File: "mcp.json", Keys: []string{"mcpServers", hookup.Server}, Value: map[string]any{
			// Cursor may start a user's server in the home folder, or leave the placeholder as it is.
			"command": "/bin/sh", "args": []string{"-c", `cd "$1" 2>/dev/null; exec "$0"`, p.Program("tm-mcp"), "${workspaceFolder}"},
		}},
	}
	hook := func(line string, seconds int, events ...string) {
		entries = append(entries, hookup.Hooks(hooksFile, map[string]any{"command": line, "timeout": seconds}, events...)...)
	}
	hook(p.HookLine(), callSeconds, "sessionStart", "postToolUse", "postToolUseFailure", "stop", "sessionEnd")
	hook(p.HookLine(), promptSeconds, "beforeSubmitPrompt")
	// These two decide on permission, and block the call unless they answer in JSON.
	// An empty object leaves the decision to the user, whatever becomes of our programs: Cursor's
	// schema lets "permission" be absent. Silence is reported to block, and "allow" could grant.
	hook("{ "+p.HookLine()+"; } >/dev/null; echo '{}'", callSeconds, "preToolUse", "subagentStart")
	return hookup.Plan{Entries: entries}
}

func sample(project, file string) (before, after []string) {
	payload := func(name string) []string {
		return []string{string(adapter.Encode(map[string]any{
			"hook_event_name": name, "conversation_id": "doctor", "generation_id": "1", "workspace_roots": []string{project},
			"tool_name": "Write", "tool_use_id": "1", "tool_input": map[string]string{"file_path": file},
		}))}
	}
	return payload("preToolUse"), payload("postToolUse")
}
