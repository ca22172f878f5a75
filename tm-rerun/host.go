package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"

	"timemachine/internal/agent/agents"
	"timemachine/internal/agent/claude"
	"timemachine/internal/base/fail"
	"timemachine/internal/cause/rerun"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/cli"
	"timemachine/internal/ui/verbs"
)

// hostSession is where the host's hooks will record the call, whichever session holds the step.
func hostSession(env *cli.Env, job *rerun.Job) (*timeline.Session, error) {
	if dir := agents.Caller().Root; env.Dir != "" && store.HookRoot(job.Store.Settings, dir, ".", agents.Caller().Session) != job.Store.Root {
		return nil, fail.Refused("Claude Code is working in another project; nothing was run").Hint("run it from a terminal, or add --isolated")
	}
	id := agents.Caller().Session
	return timeline.At(job.Store, id), timeline.CheckID(id)
}

// askHost prints the call for the mod to make.
func askHost(env *cli.Env, job *rerun.Job) error {
	host, err := hostSession(env, job)
	if err != nil {
		return err
	}
	if err := job.CheckDir(); err != nil && job.Line != "" {
		return err
	}
	var call struct {
		Ticket rerun.Ticket `json:"ticket"`
		claude.ModCall
	}
	if call.ModCall, err = claude.NewModCall(job.Step, job.Call, job.Dir(), store.Resolve(".")); err != nil {
		return err
	}
	if call.Ticket, err = job.Await(host, timeline.EncodeInput(call.Input)); err != nil {
		return err
	}
	if err := env.PrintJSON(call); err != nil {
		return err
	}
	return fail.Status(verbs.NeedsHost)
}

// finishInHost reports on what the mod says came of the call.
func finishInHost(env *cli.Env) error {
	var reply struct {
		Ticket rerun.Ticket
		claude.ModReply
	}
	if err := json.NewDecoder(io.LimitReader(os.Stdin, event.MaxSize)).Decode(&reply); err != nil {
		return inDoubt(env, fail.New("Claude Code's reply cannot be read: %w", err))
	}
	h, err := env.Open()
	if err != nil {
		return err
	}
	job, err := rerun.Find(h, reply.Ticket.Of, agents.Of)
	if err != nil {
		return err
	}
	host, err := hostSession(env, job)
	if err != nil {
		return err
	}
	now, refusal := reply.Outcome(job.Step)
	report, err := job.Finish(context.Background(), host, reply.Ticket, now, refusal)
	if errors.Is(err, claude.ErrNotCompleted) {
		return inDoubt(env, err)
	}
	return show(env, job, report, err)
}

func inDoubt(env *cli.Env, err error) error {
	return fail.New("%w", err).Hint("see whether the call left a step with: %s", fail.TM("log").In(env.Session))
}
