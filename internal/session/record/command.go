package record

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"time"

	"timemachine/internal/base/shell"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/event"
	"timemachine/internal/session/ledger"
	"timemachine/internal/session/timeline"
)

// Command records a shell line that a person runs, as a step. It calls run
// whatever fails, since recording must never stand in the work's way.
func (r *Recorder) Command(ctx context.Context, line, cwd string, run func() event.Outcome) (*timeline.Step, error) {
	c := event.Call{
		Tool: timeline.ShellTool, Doing: timeline.Doing{Action: timeline.Shell, Command: line, Shell: shell.Program()},
		Subject: line, Input: timeline.EncodeInput(map[string]string{"command": line}),
	}
	return r.around(ctx, c, store.Resolve(cwd), "", run)
}

// OutcomeOf is how a step tells of a command that we ran ourselves.
func OutcomeOf(ran shell.Result) event.Outcome {
	o := event.Outcome{Status: timeline.OK, Exit: &ran.Exit, DurationMS: ran.Took.Milliseconds(), Text: ran.Output}
	if ran.Interrupted {
		o.Status = timeline.Interrupted
	} else if ran.Exit != 0 {
		o.Status = timeline.Error
	}
	return o
}

// around records a call that this process makes; of is the step that it repeats, if any.
func (r *Recorder) around(ctx context.Context, c event.Call, cwd, of string, run func() event.Outcome) (*timeline.Step, error) {
	c.ID = timeline.ShellCallPrefix + rand.Text()
	phase := func(note func(*timeline.State, *work)) (*work, error) {
		var todo work
		err := ledger.Write(r.Store, r.Session, func(b *ledger.Book) error {
			b.State.Active = time.Now().UTC()
			abandon(b.State, &todo, killedRuns)
			note(b.State, &todo)
			todo.turn, todo.away = b.State.Turn, awayCalls(b.State, &todo)
			return r.closeReads(b, &todo)
		})
		return &todo, errors.Join(err, r.visit(ctx, &todo), r.snapshot(ctx, &todo))
	}
	_, before := phase(func(state *timeline.State, todo *work) {
		call := r.newCall(c, cwd, "")
		call.PID = os.Getpid()
		if of != "" {
			call.Step.Kind, call.Step.Of = timeline.Rerun, of
		}
		r.begin(state, call, r.Store.Root, todo)
	})
	c.Outcome = run()
	todo, after := phase(func(state *timeline.State, todo *work) {
		r.end(state, c, cwd, "", todo)
	})
	if n := len(todo.closed); n > 0 && todo.closed[n-1].CallID == c.ID {
		return todo.closed[n-1], errors.Join(before, after)
	}
	return nil, errors.Join(before, after)
}
