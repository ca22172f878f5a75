package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/program"
	"timemachine/internal/base/shell"
	"timemachine/internal/base/words"
	"timemachine/internal/setup/claude"
	"timemachine/internal/setup/install"
	"timemachine/internal/setup/manual"
	"timemachine/internal/ui/cli"
)

type installCommand struct {
	Agent           agentNames `placeholder:"NAME" help:"Set up this agent: claude, codex, gemini, opencode, copilot, cursor or nodecode. May be repeated."`
	Prefix          *string    `placeholder:"DIR" help:"Copy the programs to DIR/bin, and install there."`
	KeepIgnored     bool       `help:"Keep local copies of ignored files up to 10MiB, such as .env, for undo."`
	KeepIgnoredUpTo *string    `placeholder:"SIZE" help:"The same with another size; 0 turns it off."`
}

func (*installCommand) Help() string {
	return `From an unpacked archive, it copies the programs to ~/.local/bin; elsewhere they
stay where they are. For programs in PREFIX/bin, the plugin, the man pages and
the completions go to PREFIX/share, or for a package to ~/.local/share. Run it
again to upgrade. Without --agent, it sets up Claude Code and offers the other
agents that it finds.

Examples:
	tm install                      register the plugin, or repair it
	tm install --agent codex        record Codex
	tm install --keep-ignored       also protect files such as .env
	tm install --prefix /opt/tm     install in /opt/tm/bin and /opt/tm/share`
}

// installation is what install did, as --json prints it.
type installation struct {
	Bin         string `json:"bin"`
	Marketplace string `json:"marketplace"`
	Registered  bool   `json:"registered"`
	OnPath      bool   `json:"on_path"`

	Agents []agentChange `json:"agents,omitempty"`
	Found  []string      `json:"agents_found,omitempty"` // and not set up
}

func (c *installCommand) Run(env *cli.Env) error {
	from, where, err := destination(c.Prefix)
	if err != nil {
		return err
	}
	if err := c.Agent.check(); err != nil {
		return err
	}
	if err := c.chooseKeepIgnored(env); err != nil {
		return err
	}
	places, others, err := c.Agent.choose(env, where, from != where.Bin)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(where.Prefix(), 0o755); err != nil {
		return unwritable(where, err)
	}
	defer where.Lock()()
	if err := layOut(from, where); err != nil {
		return err
	}
	manualErr := writeManual(env, where)
	agents, agentErr := connect(where, places)

	// Without Claude Code the shell tools still work, so that is no failure.
	again := shell.Join([]string{filepath.Join(where.Bin, "tm"), "install"})
	withClaude := c.Agent.cover(claudeName)
	if withClaude {
		err = claude.Marketplace{Installation: where}.Register(context.Background())
	}
	if err != nil && !errors.Is(err, claude.ErrNotOnPath) {
		agentErr = errors.Join(fail.New("the plugin is not registered: %w", err).
			Hint("it needs Claude Code %s or later; once that is fixed, run: %s", claude.MinVersion, again), agentErr)
	}
	if agentErr != nil && len(agents) == 0 && (err != nil || !withClaude) {
		return agentErr
	}
	noClaude := errors.Is(err, claude.ErrNotOnPath)
	found, ours := where.OnPath()
	done := installation{Bin: where.Bin, Marketplace: where.Dir, Registered: withClaude && err == nil, OnPath: ours, Agents: agents, Found: others}

	if env.JSON {
		if err := env.PrintJSON(done); err != nil {
			return err
		}
	} else {
		done.print(env, install.Unpacked(from) && from != where.Bin)
	}
	if manualErr != nil {
		env.Warnf("the man pages and completions are not installed: %v", manualErr)
	}
	warnOfNotices(env, agents)
	if noClaude && len(agents) == 0 {
		env.Warnf("%v, so the plugin is not registered and no agent is recorded yet", claude.ErrNotOnPath)
		env.Warnf("hint: install Claude Code, then run: %s", again)
		env.Warnf("hint: for another agent, or a Claude Code that is not on PATH, add --agent NAME")
	}
	if !ours {
		warnOffPath(env, where, found)
	}
	return agentErr
}

// destination returns the folder of this program, and the installation that a
// command run from there is about.
func destination(prefix *string) (from string, where install.Installation, err error) {
	if from, err = program.Folder(); err != nil {
		return "", where, err
	}
	switch {
	case prefix != nil:
		where, err = install.Under(*prefix)
	case install.Unpacked(from):
		where, err = install.Under(install.DefaultPrefix)
	default:
		where = install.Beside(from)
		from = where.Bin // which may be another name for the folder
	}
	return from, where, err
}

func layOut(from string, where install.Installation) (err error) {
	if from != where.Bin {
		err = where.CopyPrograms(from)
	}
	if err == nil {
		err = claude.Marketplace{Installation: where}.Write()
	}
	if _, ok := errors.AsType[*fs.PathError](err); ok {
		return unwritable(where, err)
	}
	return err
}

func unwritable(where install.Installation, err error) error {
	return fail.New("cannot install in %s: %w", where.Prefix(), err).
		Hint("put that right and run this again, or choose another folder with --prefix DIR (for make, PREFIX=DIR)")
}

func writeManual(env *cli.Env, where install.Installation) error {
	files, err := manual.Files(where.Bin)
	if err != nil {
		return err
	}
	taken, err := where.WriteManual(files)
	for _, file := range taken {
		env.Warnf("%s is not Time Machine's, so it is left as it is", file)
	}
	return err
}

func (i installation) print(env *cli.Env, fromArchive bool) {
	env.Printf("Programs: %s\nPlugin:   %s\n", words.Escape(i.Bin), words.Escape(i.Marketplace))
	if fromArchive {
		env.Printf("The unpacked folder is no longer needed.\n")
	}
	// bash and fish find their completions by themselves.
	if filepath.Base(os.Getenv("SHELL")) == "zsh" {
		functions := filepath.Join(filepath.Dir(i.Marketplace), "zsh", "site-functions")
		env.Printf("For completions, add this to ~/.zshrc before compinit: fpath+=(%s)\n", words.Escape(shell.Join([]string{functions})))
	}
	if i.Registered {
		env.Printf("%s Start a new Claude Code session, let it work, then type /tm.\n", env.Paint.Green("Time Machine is installed."))
	}
	for _, agent := range i.Agents {
		agent.printConnected(env)
	}
	if len(i.Found) > 0 {
		offer(env, filepath.Join(i.Bin, "tm"), i.Found)
	}
}

func warnOffPath(env *cli.Env, where install.Installation, otherTM string) {
	if otherTM == "" {
		env.Warnf("%s is not on PATH; /tm works without it, but tm in a shell does not", where.Bin)
	} else {
		env.Warnf("tm in a shell starts %s, not the one installed here; /tm is not affected", otherTM)
	}
	env.Warnf("hint: %s", where.PathAdvice(os.Getenv("SHELL")))
}
