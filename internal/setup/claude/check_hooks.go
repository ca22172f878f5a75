package claude

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"timemachine/internal/base/disk"
	"timemachine/internal/setup/doctor"
)

// managedFolder is where Claude Code looks for an organisation's settings.
func managedFolder() string {
	if runtime.GOOS == "darwin" {
		return "/Library/Application Support/ClaudeCode"
	}
	return "/etc/claude-code"
}

// hostSettings is what a settings file of Claude Code's says about hooks and mods.
type hostSettings struct {
	DisableAllHooks       *bool
	AllowManagedHooksOnly bool
	AllowManagedModsOnly  bool
	EnabledPlugins        map[string]any
	Hooks                 hookTable
}

// claudeFolders are the user's and the project's, which hold settings, commands and skills.
func (s checkup) claudeFolders() (folders []string) {
	if s.Settings.Dir != "" {
		folders = append(folders, filepath.Dir(s.Settings.Dir))
	}
	return slices.Compact(append(folders, filepath.Join(s.Root, ".claude")))
}

// settingsFiles lists them weakest first.
func (s checkup) settingsFiles() (own, managed []string) {
	for _, folder := range s.claudeFolders() {
		own = append(own, filepath.Join(folder, "settings.json"))
	}
	own = append(own, filepath.Join(s.Root, ".claude", "settings.local.json"))
	parts := slices.DeleteFunc(disk.List(filepath.Join(s.managed, "managed-settings.d")), func(file string) bool { return filepath.Ext(file) != ".json" })
	return own, slices.Insert(parts, 0, filepath.Join(s.managed, "managed-settings.json"))
}

// checkHooks looks for whatever switches hooks or mods off, or runs ours twice.
func (s checkup) checkHooks(h host) doctor.Check {
	c := doctor.Check{Name: "hooks"}
	const askAdministrator = "ask whoever manages Claude Code for you to allow the " + Name + " plugin"
	own, managed := s.settingsFiles()
	var disabledBy, hooksBarredBy, modsBarredBy string
	vetted := false // the organisation enables our plugin itself
	for _, file := range slices.Concat(own, managed) {
		var config hostSettings
		if err := readJSON(file, &config); errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			c.Add(doctor.Warning, "host_settings", "cannot read Claude Code's settings: "+err.Error(), "correct that file; Claude Code may be ignoring it too")
			continue
		}
		if config.DisableAllHooks != nil {
			if disabledBy = ""; *config.DisableAllHooks {
				disabledBy = file
			}
		}
		records := func(command string) bool {
			return strings.Contains(command, "tm-record") || strings.Contains(command, "tm-hook")
		}
		if len(h.enabled(true)) > 0 && slices.ContainsFunc(config.Hooks.commands(), records) {
			c.Add(doctor.Warning, "hooks_twice", file+" starts the recorder, as the plugin does already", "remove those hooks from that file")
		}
		if !slices.Contains(managed, file) {
			continue
		}
		if config.AllowManagedHooksOnly {
			hooksBarredBy = file
		}
		if config.AllowManagedModsOnly {
			modsBarredBy = file
		}
		vetted = vetted || slices.ContainsFunc(h.enabled(true), func(p listed) bool { return config.EnabledPlugins[p.ID] == true })
	}

	if disabledBy != "" {
		fix := `remove "disableAllHooks" from that file`
		if slices.Contains(managed, disabledBy) {
			fix = askAdministrator
		}
		c.Add(doctor.Problem, "hooks_off", "disableAllHooks in "+disabledBy+" stops recording and /tm", fix)
	}
	if hooksBarredBy != "" && !vetted {
		c.Add(doctor.Problem, "hooks_off", "allowManagedHooksOnly in "+hooksBarredBy+" stops recording", askAdministrator)
	}
	if modsBarredBy != "" && !vetted {
		c.Add(doctor.Warning, "mods_off", "allowManagedModsOnly in "+modsBarredBy+" takes away /tm, the pane and the status line", useLongName, "or "+askAdministrator)
	}
	if slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(os.Getenv("CLAUDE_CODE_SIMPLE"))) {
		c.Add(doctor.Problem, "hooks_off", "CLAUDE_CODE_SIMPLE is set, which like --bare stops recording and /tm", "run: unset CLAUDE_CODE_SIMPLE")
	}
	resident := slices.IndexFunc(h.plugins, func(p listed) bool { return strings.HasPrefix(p.ID, residentName+"@") })
	switch {
	case len(h.enabled(true)) == 0:
	case loadsTooEarly(s.Settings): // enabling the resident plugin would not put it first
		c.Add(doctor.Warning, "hooks_slow", "each call starts processes, because "+residentID+" does not load ahead of the plugin", "run: "+s.Reinstall())
	case resident >= 0 && !h.plugins[resident].Enabled:
		p := h.plugins[resident]
		c.Add(doctor.Warning, "hooks_slow", "each call starts processes, because "+p.ID+" is disabled", "run: "+p.command("enable"))
	}
	if len(c.Findings) == 0 {
		c.Summary = "no settings file switches them off"
	}
	return c
}
