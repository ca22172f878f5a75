package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"timemachine/internal/cli"
	"timemachine/internal/fail"
	"timemachine/internal/install"
	"timemachine/internal/shellline"
	"timemachine/internal/term"
)

type installCommand struct{}

func (*installCommand) Help() string {
	return "For programs in PREFIX/bin, writes the plugin to PREFIX/share/time-machine and installs it from there. Run it again after moving or updating the programs."
}

// installation is what install did, as --json prints it.
type installation struct {
	Bin         string `json:"bin"`
	Marketplace string `json:"marketplace"`
	Registered  bool   `json:"registered"`
	OnPath      bool   `json:"on_path"`
}

func (*installCommand) Run(env *cli.Env) error {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil {
		return fail.New("cannot tell where the programs are: %w", err)
	}
	market := install.Beside(filepath.Dir(self))
	if err := market.Write(); err != nil {
		return fail.New("the plugin is not installed: %w", err).
			Hint(`run "make install" in Time Machine's source folder, with PREFIX=DIR for a folder other than ~/.local`)
	}

	// Without Claude Code the shell tools still work, so that is no failure.
	again := shellline.Join([]string{filepath.Join(market.Bin, "tm"), "install"})
	err = market.Register(context.Background())
	if err != nil && !errors.Is(err, install.ErrNoClaude) {
		return fail.New("the plugin is not registered: %w", err).
			Hint("it needs Claude Code 2.1.287 or later; once that is fixed, run: %s", again)
	}
	found, ours := market.OnPath()
	done := installation{Bin: market.Bin, Marketplace: market.Dir, Registered: err == nil, OnPath: ours}

	if env.JSON {
		if err := env.PrintJSON(done); err != nil {
			return err
		}
	} else {
		done.print(env)
	}
	if !done.Registered {
		env.Warnf("%v, so the plugin is not registered and no agent is recorded yet", install.ErrNoClaude)
		env.Warnf("hint: install Claude Code, then run: %s", again)
	}
	if !ours {
		warnOffPath(env, market.Bin, found)
	}
	return nil
}

func (i installation) print(env *cli.Env) {
	env.Printf("Programs: %s\nPlugin:   %s\n", term.Escape(i.Bin), term.Escape(i.Marketplace))
	if i.Registered {
		env.Printf("%s Start a new Claude Code session, let it work, then type /tm.\n", env.Paint.Green("Time Machine is installed."))
	}
}

func warnOffPath(env *cli.Env, bin, otherTM string) {
	if otherTM == "" {
		env.Warnf("%s is not on PATH; /tm works without it, but tm in a shell does not", bin)
	} else {
		env.Warnf("tm in a shell starts %s, not the one installed here; /tm is not affected", otherTM)
	}
	env.Warnf(`hint: add this to your shell's profile: export PATH=%s:"$PATH"`, shellline.Join([]string{bin}))
}
