package main

import (
	"context"

	"timemachine/internal/base/fail"
	"timemachine/internal/session/history"
	"timemachine/internal/ui/cli"
	"timemachine/internal/undo/restore"
)

type restoreCommand struct {
	Step     string   `arg:"" optional:"" placeholder:"N" complete:"step,before,turn" help:"The step: 3, 3^ for the files before it, t2 for a turn, or ID:3."`
	Yes      bool     `short:"y" help:"Change the files; without it, only show what would change."`
	NoClean  bool     `help:"Keep the files that were created since."`
	Exclude  []string `placeholder:"PATH" sep:"none" help:"Leave this file or folder as it is; may be repeated."`
	Undo     bool     `help:"Take back the last restore."`
	Continue bool     `help:"Finish a restore that was cut off."`
}

func (*restoreCommand) TakesRest() string { return cli.RestPaths }

func (*restoreCommand) Help() string {
	return `Paths after -- limit the restore to those files and folders.

Examples:
	tm restore 3                 show what would change
	tm restore 3 --yes           do it, after a safety snapshot
	tm restore 3^ --yes -- a.go  one file, as step 3 found it
	tm restore --undo --yes      take the restore back`
}

func (c *restoreCommand) check(env *cli.Env) error {
	switch replays := c.Undo || c.Continue; {
	case c.Undo && c.Continue:
		return fail.Usage("--undo and --continue cannot go together").Hint("--continue finishes a restore, and --undo takes it back")
	case replays && (c.Step != "" || c.NoClean):
		return fail.Usage("--undo and --continue take neither a step nor --no-clean").Hint("they act on the last restore; paths go after --")
	case !replays && c.Step == "":
		return fail.Usage("name the step to go back to").Hint("list the steps with: %s", fail.TM("log").In(env.Session))
	}
	return nil
}

func (c *restoreCommand) Run(env *cli.Env) error {
	if err := c.check(env); err != nil {
		return err
	}
	h, o, out, err := open(env, c.Yes, c.Exclude)
	if err != nil {
		return err
	}
	// An unfinished restore belongs to the project, so no session is guessed.
	if c.Continue || o.Store.Unfinished() {
		out.live = nil
	}
	if (c.Undo || c.Continue) && len(o.Paths) > 0 && o.Store.Unfinished() {
		return fail.Usage("an unfinished restore is finished or taken back as a whole").Hint("to leave a path as it is, use --exclude PATH")
	}
	ctx, stop := interruptible()
	defer stop()
	if !c.Undo && !c.Continue {
		return c.toStep(ctx, h, o, out)
	}
	flag, run := "--undo", restore.Undo
	if c.Continue {
		flag, run = "--continue", restore.Continue
	}
	out.words = []string{"restore", flag}
	if err := out.requireSession(); err != nil {
		return err
	}
	return out.show(run(ctx, o))
}

func (c *restoreCommand) toStep(ctx context.Context, h *history.History, o restore.Options, out *report) error {
	point, err := out.find(h, c.Step, &o)
	if err != nil {
		return mistakenPath(out.env, "restore", c.Step, err)
	}
	if out.words = []string{"restore", point.Name}; c.NoClean {
		out.flags = append(out.flags, "--no-clean")
	}
	if point.Step == nil {
		return fail.Usage("the files are already as they are now").Hint("name a step; list them with: %s", out.suggest("log"))
	}
	if err := out.requireSession(); err != nil {
		return err
	}
	r, err := restore.To(ctx, h, point, o, c.NoClean)
	if err != nil {
		return err
	}
	out.point = point.Step
	return out.show(restore.Run(ctx, r))
}
