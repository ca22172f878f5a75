package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"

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
	if dir := os.Getenv("CLAUDE_PROJECT_DIR"); env.Dir != "" && store.HookRoot(job.Store.Settings, dir, ".") != job.Store.Root {
		return nil, fail.Refused("Claude Code is working in another project; nothing was run").Hint("run it from a terminal, or add --isolated")
	}
	id := verbs.HostSession()
	return timeline.At(job.Store, id), timeline.CheckID(id)
}

// askHost prints the call for the mod to make.
func askHost(env *cli.Env, job *rerun.Job) error {
	host, err := hostSession(env, job)
	if err != nil {
		return err
	}
	call, err := job.Ask(host, store.Resolve("."))
	if err != nil {
		return err
	}
	if err := env.PrintJSON(call); err != nil {
		return err
	}
	return fail.Status(verbs.NeedsHost)
}

// finishInHost reports on what the mod says came of the call.
func finishInHost(env *cli.Env) error {
	var reply rerun.Reply
	if err := json.NewDecoder(io.LimitReader(os.Stdin, event.MaxSize)).Decode(&reply); err != nil {
		return inDoubt(env, fail.New("Claude Code's reply cannot be read: %w", err))
	}
	h, err := env.Open()
	if err != nil {
		return err
	}
	job, err := rerun.Find(h, reply.Ticket.Of)
	if err != nil {
		return err
	}
	host, err := hostSession(env, job)
	if err != nil {
		return err
	}
	report, err := job.Finish(context.Background(), host, &reply)
	if errors.Is(err, rerun.ErrNotCompleted) {
		return inDoubt(env, err)
	}
	return show(env, job, report, err)
}

func inDoubt(env *cli.Env, err error) error {
	return fail.New("%w", err).Hint("see whether the call left a step with: %s", fail.TM("log").In(env.Session))
}
