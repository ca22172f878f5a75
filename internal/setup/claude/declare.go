package claude

import (
	"os"
	"path/filepath"

	"timemachine/internal/setup/hookup"
	"timemachine/internal/setup/install"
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

// declared returns the plugins that a Declaration names. Claude Code runs them from its first session, but lists them only later.
func (s checkup) declared() (plugins []listed) {
	m := Marketplace{install.Beside(s.Bin)}
	if p, err := m.Declaration(); err != nil || !p.Connected() {
		return nil
	}
	switches := s.switches()
	for _, p := range []listed{{ID: residentID, ReadFromFolder: "plugin/resident"}, {ID: PluginID, ReadFromFolder: "plugin"}} {
		if on, named := switches[p.ID]; named {
			plugins = append(plugins, listed{ID: p.ID, Enabled: on != false, ReadFromFolder: filepath.Join(m.Dir, p.ReadFromFolder)})
		}
	}
	return plugins
}
