// Package hook records one payload of an agent's hook. tm-record and the watcher
// both do it through here, so they cannot differ.
package hook

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"timemachine/internal/agent/agents"
	"timemachine/internal/base/secret"
	"timemachine/internal/engine/settings"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/event"
	"timemachine/internal/session/record"
	"timemachine/internal/session/timeline"
)

// grace is how long past timeoutSeconds a hook may take before it gives up
// altogether, as it must when a dead network disk never answers.
const grace = 15 * time.Second

// Hook is one event on its way into the store.
type Hook struct {
	settings   settings.Settings
	event      *event.Event
	adapter    agents.Adapter
	unreadable error
	root       string
	limit      *time.Timer
	opened     chan *store.Store
}

// Read takes the payload, with the settings of this process's environment. It writes nothing.
// Unless Close comes in time, giveUp is called, and must end the process.
func Read(payload io.Reader, giveUp func()) *Hook {
	h := &Hook{settings: settings.Load(), opened: make(chan *store.Store, 1)}
	h.event, h.adapter, h.unreadable = agents.Read(payload)
	h.limit = time.AfterFunc(h.settings.Timeout+grace, func() {
		go func() { report(<-h.opened, errors.New("the recorder gave up on an event: the disk did not answer")) }()
		time.Sleep(time.Second)
		giveUp()
	})
	h.root = record.Root(h.settings, h.event)
	return h
}

// Close says that the event is dealt with.
func (h *Hook) Close() { h.limit.Stop() }

// Store says where the event belongs, without opening anything.
func (h *Hook) Store() *store.Store { return store.At(h.settings, h.root) }

// Record returns the hook's output. What goes wrong is noted in the store, since the agent must go on.
func (h *Hook) Record(ctx context.Context, delivery record.Delivery) (stdout []byte) {
	starting := h.event.Kind == event.SessionStart
	st, err := store.Create(h.settings, h.root)
	if err != nil && starting {
		// With no store to note it in, the user hears of it now.
		return h.adapter.Warn("Time Machine is not recording: " + err.Error())
	} else if err != nil {
		return nil
	}
	defer st.Close()
	h.opened <- st
	if unknown, ok := errors.AsType[*event.UnknownError](h.unreadable); ok && unknown.Call {
		st.ReportLostCall(secret.Mask(unknown.Error()))
		return nil
	} else if h.unreadable != nil {
		report(st, h.unreadable)
		return nil
	}
	if starting {
		report(st, h.settings.MirrorOptions())
		defer st.StartDailyCleanup()
	}
	stdout, err = h.handle(ctx, st, delivery)
	report(st, err)
	return stdout
}

// Report notes a failure in the store, if Record got as far as opening it.
func (h *Hook) Report(err error) {
	select {
	case st := <-h.opened:
		report(st, err)
	default:
	}
}

func (h *Hook) handle(ctx context.Context, st *store.Store, delivery record.Delivery) ([]byte, error) {
	e := h.event
	if err := timeline.CheckID(e.Session); err != nil {
		return nil, fmt.Errorf("a %.40s event was not recorded: %w", e.Name, err)
	}
	r := record.Recorder{Store: st, Session: timeline.At(st, e.Session), InHook: true, Delivery: delivery}
	var notes []string
	r.Tell = func(note string) { notes = append(notes, note) }
	err := r.Handle(ctx, e)
	if errors.Is(err, timeline.ErrStuck) {
		what := e.Name
		if len(e.Calls) > 0 {
			what += " of " + e.Calls[0].Tool
		}
		err = fmt.Errorf("%.80s was not recorded: %w", what, timeline.ErrStuck)
	}
	if len(notes) == 0 {
		return nil, err
	}
	return h.adapter.Reply(e, strings.Join(notes, "\n\n")), err
}

func report(st *store.Store, err error) {
	if err != nil {
		st.Report(secret.Mask(err.Error()))
	}
}
