package claude

import (
	"maps"
	"slices"

	"timemachine/internal/setup/doctor"
	"timemachine/internal/setup/hookup"
	"timemachine/internal/upkeep/health"
)

// Silences reads in Claude Code's settings what keeps an installed plugin from recording. It starts no program, since tm status asks.
func Silences(setup doctor.Setup) (found []health.Silence) {
	s := checkup{Setup: setup, managed: managedFolder()}
	files, switches := slices.Concat(s.settingsFiles()), s.switches()
	var h host
	for _, id := range slices.Sorted(maps.Keys(switches)) {
		if p := (listed{ID: id, Enabled: switches[id] != false}); p.ours() {
			h.plugins = append(h.plugins, p)
		}
	}
	if len(h.plugins) == 0 {
		return nil
	}
	c := s.checkHooks(h)
	if p := h.plugins[0]; len(h.enabled(true)) == 0 {
		c.Add(doctor.Problem, "plugin_disabled", p.ID+" is disabled here", "run: "+p.command("enable"))
	}
	for _, f := range c.Findings {
		if f.Status == doctor.Problem {
			f.Message = "Claude Code is not recorded: " + f.Message
			found = append(found, health.Silence{Finding: f.Finding, Agent: "claude", Since: hookup.Written(files...)})
		}
	}
	return found
}

// switches has what the settings say of each plugin, by its id.
func (s checkup) switches() map[string]any {
	all := map[string]any{}
	for _, file := range slices.Concat(s.settingsFiles()) {
		var config hostSettings
		_ = readJSON(file, &config) // checkHooks names a file that cannot be read
		maps.Copy(all, config.EnabledPlugins)
	}
	return all
}
