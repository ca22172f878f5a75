package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/agent/agents"
	"timemachine/internal/base/fail"
	"timemachine/internal/base/words"
	"timemachine/internal/session/fork"
	"timemachine/internal/session/history"
	"timemachine/internal/ui/cli"
)

type forkCommand struct {
	Step      string  `arg:"" optional:"" name:"n" complete:"step,before,turn" help:"The step: 3, 3^ (before it), t2 (a turn) or ID:3."`
	Folder    *string `arg:"" optional:"" name:"dir" help:"A new or empty folder; PROJECT-fork-N beside the project by default."`
	NoIgnored bool    `help:"Leave out ignored files, such as .env and node_modules."`
	Here      bool    `help:"Make no folder: go back in this one, on a new branch."`
	Yes       bool    `short:"y" help:"With --here, change the files; without it, only show what would change."`
	Resume    string  `placeholder:"ID" help:"Make no fork: start the agent in the one that has this session."`
}

func (*forkCommand) Help() string {
	return `The folder gets the step's files, a git repository of its own, and today's ignored files. The last line is the command that continues the conversation there.

Examples:
	tm fork 7               try another way from step 7, beside this one
	tm fork t2 ../try-cache  from the end of turn 2, in a folder that you name
	tm fork 7 --here --yes  take the files and the conversation back in place`
}

func (c *forkCommand) check(env *cli.Env) error {
	switch {
	case c.Resume != "" && (c.Step != "" || c.Here || c.NoIgnored || c.Yes || env.JSON):
		return fail.Usage("--resume starts the agent in a fork that exists, so it takes no step and no other option").Hint("leave out one or the other")
	case c.Resume == "" && c.Step == "":
		return fail.Usage("name the step to fork").Hint("list them with: %s", fail.TM("log").In(env.Session))
	case c.Here && (c.Folder != nil || c.NoIgnored):
		return fail.Usage("--here makes no folder, so it takes no DIR and no --no-ignored").Hint("leave out one or the other")
	case c.Folder != nil && *c.Folder == "":
		return fail.Usage("the folder's name is empty").Hint("name a new or empty folder outside the project, or none")
	case c.Step == history.Now:
		return fail.Usage("a fork begins from a step").Hint("make one of the present files with: %s", fail.TM("snap").In(env.Session))
	case c.Here && !c.Yes:
		return nil
	}
	return env.RequirePerson()
}

func (c *forkCommand) Run(env *cli.Env) error {
	if err := c.check(env); err != nil {
		return err
	}
	if c.Resume != "" {
		return resume(env, c.Resume)
	}
	h, err := env.Open()
	if err != nil {
		return err
	}
	state, err := filesAt(env, h, c.Step)
	if err != nil {
		return err
	}
	if state.Step == nil {
		return fail.Usage("a fork begins from a step").Hint("list them with: %s", fail.TM("log").In(env.Session))
	}
	if c.Here {
		return c.inPlace(env, h, state)
	}
	if live, _ := h.Ambiguous(); len(live) > 0 && state.Session.ID == h.Session.ID {
		env.Warnf("%s are live; this forks %s, and --session chooses another", words.Count(len(live), "session"), history.Brief(h.Store, h.Session.ID))
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	var talk adapter.Forked
	o := fork.Options{NoIgnored: c.NoIgnored, Progress: env.Progress("copying ignored"), Converse: func(root string) (string, []string) {
		talk = agents.Fork(state.Point, h.Store.Root, root)
		return talk.Session, talk.Resume
	}}
	if c.Folder != nil {
		o.Dir = *c.Folder
	}
	folder, err := fork.Make(ctx, h.Store, state, o)
	if folder == nil {
		talk.Discard()
	}
	if err != nil {
		return err
	}
	return c.show(env, state, folder, talk)
}
