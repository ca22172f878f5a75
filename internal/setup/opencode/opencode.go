// Package opencode describes OpenCode's set-up. That is one plugin, which adds the
// commands and the MCP server as it loads, so no config of the user's is edited.
package opencode

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"timemachine/internal/agent/opencode"
	"timemachine/internal/setup/hookup"
)

//go:embed time-machine.ts
var plugin string

// Agent is OpenCode.
var Agent = &hookup.Agent{
	Name: "opencode", Title: "OpenCode", Commands: []string{"opencode"},
	Folder: func(home string) string {
		return filepath.Join(hookup.FolderFrom("XDG_CONFIG_HOME", filepath.Join(home, ".config")), "opencode")
	},
	Plan: func(p hookup.Place) hookup.Plan {
		content := strings.Replace(plugin, "const BIN = ''", "const BIN = "+quote(p.Bin), 1)
		return hookup.Plan{Files: []hookup.File{{Name: "plugins/time-machine.ts", Content: content}}}
	},
	Notices: notices,
	Sample:  sample,
	Next:    "Start OpenCode again, let it work, then type /tm.",
}

func notices(hookup.Place) []hookup.Notice {
	if _, err := exec.LookPath(opencode.Reader); err == nil {
		return nil
	}
	return []hookup.Notice{{
		Code:    "prompts_unreadable",
		Message: "turns will be listed without their prompts, since " + opencode.Reader + " is not on PATH",
		Hint:    "install " + opencode.Reader + ", which reads them from OpenCode's database",
	}}
}

func sample(project, file string) (before, after []string) {
	const form = `{"hook":%q,"directory":%s,"input":{"sessionID":"ses_doctor","callID":"call_1","tool":"write","args":%[3]s},"output":{"args":%[3]s,"output":""}}`
	args := `{"filePath":` + quote(file) + `}`
	return []string{fmt.Sprintf(form, "tool.execute.before", quote(project), args)},
		[]string{fmt.Sprintf(form, "tool.execute.after", quote(project), args)}
}

// quote spells text as a string of JSON, and so of TypeScript.
func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always can be
	return string(quoted)
}
