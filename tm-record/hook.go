package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"timemachine/internal/agent/agents"
	"timemachine/internal/base/program"
	"timemachine/internal/base/secret"
	"timemachine/internal/engine/settings"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/event"
	"timemachine/internal/session/record"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/cli"
)

// grace is how long past timeoutSeconds a hook may take before it gives up
// altogether, as it must when a dead network disk never answers.
const grace = 15 * time.Second

// hook always returns, so that the process exits 0: status 2 would block the agent's call.
func hook() {
	growStack()
	// What recover cannot catch, such as running out of memory, would exit 2.
	// This ends it with a signal instead, and with no core file in the project.
	debug.SetTraceback("crash")
	_ = syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{})

	var st *store.Store
	report := func(err error) {
		if st != nil && err != nil {
			st.Report(secret.Mask(err.Error()))
		}
	}
	defer func() {
		if cause := recover(); cause != nil {
			report(fmt.Errorf("the recorder crashed: %v", cause))
		}
	}()

	s := settings.Load()
	e, adapter, unreadable := agents.Read(os.Stdin)
	if e.Kind != event.BatchEnd && slices.ContainsFunc(e.Calls, event.Call.Writes) {
		postponeCollection()
	}
	time.AfterFunc(s.Timeout+grace, func() {
		go report(errors.New("the recorder gave up on an event: the disk did not answer"))
		time.Sleep(time.Second)
		os.Exit(0)
	})
	opened, err := store.Create(s, record.Root(s, e))
	if err != nil {
		if e.Kind == event.SessionStart {
			// With no store to note it in, the user hears of it now.
			_, _ = os.Stdout.Write(adapter.Warn("Time Machine is not recording: " + err.Error()))
		}
		return
	}
	st = opened
	if unknown, ok := errors.AsType[*event.UnknownError](unreadable); ok && unknown.Call {
		st.ReportLostCall(secret.Mask(unknown.Error()))
		return
	} else if unreadable != nil {
		report(unreadable)
		return
	}
	if e.Kind == event.SessionStart {
		report(s.MirrorOptions())
	}
	report(handle(st, e, adapter))
	if e.Kind == event.SessionStart {
		st.StartDailyCleanup()
	}
}

func handle(st *store.Store, e *event.Event, adapter agents.Adapter) error {
	if err := timeline.CheckID(e.Session); err != nil {
		return fmt.Errorf("a %.40s event was not recorded: %w", e.Name, err)
	}
	r := record.Recorder{Store: st, Session: timeline.At(st, e.Session), InHook: true}
	var notes []string
	r.Tell = func(note string) { notes = append(notes, note) }
	err := r.Handle(context.Background(), e)
	if errors.Is(err, timeline.ErrStuck) {
		what := e.Name
		if len(e.Calls) > 0 {
			what += " of " + e.Calls[0].Tool
		}
		err = fmt.Errorf("%.80s was not recorded: %w", what, timeline.ErrStuck)
	}
	if len(notes) == 0 {
		return err
	}
	_, printErr := os.Stdout.Write(adapter.Reply(e, strings.Join(notes, "\n\n")))
	return errors.Join(err, printErr)
}

// Finish is the process that carries on with a snapshot after its hook has returned.
type Finish struct{}

// Run takes the snapshot.
func (Finish) Run(env *cli.Env) error {
	program.CloseInherited()
	if err := timeline.CheckID(env.Session); err != nil {
		return err
	}
	st, err := store.Open(env.Project())
	if err != nil {
		return err
	}
	r := record.Recorder{Store: st, Session: timeline.At(st, env.Session)}
	if err := r.FinishSnapshot(context.Background()); err != nil {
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

// uncollected is how far the process may grow before its first collection.
const uncollected = 64 << 20

// postponeCollection spares a short process the collector, which would mark
// the whole file cache twice just before the exit frees it. A process that
// does grow goes back to the usual pace.
func postponeCollection() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	percent, limit := debug.SetGCPercent(-1), debug.SetMemoryLimit(uncollected)
	runtime.AddCleanup(new(*int), func(struct{}) {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
	}, struct{}{})
}

// growStack gives the goroutine, in one move, the stack that an event needs.
// Left to itself the runtime doubles it several times, deep inside encoding/json,
// and each time pages in the tables that describe every frame on it.
//
//go:noinline
func growStack() {
	var frame [16 << 10]byte
	runtime.KeepAlive(&frame)
}
