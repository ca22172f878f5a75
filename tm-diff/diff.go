package main

import (
	"context"
	"strings"

	"timemachine/internal/base/fail"
	"timemachine/internal/engine/patch"
	"timemachine/internal/session/history"
	"timemachine/internal/ui/cli"
	"timemachine/internal/ui/diffview"
)

type diffCommand struct {
	A    string `arg:"" name:"step" placeholder:"A" complete:"step,before,turn,now" help:"The step to start from: 3, 3^ (before it), t2 (a turn), ID:3 or now."`
	B    string `arg:"" name:"other" optional:"" default:"now" placeholder:"B" complete:"step,before,turn,now" help:"The step to end at; the files on disk if left out."`
	Stat bool   `help:"Count the changed lines of each file instead."`
}

func (*diffCommand) TakesRest() string { return cli.RestPaths }

func (*diffCommand) Help() string {
	return `Paths after -- narrow the diff. In a pipe it is a patch that git apply accepts.

Examples:
	tm diff 3^ 3      what step 3 changed
	tm diff 0 --stat  everything since the session began
	tm diff 3 -- src  what changed in src since step 3`
}

func (c *diffCommand) Run(env *cli.Env) error {
	h, err := env.Open()
	if err != nil {
		return err
	}
	h.ReachFor(c.A, c.B)
	paths, err := env.Paths(h.Store, env.Rest)
	if err != nil {
		return err
	}
	from, err := resolve(env, h, c.A)
	if err != nil {
		return err
	}
	to, err := resolve(env, h, c.B)
	if err != nil {
		return err
	}
	diff, err := newComparison(env, h.Store.DB, from, to, h.Store.Spellings(paths, nil, from.Snapshot, to.Snapshot))
	if err != nil {
		return err
	}
	return c.print(env, diff)
}

func resolve(env *cli.Env, h *history.History, arg string) (*history.State, error) {
	name, err := env.Step(arg)
	if err != nil {
		return nil, err
	}
	state, err := h.Resolve(context.Background(), name)
	if fail.Code(err) == fail.CodeUsage && !strings.HasPrefix(name, history.SessionPrefix) && !strings.HasPrefix(name, history.TimePrefix) {
		return nil, fail.Usage("%w", err).Hint("paths go after --, as in: %s", env.Command("diff", "3", "--", "src"))
	}
	return state, err
}

func (c *diffCommand) print(env *cli.Env, diff *comparison) error {
	switch {
	case env.JSON:
		r, err := diff.record(!c.Stat)
		if err != nil {
			return err
		}
		return env.PrintJSON(r)

	case len(diff.changes) == 0:
		if env.Tree {
			env.Printf("no differences\n")
		}
		return nil

	case c.Stat:
		stats, err := patch.Stats(diff.db, diff.changes)
		if err != nil {
			return err
		}
		env.Page()
		return diffview.Stat(env.Out, env.Paint, env.FitWidth(), stats)

	case env.Tree, env.Terminal, env.Color == "always": // raw bytes never reach a terminal
		env.Page()
		return diffview.Patch(env.Out, env.Paint, diff.db, diff.changes)

	default:
		return patch.Write(env.Out, diff.db, diff.changes, patch.Options{Binary: true})
	}
}
