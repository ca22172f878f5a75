package claude

import (
	"os"
	"path/filepath"

	"timemachine/internal/setup/hookup"
)

// Declaration is the way in where Register has no command to run, as with only an editor's
// extension. Claude Code installs the plugins that the user's settings name when it next starts.
func (m Marketplace) Declaration() (hookup.Place, error) {
	const file = "settings.json"
	source := map[string]any{"source": map[string]string{"source": "directory", "path": m.Dir}}
	agent := &hookup.Agent{
		Name: "claude", Title: "Claude Code",
		Folder: func(home string) string {
			return hookup.FolderFrom("CLAUDE_CONFIG_DIR", filepath.Join(home, ".claude"))
		},
		Plan: func(hookup.Place) hookup.Plan {
			return hookup.Plan{Entries: []hookup.Entry{
				{File: file, Keys: []string{"extraKnownMarketplaces", Name}, Value: source},
				{File: file, Keys: []string{"enabledPlugins", residentID}, Value: true}, // it must load first
				{File: file, Keys: []string{"enabledPlugins", PluginID}, Value: true},
			}}
		},
		Next: "Start a new session, let it work, then type /tm.",
	}
	return agent.At(os.Getenv("HOME"), m.Bin)
}
