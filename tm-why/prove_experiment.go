package main

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"timemachine/internal/agent/claude"
	"timemachine/internal/base/fail"
	"timemachine/internal/base/secret"
	"timemachine/internal/cause/isolate"
	"timemachine/internal/cause/prove"
	"timemachine/internal/cause/why"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/history"
	"timemachine/internal/session/testrun"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/cli"
)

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

func (c *whyCommand) prepare(env *cli.Env) (e *experiment, err error) {
	if c.Check != nil {
		e, err = c.ofCommand(env)
	} else {
		e, err = c.ofRun(env)
	}
	if err != nil {
		return nil, err
	}
	e.options = isolate.Options{Copy: c.Copy, Network: c.Network, Timeout: cmp.Or(c.Timeout, defaultTimeout)}
	if e.options.Link, err = env.Paths(e.history.Store, c.Link); err != nil {
		return nil, err
	}
	e.setup, err = isolate.Plan(e.history.Store, e.options, e.line)
	return e, err
}

func (c *whyCommand) ofRun(env *cli.Env) (*experiment, error) {
	h, a, err := c.explain(env)
	if err != nil {
		return nil, err
	}
	input, err := claude.Adapter{}.Input(timeline.At(h.Store, a.Failing.Session), a.Failing)
	if err != nil {
		return nil, fail.Refused("%w", err).Hint("or give the check yourself: %s", fail.TM("why", fmt.Sprint(a.Failing.N), "--run", "COMMAND").In(a.Failing.Session))
	}
	line := claude.Adapter{}.Describe(a.Failing.Tool, input).Command
	if line == "" {
		return nil, fail.New("step %d has no command to run", a.Failing.N).Hint("give one with --run")
	}
	e := &experiment{history: h, answer: a, session: a.Failing.Session, line: line, cwd: a.Failing.Cwd}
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
		return o, &prove.Unproven{Reason: "the real project kept changing during the runs, perhaps because the command reaches out of the copy; the timeline shows what changed"}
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
