package claude

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"timemachine/internal/base/textfile"
	"timemachine/internal/base/version"
	"timemachine/internal/engine/store"
	"timemachine/internal/setup/doctor"
	"timemachine/internal/setup/install"
)

func (s checkup) checkPlugin(ctx context.Context, h host) doctor.Check {
	c := doctor.Check{Name: "plugin"}
	enabled := h.enabled(true)
	installed := slices.IndexFunc(h.plugins, listed.ours)
	switch {
	case len(enabled) == 0 && s.loaded != "":
		c.Summary = "loaded for this session from " + s.loaded
		s.checkFiles(ctx, &c, s.loaded, "run: "+s.Reinstall())
	case h.unlisted != "" && installed < 0:
		c.Add(doctor.Unchecked, "unlisted", "cannot tell whether it is installed: "+h.unlisted)
	case installed < 0:
		c.Add(doctor.Problem, "no_plugin", "the plugin is not installed, so no agent is recorded", "run: "+s.Reinstall())
	case len(enabled) == 0:
		p := h.plugins[installed]
		c.Add(doctor.Problem, "plugin_disabled", p.ID+" is disabled here, so no agent is recorded", "run: "+p.command("enable"))
	default:
		// The one that tm install looks after is the one to keep.
		keep := max(0, slices.IndexFunc(enabled, func(p listed) bool { return p.ID == PluginID }))
		s.checkInstalled(ctx, &c, enabled[keep])
		for i, p := range enabled {
			if i != keep {
				c.Add(doctor.Problem, "plugin_twice", "it is installed a second time, as "+p.ID, "run: "+p.command("uninstall"))
			}
		}
	}
	return c
}

func (s checkup) checkInstalled(ctx context.Context, c *doctor.Check, p listed) {
	c.Summary = p.ID + " in " + p.folder()
	fix := "run: " + s.Reinstall()
	if p.ID != PluginID {
		fix = "run: " + p.command("uninstall") + " && " + s.Reinstall()
	}
	if len(p.Errors) > 0 {
		c.Add(doctor.Problem, "plugin_broken", "Claude Code cannot load it: "+doctor.Brief(strings.Join(p.Errors, "; ")), fix)
		return
	}
	s.checkFiles(ctx, c, p.folder(), fix)
}

// checkFiles follows the plugin in dir to the programs that it starts, and
// compares it with the one that these programs carry.
func (s checkup) checkFiles(ctx context.Context, c *doctor.Check, dir, fix string) {
	commands, err := hookCommands(filepath.Join(dir, "hooks", "hooks.json"))
	if err != nil {
		c.Add(doctor.Problem, "plugin_broken", "cannot read its hooks: "+err.Error(), fix)
		return
	}
	bin := s.Bin
	// A copy that tm install wrote starts its server, as its launcher does the recorder, from that installation.
	var servers struct {
		MCPServers map[string]struct{ Command string }
	}
	_ = readJSON(filepath.Join(dir, serversFile), &servers) // it is then stale
	for _, server := range servers.MCPServers {
		if filepath.IsAbs(server.Command) {
			commands = append(commands, filepath.Join(filepath.Dir(server.Command), "tm-record"))
		}
	}
	var missing []string
	slices.Sort(commands)
	for _, command := range slices.Compact(commands) {
		path := strings.ReplaceAll(command, "${CLAUDE_PLUGIN_ROOT}", dir)
		if _, err := exec.LookPath(path); err != nil {
			missing = append(missing, path)
		} else if filepath.Base(path) == "tm-record" {
			bin = filepath.Dir(path)
		}
	}
	if len(missing) > 0 {
		c.Add(doctor.Problem, "hook_missing", "its hooks start programs that are missing or not executable: "+doctor.Some(missing), fix)
		return
	}
	if store.Resolve(bin) != s.Bin {
		s.CheckFolder(ctx, c, bin, "the plugin starts those; to have it start these, "+fix)
	} else if theirs, err := s.VersionOf(ctx, filepath.Join(dir, "libexec", "launch"), "tm"); err != nil {
		c.Add(doctor.Problem, "hook_missing", "it cannot start tm: "+err.Error(), fix)
	} else if theirs != version.String() {
		c.Add(doctor.Problem, "mixed_versions", fmt.Sprintf("mixed versions: this is %s, but the plugin starts %s", version.String(), theirs), fix)
	}
	if stale := (Marketplace{install.Beside(bin)}).stale(dir); len(stale) > 0 {
		c.Add(doctor.Problem, "plugin_stale", "its files do not match these programs: "+doctor.Some(stale), fix)
	}
}

// hookTable is the "hooks" of a plugin or of a settings file, by event.
type hookTable map[string][]struct {
	Hooks []struct{ Command string }
}

func (t hookTable) commands() (commands []string) {
	for _, groups := range t {
		for _, group := range groups {
			for _, hook := range group.Hooks {
				commands = append(commands, hook.Command)
			}
		}
	}
	slices.Sort(commands)
	return slices.Compact(commands)
}

func hookCommands(file string) ([]string, error) {
	var config struct{ Hooks hookTable }
	err := readJSON(file, &config)
	return config.Hooks.commands(), err
}

func readJSON(file string, into any) error {
	text, err := readText(file)
	if err != nil || strings.TrimSpace(text) == "" {
		return err
	}
	if err := json.Unmarshal([]byte(text), into); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return nil
}

const maxFile = 4 << 20 // bytes of a settings file, manifest or module

// readText reads a file as Claude Code does, in UTF-8 alone.
func readText(path string) (string, error) {
	text, err := textfile.Read(path, maxFile, 0)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return strings.TrimPrefix(text, "\ufeff"), nil
}
