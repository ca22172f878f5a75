package main

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"timemachine/internal/agent/relay"
	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/base/shell"
	"timemachine/internal/base/words"
	"timemachine/internal/engine/settings"
	"timemachine/internal/engine/store"
	"timemachine/internal/engine/watch"
	"timemachine/internal/setup/claude"
	"timemachine/internal/setup/install"
	"timemachine/internal/ui/cli"
	"timemachine/internal/upkeep/gc"
)

type uninstallCommand struct {
	Agent  agentNames `placeholder:"NAME" help:"Only stop recording this agent; the programs stay. May be repeated."`
	Prefix *string    `placeholder:"DIR" help:"Remove the installation in DIR/bin and DIR/share."`
}

func (*uninstallCommand) Help() string {
	return `It takes Time Machine out of every agent, stops the watchers and deletes only the
files that install wrote. The history and the settings stay, and a later install
picks them up.

Examples:
	tm uninstall                    remove this installation
	tm uninstall --agent codex      leave Codex's config as it was
	tm uninstall --prefix /opt/tm   remove another`
}

const unregistered = "Took the plugin out of Claude Code. Restart any session that is open.\n"

// removal is what uninstall did, as --json prints it.
type removal struct {
	Bin             string   `json:"bin"`
	Marketplace     string   `json:"marketplace"`
	Unregistered    bool     `json:"unregistered"`
	Removed         []string `json:"removed"`
	WatchersStopped int      `json:"watchers_stopped"`
	StoreDir        string   `json:"store_dir"`

	Agents []agentChange `json:"agents,omitempty"`
}

func (c *uninstallCommand) Run(env *cli.Env) error {
	// An agent must not take away its own recorder.
	if err := env.RequirePerson(); err != nil {
		return err
	}
	if err := c.Agent.check(); err != nil {
		return err
	}
	where, err := c.target()
	if err != nil {
		return err
	}
	defer where.Lock()()
	ctx, s := context.Background(), settings.Load()
	done := removal{Bin: where.Bin, Marketplace: where.Dir, StoreDir: s.StoreDir, Removed: []string{}}
	done.Agents, err = c.Agent.disconnect(env, where)
	if !env.JSON {
		for _, a := range done.Agents {
			env.Printf("Took Time Machine out of %s, in %s. Restart any session that is open.\n", a.agent.Title, words.Escape(a.Folder))
		}
	}
	warnOfNotices(env, done.Agents)
	if err != nil {
		return err
	}

	// The plugin goes first: left without its programs, it would fail on every call.
	var other string
	plugin := claude.Marketplace{Installation: where}
	if c.Agent.cover(claudeName) {
		done.Unregistered, other, err = plugin.Unregister(ctx)
	}
	noClaude := errors.Is(err, claude.ErrNotOnPath)
	if err != nil && !noClaude {
		return fail.New("the plugin is still registered, and nothing was removed: %w", err).
			Hint("put that right and run this again; with claude off PATH, it removes only the files")
	}
	var removed []string
	var stores []*store.Store
	if err = nil; len(c.Agent) == 0 {
		if err = plugin.RemoveGenerated(); err == nil {
			removed, err = where.Remove()
		}
		if err != nil {
			return fail.New("not everything is removed: %w", err).Hint("put that right and run this again")
		}
		done.Removed = append(done.Removed, removed...)
		// With its program gone, no hook can start another.
		stores, _ = gc.Projects(s, s.StoreDir)
		done.WatchersStopped, err = where.StopWatchers(ctx, stores)
		relay.Sweep(watch.Runs)
	}

	switch {
	case env.JSON:
		err = errors.Join(err, env.PrintJSON(done))
	case len(c.Agent) == 0:
		done.print(env, where, stores)
	case done.Unregistered:
		env.Printf(unregistered)
	case len(done.Agents) == 0 && !noClaude:
		env.Printf("Nothing is set up for %s.\n", strings.Join(c.Agent, ", "))
	}
	if noClaude && (len(done.Agents) == 0 || disk.IsFolder(filepath.Join(filepath.Dir(s.Dir), "plugins"))) {
		env.Warnf("%v, so Claude Code was not told", claude.ErrNotOnPath)
		env.Warnf("hint: if it has the plugin, run: %s", claude.UnregisterCommand)
	}
	if other != "" {
		env.Warnf("Claude Code runs the plugin of another installation, which stays")
		env.Warnf("hint: remove that with: %s", uninstallLine(install.Installation{Dir: other}.Prefix()))
	}
	if len(removed) > 0 && disk.Exists(filepath.Join(where.Bin, "tm-record")) {
		env.Warnf("the programs in %s stay, since tm install did not put them there", where.Bin)
	}
	return err
}

// uninstallLine prefers the prefix's own tm, since the one on PATH may have just gone.
func uninstallLine(prefix string) string {
	if tm := filepath.Join(prefix, "bin", "tm"); disk.Exists(tm) {
		return shell.Join([]string{tm, "uninstall"})
	}
	return shell.Join([]string{"tm", "uninstall", "--prefix", prefix})
}

// target is the installation that this program is part of. One that is part of
// none, as in a clone's bin folder, means the usual one.
func (c *uninstallCommand) target() (install.Installation, error) {
	_, where, err := destination(c.Prefix)
	if err == nil && c.Prefix == nil && !where.Installed() {
		if usual, err := install.Under(install.DefaultPrefix); err == nil && usual.Installed() {
			return usual, nil
		}
	}
	return where, err
}

func (r removal) print(env *cli.Env, where install.Installation, stores []*store.Store) {
	if len(r.Removed) > 0 {
		env.Printf("Removed %s from %s.\n", words.Count(len(r.Removed), "file"), words.Escape(where.Prefix()))
	} else {
		env.Printf("Nothing is installed for %s.\n", words.Escape(r.Bin))
	}
	if r.WatchersStopped > 0 {
		env.Printf("Stopped %s.\n", words.Count(r.WatchersStopped, "watcher"))
	}
	if r.Unregistered {
		env.Printf(unregistered)
	}
	if r.StoreDir == "" { // without HOME, nothing says where it is
		return
	}
	if len(stores) == 0 {
		env.Printf("There is no history in %s.\n", words.Escape(r.StoreDir))
		return
	}
	env.Printf("The history of %s is kept in %s.\n", words.Count(len(stores), "project"), words.Escape(r.StoreDir))
	// Each by name, since storeDir may be a folder that holds other things.
	env.Printf("To delete the history, run:\n")
	for _, st := range stores {
		env.Printf("  %s\n", words.Escape(shell.Join([]string{"rm", "-rf", st.Dir})))
	}
}
