package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/words"
	"timemachine/internal/cause/prove"
	"timemachine/internal/session/history"
	"timemachine/internal/ui/cli"
)

type proveFlags struct {
	Prove    bool          `help:"Find the step by running the failing command against past snapshots, in isolation."`
	Check    *string       `name:"run" placeholder:"CMD" help:"Prove with this shell line: exit status 0 is good, 125 skips, and others below 128 are bad."`
	Carry    []string      `placeholder:"PATH" sep:"none" complete:"PATH" help:"Give every older state this file or folder as the bad state has it."`
	Yes      bool          `short:"y" help:"Run the proof; without it, only preview."`
	Copy     bool          `help:"Run in a temporary copy, even where an overlay would work."`
	Network  bool          `help:"Let the command use the network."`
	Link     []string      `placeholder:"PATH" sep:"none" help:"In a copy, link this ignored path instead of copying it."`
	Timeout  time.Duration `placeholder:"DURATION" help:"Skip a state whose run takes longer than this; 10m by default."`
	NoCache  bool          `help:"Do not reuse the results of earlier proofs."`
	Stop     bool          `help:"Stop the proof that is running in this project."`
	Detached bool          `hidden:""`
}

const defaultTimeout = 10 * time.Minute

// asked reports whether the flags ask for a proof.
func (f *proveFlags) asked() (bool, error) {
	switch {
	case f.Check != nil && strings.TrimSpace(*f.Check) == "":
		return false, fail.Usage("--run needs a command").Hint("for example: %s", fail.TM("why", "--run", "make check"))
	case f.Timeout < 0:
		return false, fail.Usage("--timeout must be above zero")
	case f.Prove || f.Check != nil || f.Stop:
		return true, nil
	case f.Yes || f.Copy || f.Network || f.NoCache || f.Link != nil || f.Carry != nil || f.Timeout > 0:
		return false, fail.Usage("those flags belong to a proof").Hint("add --prove")
	}
	return false, nil
}

func (c *whyCommand) prove(env *cli.Env) error {
	if c.Check != nil && c.Test != "" {
		return fail.Usage("--test does not go with --run, which is judged as a whole").Hint("pick the test in the command itself")
	}
	if c.Detached {
		return c.proveDetached(env)
	}
	if c.Yes || c.Stop {
		if err := env.RequirePerson(); err != nil {
			return err
		}
	}
	st, err := env.OpenStore()
	if err != nil {
		return err
	}
	if c.Stop {
		return stopProof(env, prove.JobOf(st))
	}
	if env.Slash && !c.Yes {
		if told, err := reportDetached(env, prove.JobOf(st)); told {
			return err
		}
	}
	e, err := c.prepare(env)
	if err != nil {
		return err
	}
	defer e.setup.Close()
	live, err := e.history.Ambiguous()
	if err != nil {
		return err
	}
	if c.Check == nil && strings.Contains(c.Step, ":") {
		live = nil // the step's name says whose it is
	}
	if !c.Yes {
		return e.preview(env, c.again(env, e, len(live) > 0))
	}
	if len(live) > 0 {
		return fail.Refused("%s are live in this project, so it is not clear whose steps are meant; nothing was run", words.Count(len(live), "session")).
			Hint("for the latest, run: %s", c.again(env, e, true))
	}
	job := prove.JobOf(e.history.Store)
	lock, err := job.Claim()
	if errors.Is(err, prove.ErrRunning) {
		return fail.Refused("%w", err).Hint("wait for it, or end it with: %s", env.Command("why", "--stop"))
	} else if err != nil {
		return err
	}
	defer lock.Close()
	if env.Slash {
		return detach(env, job, lock)
	}
	return c.conduct(env, e, job)
}

// again is the command that runs what was previewed.
func (c *whyCommand) again(env *cli.Env, e *experiment, ambiguous bool) string {
	words := []string{"why"}
	if e.badName != history.Now {
		words = append(words, e.badName)
	}
	if c.Check != nil {
		words = append(words, "--run", *c.Check)
	} else {
		words = append(words, "--prove")
	}
	for i, on := range []bool{c.Copy, c.Network, c.NoCache} {
		if on {
			words = append(words, []string{"--copy", "--network", "--no-cache"}[i])
		}
	}
	for _, flag := range [][2]string{{"--test", c.Test}, {"--good", c.Good}, {"--expect", c.Expect}} {
		if strings.HasPrefix(flag[1], "-") { // which would be taken for a flag
			words = append(words, flag[0]+"="+flag[1])
		} else if flag[1] != "" {
			words = append(words, flag[:]...)
		}
	}
	for _, path := range c.Carry {
		words = append(words, "--carry", path)
	}
	for _, path := range c.Link {
		words = append(words, "--link", path)
	}
	if c.Timeout > 0 {
		words = append(words, "--timeout", c.Timeout.String())
	}
	if ambiguous || env.Session != "" {
		words = append(words, "--session", e.history.Session.ID)
	}
	return env.Command(append(words, "--yes")...)
}

// conduct runs the proof and prints its result. The caller holds the job.
func (c *whyCommand) conduct(env *cli.Env, e *experiment, job prove.Job) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	ctx, release := job.Stoppable(ctx)
	defer release()

	lab := prove.Lab{
		Check:  e.runner(e.line),
		Narrow: e.runner(e.narrow),
		Cache:  prove.OpenCache(e.history.Store, e.line, e.narrow, e.basis, e.cwd, e.setup.Mode, e.options.Network, e.options.Link, e.options.Shell, e.options.Head),
		Progress: func(line string) {
			if job.Note(line); !c.Detached {
				env.Warnf("%s", line)
			}
		},
	}
	for _, row := range e.described() {
		lab.Progress(fmt.Sprintf("%-10s %s", row[0], row[1]))
	}
	if c.NoCache {
		lab.Cache.Forget()
	}
	found, err := prove.Prove(ctx, e.Case, lab)
	if err := e.setup.RecordChanges(context.WithoutCancel(ctx), e.history.Own()); err != nil {
		env.Warnf("could not check that the project is unchanged: %s", err)
	}
	if err != nil && ctx.Err() != nil {
		return fail.New("the proof was stopped").Hint("start it again to go on: the results so far are cached")
	}
	if err != nil {
		return err
	}
	return e.conclude(env, found)
}
