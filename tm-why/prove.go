package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"timemachine/internal/cli"
	"timemachine/internal/fail"
	"timemachine/internal/history"
	"timemachine/internal/isolate"
	"timemachine/internal/prove"
	"timemachine/internal/secret"
	"timemachine/internal/snapshot"
	"timemachine/internal/store"
	"timemachine/internal/term"
	"timemachine/internal/testrun"
	"timemachine/internal/timeline"
	"timemachine/internal/transcript"
	"timemachine/internal/why"
)

type proveFlags struct {
	Prove    bool          `help:"Find the step by running the tests against past snapshots, in isolation."`
	Check    *string       `name:"run" placeholder:"CMD" help:"Prove with this shell line: exit status 0 is good, 125 skips, and others below 128 are bad."`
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
		return false, fail.Usage("--run needs a command").Hint("for example: tm why --run 'make check'")
	case f.Timeout < 0:
		return false, fail.Usage("--timeout must be above zero")
	case f.Prove || f.Check != nil || f.Stop:
		return true, nil
	case f.Yes || f.Copy || f.Network || f.NoCache || f.Link != nil || f.Timeout > 0:
		return false, fail.Usage("those flags belong to a proof").Hint("add --prove")
	}
	return false, nil
}

// experiment is a proof that is ready to run.
type experiment struct {
	*prove.Case
	history *history.History
	// answer is nil for --run.
	answer *why.Answer
	// badName is the bad state as other verbs take it.
	badName            string
	session, line, cwd string
	options            isolate.Options
	setup              *isolate.Setup
}

func (c *whyCommand) prove(env *cli.Env) error {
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
	if env.Slash {
		if told, err := reportDetached(env, prove.JobOf(st), c.Yes); told {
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
	if !c.Yes {
		return e.preview(env, c.again(env, e, len(live) > 0))
	}
	if len(live) > 0 {
		return fail.Refused("%s are live in this project, so it is not clear whose steps are meant; nothing was run", term.Count(len(live), "session")).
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

func (c *whyCommand) prepare(env *cli.Env) (e *experiment, err error) {
	if c.Check != nil {
		e, err = c.ofCommand(env)
	} else {
		e, err = c.ofRun(env)
	}
	if err != nil {
		return nil, err
	}
	e.options = isolate.Options{Copy: c.Copy, Network: c.Network, Timeout: c.Timeout}
	if c.Timeout == 0 {
		e.options.Timeout = defaultTimeout
	}
	if len(c.Link) > 0 {
		if e.options.Link, err = env.Paths(e.history.Store, c.Link); err != nil {
			return nil, err
		}
	}
	e.setup, err = isolate.Plan(e.history.Store, e.options, e.line)
	return e, err
}

func (c *whyCommand) ofRun(env *cli.Env) (*experiment, error) {
	h, a, err := c.explain(env)
	if err != nil {
		return nil, err
	}
	input, err := transcript.Input(timeline.At(h.Store, a.Failing.Session), a.Failing)
	if err != nil {
		return nil, fail.Refused("%w", err).Hint("or give the check yourself: %s", env.Command("why", fmt.Sprint(a.Failing.N), "--run", "COMMAND"))
	}
	var fields struct{ Command string }
	if json.Unmarshal(input, &fields) != nil || fields.Command == "" {
		return nil, fail.New("step %d has no command to run", a.Failing.N).Hint("give one with --run")
	}
	e := &experiment{history: h, answer: a, session: a.Failing.Session, line: fields.Command, cwd: a.Failing.Cwd}
	e.badName = e.name(a.Failing.N)
	e.Case, err = prove.OfRun(h, a)
	return e, err
}

func (c *whyCommand) ofCommand(env *cli.Env) (*experiment, error) {
	h, err := env.Open()
	if err != nil {
		return nil, err
	}
	e := &experiment{history: h, badName: history.Now, session: h.Session.ID, line: *c.Check}
	if c.Step != "" {
		if e.badName, err = env.Step(c.Step); err != nil {
			return nil, err
		}
	}
	bad, err := h.Resolve(context.Background(), e.badName)
	if err != nil {
		return nil, err
	} else if bad.Session != nil {
		e.session = bad.Session.ID
	}
	if here, err := os.Getwd(); err == nil {
		if rel, inside := h.Store.Rel(store.Resolve(here)); inside {
			e.cwd = rel
		}
	}
	e.Case, err = prove.OfCommand(h, bad, e.line, e.cwd)
	return e, err
}

// name is a step as other verbs take it.
func (e *experiment) name(n int) string {
	if e.session != e.history.Session.ID {
		return fmt.Sprintf("%s:%d", e.session, n)
	}
	return fmt.Sprint(n)
}

// conduct runs the proof and prints its result. The caller holds the job.
func (c *whyCommand) conduct(env *cli.Env, e *experiment, job prove.Job) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	ctx, release := job.Stoppable(ctx)
	defer release()

	var recorded *timeline.Test
	if e.answer != nil {
		recorded = e.answer.Failing.Test
	}
	lab := prove.Lab{
		Check: func(ctx context.Context, state *snapshot.Snapshot) (prove.Outcome, error) {
			return e.check(ctx, state, recorded)
		},
		Cache: prove.OpenCache(e.history.Store, e.line, e.cwd, e.setup.Mode, e.options.Network, e.options.Link, recorded),
		Progress: func(line string) {
			if job.Note(line); !c.Detached {
				env.Warnf("%s", line)
			}
		},
	}
	if c.NoCache {
		lab.Cache.Forget()
	}
	proof, err := prove.Prove(ctx, e.Case, lab)
	if err := e.setup.RecordChanges(context.WithoutCancel(ctx), e.history.Session); err != nil {
		env.Warnf("could not check that the project is unchanged: %s", err)
	}
	if err != nil && ctx.Err() != nil {
		return fail.New("the proof was stopped").Hint("start it again to go on: the results so far are cached")
	}
	unproven, ok := errors.AsType[*prove.Unproven](err)
	if err != nil && !ok {
		return err
	}
	return e.conclude(env, proof, unproven)
}

// check runs the command once. Without a recorded failure it judges by the exit status.
func (e *experiment) check(ctx context.Context, state *snapshot.Snapshot, recorded *timeline.Test) (o prove.Outcome, err error) {
	result, err := e.setup.Run(ctx, state, e.cwd, e.line)
	for retries := 2; err == nil && result.Disturbed && retries > 0; retries-- {
		result, err = e.setup.Run(ctx, state, e.cwd, e.line)
	}
	switch {
	case err != nil:
		// A state may lack the folder to run in, which says nothing about the others.
		if dir, lookErr := state.Folder(e.cwd); lookErr == nil && !dir.Exists {
			return prove.Outcome{Verdict: prove.Skip, Why: err.Error()}, nil
		}
		return o, &prove.Unproven{Reason: "cannot run here: " + err.Error()}
	case result.Disturbed && e.setup.Mode == isolate.Copy:
		return o, &prove.Unproven{Reason: "the real project kept changing during the runs, perhaps because the command reaches out of the copy; see tm log"}
	case result.Disturbed:
		return o, &prove.Unproven{Reason: "the project's files kept changing during the runs; wait until they rest"}
	case result.TimedOut:
		o = prove.Outcome{Verdict: prove.Skip, Why: "it ran for over " + e.options.Timeout.String()}
	case recorded == nil:
		o, err = prove.JudgeExit(result.Exit)
	default:
		run := testrun.Run{Command: e.line, Cwd: e.cwd, Root: e.history.Store.Root, Output: result.Output, Exit: &result.Exit}
		o = prove.JudgeTests(recorded, testrun.Read(run))
	}
	o.Output = result.Output
	return o, err
}

// shownLine is the command without its secrets.
func (e *experiment) shownLine() string { return secret.Mask(e.line) }
