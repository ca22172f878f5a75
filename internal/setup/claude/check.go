package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"

	"timemachine/internal/base/shell"
	"timemachine/internal/setup/doctor"
)

// checkup is the set-up to examine, with what only Claude Code has.
type checkup struct {
	doctor.Setup
	loaded  string // the plugin's folder, when Claude Code itself runs the doctor
	managed string // the folder of an organisation's settings
}

// Examine checks Claude Code, the plugin, its hooks and /tm. inSlash says that /tm runs the doctor.
// A user who has set up other agents need not have Claude Code, or record it.
func Examine(ctx context.Context, setup doctor.Setup, inSlash, otherAgents bool) []doctor.Check {
	s := checkup{setup, "", managedFolder()}
	if inSlash {
		s.loaded = os.Getenv("CLAUDE_PLUGIN_ROOT")
	}
	h := s.askHost(ctx)
	if otherAgents && s.loaded == "" {
		if _, err := exec.LookPath("claude"); err != nil && len(h.plugins) == 0 {
			return []doctor.Check{{Name: h.check.Name, Summary: "not used: " + ErrNotOnPath.Error()}}
		} else if h.unlisted == "" && !slices.ContainsFunc(h.plugins, listed.ours) {
			c := doctor.Check{Name: h.check.Name, Summary: h.check.Summary}
			c.Add(doctor.Warning, "no_plugin", "the plugin is not installed, so Claude Code is not recorded", "run: "+s.Reinstall()+" --agent claude")
			return []doctor.Check{c}
		}
	}
	return []doctor.Check{h.check, s.checkPlugin(ctx, h), s.checkHooks(h), s.checkSlash(h)}
}

// listed is an entry of claude plugin list --json.
type listed struct {
	ID, Scope      string
	Enabled        bool
	InstallPath    string
	ReadFromFolder string
	Errors         []string
}

func (p listed) ours() bool { return strings.HasPrefix(p.ID, Name+"@") }

// folder is where the plugin runs from: a marketplace on disk is read in place.
func (p listed) folder() string { return cmp.Or(p.ReadFromFolder, p.InstallPath) }

// command is the line that enables, disables or uninstalls the plugin.
func (p listed) command(verb string) string {
	words := []string{"claude", "plugin", verb, p.ID}
	if verb == "uninstall" && (p.Scope == "project" || p.Scope == "local") {
		words = append(words, "--scope", p.Scope)
	}
	return shell.Join(words)
}

// host is what Claude Code says of itself.
type host struct {
	check doctor.Check
	// plugins has each installed one once, unless unlisted says why they are unknown.
	plugins  []listed
	unlisted string
}

func (h host) enabled(ours bool) []listed {
	return slices.DeleteFunc(slices.Clone(h.plugins), func(p listed) bool { return !p.Enabled || p.ours() != ours })
}

func (s checkup) askHost(ctx context.Context) host {
	h := host{check: doctor.Check{Name: "claude"}}
	said, err := s.Ask(ctx, "claude", "--version")
	number, declared := doctor.Release(said), s.declared()
	switch {
	case errors.Is(err, exec.ErrNotFound) && s.loaded != "":
		h.check.Add(doctor.Unchecked, "claude_version", "Claude Code is running, but its version is unknown: "+ErrNotOnPath.Error())
		h.unlisted = ErrNotOnPath.Error()
	case errors.Is(err, exec.ErrNotFound) && declared != nil:
		h.check.Add(doctor.Unchecked, "claude_version", "Claude Code's version is unknown: "+ErrNotOnPath.Error())
		h.unlisted, h.plugins = ErrNotOnPath.Error(), declared
	case errors.Is(err, exec.ErrNotFound):
		h.check.Add(doctor.Problem, "no_claude", ErrNotOnPath.Error(), "install Claude Code, then run: "+s.Reinstall())
		h.unlisted = ErrNotOnPath.Error()
	case err != nil:
		h.check.Add(doctor.Problem, "bad_claude", "claude --version failed: "+err.Error(), "install Claude Code again")
		h.unlisted = "claude does not run"
	case number == "":
		h.check.Add(doctor.Unchecked, "claude_version", "claude --version gave no version: "+doctor.Brief(said))
	case doctor.Older(number, MinVersion):
		h.check.Add(doctor.Problem, "old_claude", "the plugin needs Claude Code "+MinVersion+" or later", "run: claude update")
	}
	if number != "" {
		h.check.Summary = "Claude Code " + number
	}
	if h.unlisted == "" {
		if h.plugins, err = s.listPlugins(ctx); err != nil {
			h.unlisted = "claude plugin list --json failed: " + err.Error()
		} else if !slices.ContainsFunc(h.plugins, listed.ours) {
			h.plugins = append(h.plugins, declared...)
		}
	}
	return h
}

func (s checkup) listPlugins(ctx context.Context) ([]listed, error) {
	said, err := s.Ask(ctx, "claude", "plugin", "list", "--json")
	if err != nil {
		return nil, err
	}
	var all []listed
	if err := json.Unmarshal([]byte(said), &all); err != nil {
		return nil, err
	}
	// One that is installed in several scopes is listed for each, and loaded once.
	var plugins []listed
	for _, p := range all {
		if i := slices.IndexFunc(plugins, func(q listed) bool { return q.ID == p.ID }); i < 0 {
			plugins = append(plugins, p)
		} else if p.Enabled && !plugins[i].Enabled {
			plugins[i] = p
		}
	}
	return plugins, nil
}
