package main

import (
	"io"
	"path/filepath"
	"strings"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/program"
	"timemachine/internal/engine/settings"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/timeline"
	"timemachine/internal/setup/complete"
	"timemachine/internal/ui/cli"
	"timemachine/internal/ui/verbs"
)

type completionCommand struct {
	Shell string `arg:"" complete:"bash|zsh|fish" help:"bash, zsh or fish."`

	// The scripts call back with these.
	Line     *string `hidden:""`
	Replaced string  `hidden:""`
}

func (*completionCommand) Help() string {
	return `Tab then completes verbs, flags, steps, sessions, branches, tools and paths. tm install puts the scripts under share/; if your shell does not look there, add one of these lines to its start-up file.

Examples:
	eval "$(tm completion bash)"  in ~/.bashrc
	source <(tm completion zsh)   in ~/.zshrc, after compinit
	tm completion fish | source   in ~/.config/fish/config.fish`
}

func (c *completionCommand) Run(env *cli.Env) error {
	for _, shell := range complete.Shells() {
		if !strings.EqualFold(shell.Name, filepath.Base(c.Shell)) {
			continue
		}
		switch {
		case c.Line != nil:
			for _, line := range shell.Reply(complete.Source{Grammar: askSibling, Open: openQuietly}, *c.Line, c.Replaced) {
				env.Printf("%s\n", line)
			}
		case env.JSON:
			return env.PrintJSON(map[string]string{"shell": shell.Name, "script": shell.Script})
		default:
			env.Printf("%s", shell.Script)
		}
		return nil
	}
	return fail.Usage("there is no completion for %q", c.Shell).Hint("use one of: bash, zsh, fish")
}

func askSibling(programName string) (verbs.Grammar, error) {
	bin, err := program.Folder()
	if err != nil {
		return verbs.Grammar{}, err
	}
	return verbs.Ask(bin, programName)
}

// openQuietly chooses the project and the session as the line's own verb would.
func openQuietly(dir, session string) (*store.Store, *timeline.Session) {
	env := cli.Env{Globals: cli.Globals{Dir: dir, Session: session}, Err: io.Discard}
	s := settings.Load()
	st, err := store.Open(s, env.Root(s))
	if err != nil {
		return st, nil
	}
	h, err := env.History(st)
	if err != nil {
		return st, nil
	}
	return st, h.Session
}
