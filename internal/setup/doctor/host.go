package doctor

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os/exec"
	"slices"
	"strings"

	"timemachine/internal/setup/install"
)

// listed is an entry of claude plugin list --json.
type listed struct {
	ID, Scope      string
	Enabled        bool
	InstallPath    string
	ReadFromFolder string
	Errors         []string
}

func (p listed) ours() bool { return strings.HasPrefix(p.ID, install.Name+"@") }

// folder is where the plugin runs from: a marketplace on disk is read in place.
func (p listed) folder() string { return cmp.Or(p.ReadFromFolder, p.InstallPath) }

// command is the line that enables, disables or uninstalls the plugin.
func (p listed) command(verb string) string {
	words := []string{"claude", "plugin", verb, p.ID}
	if verb == "uninstall" && (p.Scope == "project" || p.Scope == "local") {
		words = append(words, "--scope", p.Scope)
	}
	return line(words...)
}

// host is what Claude Code says of itself.
type host struct {
	check Check
	// plugins has each installed one once, unless unlisted says why they are unknown.
	plugins  []listed
	unlisted string
}

func (h host) enabled(ours bool) []listed {
	return slices.DeleteFunc(slices.Clone(h.plugins), func(p listed) bool { return !p.Enabled || p.ours() != ours })
}

func (s Setup) askHost(ctx context.Context) host {
	h := host{check: Check{Name: "claude"}}
	said, err := s.ask(ctx, "claude", "--version")
	number := release(said)
	switch {
	case errors.Is(err, exec.ErrNotFound) && s.Loaded != "":
		h.check.add(Unchecked, "claude_version", "Claude Code is running, but its version is unknown: "+install.ErrNoClaude.Error())
		h.unlisted = install.ErrNoClaude.Error()
	case errors.Is(err, exec.ErrNotFound):
		h.check.add(Problem, "no_claude", install.ErrNoClaude.Error(), "install Claude Code, then run: "+s.reinstall())
		h.unlisted = install.ErrNoClaude.Error()
	case err != nil:
		h.check.add(Problem, "bad_claude", "claude --version failed: "+err.Error(), "install Claude Code again")
		h.unlisted = "claude does not run"
	case number == "":
		h.check.add(Unchecked, "claude_version", "claude --version gave no version: "+brief(said))
	case older(number, install.MinClaude):
		h.check.add(Problem, "old_claude", "the plugin needs Claude Code "+install.MinClaude+" or later", "run: claude update")
	}
	if number != "" {
		h.check.Summary = "Claude Code " + number
	}
	if h.unlisted == "" {
		if h.plugins, err = s.listPlugins(ctx); err != nil {
			h.unlisted = "claude plugin list --json failed: " + err.Error()
		}
	}
	return h
}

func (s Setup) listPlugins(ctx context.Context) ([]listed, error) {
	said, err := s.ask(ctx, "claude", "plugin", "list", "--json")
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
