package main

import (
	"cmp"
	"context"
	"os"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/shell"
	"timemachine/internal/cause/isolate"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/history"
	"timemachine/internal/ui/cli"
)

type atCommand struct {
	Step    string   `arg:"" placeholder:"N" complete:"step" help:"The state to run on: a step, a turn, a branch or a time."`
	Network bool     `help:"Leave the network on, so that a server can be reached."`
	Copy    bool     `help:"Run in a temporary copy, even where an overlay works."`
	Link    []string `placeholder:"PATH" complete:"PATH" sep:"none" help:"In a copy, share this ignored path with the project instead of copying it."`
}

func (*atCommand) TakesRest() string { return "[-- CMD...]" }

func (*atCommand) Help() string {
	return `The command sees step N's files, and today's ignored files such as dependencies.
What it writes in the project is thrown away. Its exit status is passed on. With no
command, your shell opens there.

Examples:
	tm at 3 -- npm test                the tests, as step 3 left the files
	tm at t2 --network -- npm run dev  the page as it was after turn 2
	tm at @12:00                       a shell in the project as it was at noon`
}

func (c *atCommand) Run(env *cli.Env) error {
	if err := env.RequirePerson(); err != nil {
		return err
	}
	if env.JSON {
		return fail.Usage("at passes on the command's own output, so it has no JSON").Hint("leave out --json")
	}
	line := "exec " + shell.QuoteForSh(cmp.Or(os.Getenv("SHELL"), shell.Program()))
	if len(env.Rest) > 0 {
		line = shell.NewProcess(env.Rest).Line
	} else if env.Slash {
		return fail.Usage("a shell needs a terminal").Hint("open it in one, or give a command: %s", fail.TM("at", c.Step, "--", "CMD"))
	}
	h, err := env.Open()
	if err != nil {
		return err
	}
	h.ReachFor(c.Step)
	ctx := context.Background()
	state, err := h.Resolve(ctx, c.Step)
	if err != nil {
		return err
	}
	links, err := env.Paths(h.Store, c.Link)
	if err != nil {
		return err
	}
	options := isolate.Options{Copy: c.Copy, Network: c.Network, Link: links, Head: state.Head, Attached: true}
	if env.Slash {
		options.Timeout = slashLimit
	}
	setup, err := isolate.Plan(h.Store, options, line)
	if err != nil {
		return err
	}
	defer setup.Close()
	if !setup.Guarded {
		// What the command may overwrite must be stored first.
		if err := setup.RecordChanges(ctx, h.Session); err != nil {
			return err
		}
		env.Warnf("%s", setup.Guard())
	}
	cwd, _ := h.Store.Rel(store.Resolve(".")) // the root, when -C leads elsewhere
	if err := checkFolder(state, cwd); err != nil {
		return err
	}
	if env.Terminal || env.Slash {
		c.announce(env, setup, state)
		if setup.Mode == isolate.Overlay && state.Head != h.Store.Head() {
			env.Warnf("git's HEAD is today's here; for the one of that time, add --copy")
		}
	}
	ran, err := setup.Run(ctx, state.Snapshot, cwd, line)
	switch {
	case err != nil:
		return err
	case ran.TimedOut:
		return fail.New("the command was ended after %s, since the agent waits no longer", slashLimit).Hint("run it in a terminal, where there is no limit")
	case ran.Disturbed && !setup.Guarded:
		env.Warnf("the real project changed during the run, perhaps because the command reached out of the copy")
	case ran.Disturbed && setup.Mode == isolate.Overlay:
		env.Warnf("the project changed during the run, so the command may have seen files that are not those of %s", state.Name)
	}
	return fail.Status(ran.Exit)
}

// checkFolder refuses a folder that came later. An ignored one is there as it is today.
func checkFolder(state *history.State, cwd string) error {
	folder, err := state.Folder(cwd)
	if err != nil || folder.Exists || cwd == "" {
		return err
	}
	if gap, err := state.Coverage().Gap(cwd, true); err != nil || gap != "" {
		return err
	}
	return fail.New("the folder that you are in, %q, did not exist at %s", cwd, state.Name).Hint("run the command from the project's top folder")
}

func (c *atCommand) announce(env *cli.Env, setup *isolate.Setup, state *history.State) {
	text := "at " + state.Name + ": writes in the project are thrown away"
	if setup.Mode == isolate.Copy {
		text = "at " + state.Name + ", in a temporary copy"
		if len(c.Link) > 0 {
			text += "; writes to linked paths reach the project"
		}
	} else if !c.Network {
		text += "; to reach the network or a server here, add --network"
	}
	if len(env.Rest) == 0 {
		text += "; leave with exit"
	}
	env.Warnf("%s", text)
}
