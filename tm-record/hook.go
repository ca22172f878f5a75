package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"timemachine/internal/agent/hook"
	"timemachine/internal/agent/relay"
	"timemachine/internal/base/program"
	"timemachine/internal/engine/store"
	"timemachine/internal/engine/watch"
	"timemachine/internal/session/record"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/cli"
)

// recordEvent always returns, so that the process exits 0: status 2 would block the agent's call.
func recordEvent(agent string) {
	program.CrashBySignal()
	var h *hook.Hook
	defer func() {
		if cause := recover(); cause != nil && h != nil {
			h.Report(fmt.Errorf("the recorder crashed: %v", cause))
		}
	}()
	h = hook.Read(os.Stdin, agent, func() { os.Exit(0) })
	answer, id := takeCommand(h), os.Getenv(relay.IDVariable)
	stdout := h.Record(context.Background(), record.Delivery{ID: id})
	if answer != nil {
		h.Close() // a verb takes as long as it takes
		stdout = answer()
	}
	if len(stdout) > 0 {
		_, err := os.Stdout.Write(stdout)
		h.Report(err)
	}
	if id != "" {
		showTheWay(h.Store())
	}
}

// showTheWay lets the sender of this event pass its next ones to the watcher.
func showTheWay(st *store.Store) {
	link := relay.Link()
	if link == "" || watch.Barred(st) != "" {
		return
	}
	if _, inProject := st.Rel(store.Resolve(filepath.Dir(link))); !inProject {
		relay.Point(link, st.Path("cache"), watch.Runs)
	}
}

// Finish is the process that carries on with a snapshot after its hook has returned.
type Finish struct {
	Turn bool `help:"Take the snapshot that the end of a turn has put off."`
}

// Run takes the snapshot.
func (f Finish) Run(env *cli.Env) error {
	program.CloseInherited()
	if err := timeline.CheckID(env.Session); err != nil {
		return err
	}
	st, err := store.Open(env.Project())
	if err != nil {
		return err
	}
	r := record.Recorder{Store: st, Session: timeline.At(st, env.Session)}
	finish := r.FinishSnapshot
	if f.Turn {
		finish = r.FinishTurn
	}
	if err := finish(context.Background()); err != nil {
		st.Report("a snapshot in the background failed: " + err.Error())
		return err
	}
	return nil
}

// Warm is the process that reads a project ahead of a session's first call.
type Warm struct{}

// Run reports no failure to the store: the first call meets it too, and says so on its step.
func (Warm) Run(env *cli.Env) error {
	program.CloseInherited()
	st, err := store.Open(env.Project())
	if err != nil {
		return err
	}
	return record.Warm(context.Background(), st)
}
