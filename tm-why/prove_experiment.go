package main

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"timemachine/internal/agent/agents"
	"timemachine/internal/base/fail"
	"timemachine/internal/cause/isolate"
	"timemachine/internal/cause/prove"
	"timemachine/internal/cause/why"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/cli"
)

// experiment is a proof that is ready to run.
type experiment struct {
	*prove.Case
	check
	history *history.History
	// answer is nil for --run.
	answer *why.Answer
	// also has the paths of --carry.
	also []string
	// badName is the bad state as other verbs take it.
	badName      string
	session, cwd string
	options      isolate.Options
	setup        *isolate.Setup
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
	e.options.Copy, e.options.Network, e.options.Timeout = c.Copy, c.Network, cmp.Or(c.Timeout, defaultTimeout)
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
	agent := agents.Of(a.Failing)
	input, err := agent.Input(timeline.At(h.Store, a.Failing.Session), a.Failing)
	if err != nil {
		return nil, fail.Refused("%w", err).Hint("or give the check yourself: %s", ownCheck(a.Failing))
	}
	line := agent.Describe(a.Failing.Tool, input).Command
	if line == "" {
		return nil, fail.New("step %d has no command to run", a.Failing.N).Hint("give one with --run")
	}
	if err := env.ShowFirst(timeline.At(h.Store, a.Failing.Session), line, c.Yes); err != nil {
		return nil, err
	}
	e := &experiment{history: h, answer: a, session: a.Failing.Session, cwd: a.Failing.Cwd}
	e.badName = e.name(a.Failing.N)
	e.options.Shell, e.options.Head = agent.Shell(a.Failing), a.Failing.Head
	if e.also, err = c.carried(env, h, a.Bad); err != nil {
		return nil, err
	}
	if e.Case, err = prove.OfRun(h, a, e.also); err != nil {
		return nil, err
	}
	return e, e.derive(line)
}

func (c *whyCommand) ofCommand(env *cli.Env) (*experiment, error) {
	h, err := env.Open()
	if err != nil {
		return nil, err
	}
	h.ReachBack()
	e := &experiment{history: h, badName: history.Now, session: h.Session.ID}
	e.line = *c.Check
	e.judge = func(_ string, _ *snapshot.Snapshot, r isolate.Result) (prove.Outcome, error) {
		return prove.JudgeExit(r.Exit)
	}
	if c.Expect != "" {
		e.expect(c.Expect, nil)
	}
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
	var good *history.State
	if c.Good != "" {
		if good, err = h.Resolve(context.Background(), c.Good); err != nil {
			return nil, err
		}
	}
	also, err := c.carried(env, h, bad.Snapshot)
	if err != nil {
		return nil, err
	}
	e.options.Head = bad.Head
	e.Case, err = prove.OfCommand(h, good, bad, e.line, e.cwd, also)
	return e, err
}

// carried gives the paths of --carry, which the bad state must have.
func (c *whyCommand) carried(env *cli.Env, h *history.History, bad *snapshot.Snapshot) ([]string, error) {
	paths, err := env.Paths(h.Store, c.Carry)
	for _, path := range paths {
		if path == "" {
			return nil, fail.Usage("--carry names the whole project, which would make every state the bad one").Hint("name the files that the check needs")
		} else if !bad.Has(path) {
			return nil, fail.New("the bad state has no %q to carry back", path).Hint("check its spelling; an ignored file needs no --carry, since every run has today's")
		}
	}
	return paths, err
}

// name is a step as other verbs take it.
func (e *experiment) name(n int) string {
	if e.session != e.history.Session.ID {
		return fmt.Sprintf("%s:%d", e.session, n)
	}
	return fmt.Sprint(n)
}
