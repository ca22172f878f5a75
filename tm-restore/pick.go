package main

import (
	"context"

	"timemachine/internal/base/fail"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/ui/cli"
	"timemachine/internal/undo/restore"
	"timemachine/internal/undo/revert"
)

type pickCommand struct {
	Step    string   `arg:"" optional:"" placeholder:"N" complete:"step,turn" help:"The step, such as 3 or ID:3, a turn, such as t2, or a range, such as 3..7 or t2..t4."`
	From    string   `placeholder:"DIR" help:"Take all that the fork in this folder did."`
	Yes     bool     `short:"y" help:"Change the files; without it, only show what would change."`
	Exclude []string `placeholder:"PATH" sep:"none" help:"Leave this file or folder as it is; may be repeated."`
}

func (*pickCommand) TakesRest() string { return cli.RestPaths }

func (*pickCommand) Help() string {
	return `The changes are merged with the present files. Paths after -- limit the pick.

Examples:
	tm pick 12                   show what would come back
	tm pick t2 --yes             make the changes of turn 2 again
	tm pick --from ../try --yes  keep what that fork did`
}

func (c *pickCommand) Run(env *cli.Env) error {
	if (c.Step == "") == (c.From == "") {
		return fail.Usage("name either a step or a fork's folder").Hint("as in: %s", env.Command("pick", "12")).Hint("or: %s", env.Command("pick", "--from", "DIR"))
	}
	if c.Step != "" {
		return (&revertCommand{c.Step, c.Yes, c.Exclude}).run(env, restore.VerbPick)
	}
	_, o, out, err := open(env, c.Yes, c.Exclude)
	if err != nil {
		return err
	}
	// No step is named, so it does not matter which of several live sessions is meant.
	out.words, out.live = []string{restore.VerbPick, "--from", c.From}, nil
	if out.fork, err = revert.OpenFork(context.Background(), o.Store, c.From, c.Yes); err != nil {
		return err
	}
	defer out.fork.Close()
	return out.revert(o, o.Session, func(_ context.Context, now *snapshot.Snapshot) (*revert.Outcome, error) {
		return revert.Request{Store: o.Store, Selection: o.Selection}.FromFork(out.fork, now)
	})
}

func (r *report) picks() bool { return r.words[0] == restore.VerbPick }

// either chooses between the words of a revert and those of a pick.
func (r *report) either(reverting, picking string) string {
	if r.picks() {
		return picking
	}
	return reverting
}
