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
	agents.Payload
	settings   settings.Settings
	unreadable error
	store      *store.Store
	limit      *time.Timer
	opened     chan *store.Store
	// learnt is news of where the session learntOf belongs.
	learnt   place
	learntOf string
}

// Agent returns the agent that a hook's arguments name, which is "" if there are none. Others are no hook's.
func Agent(args []string) (name string, ok bool) {
	if len(args) == 0 {
		return "", true
	}
	flag, name, _ := strings.Cut(args[0], "=")
	if name == "" && len(args) > 1 {
		name = args[1]
	}
	return strings.ToLower(name), flag == "--agent"
}

// Read takes the agent's payload, with the settings of this process's environment. It writes nothing.
// Unless Close comes in time, giveUp is called, and must end the process.
func Read(payload io.Reader, agent string, giveUp func()) *Hook {
	h := &Hook{settings: settings.Load(), opened: make(chan *store.Store, 1)}
	h.Payload, h.unreadable = agents.Read(payload, agent)
	h.limit = time.AfterFunc(h.settings.Timeout+grace, func() {
		go func() { report(<-h.opened, errors.New("the recorder gave up on an event: the disk did not answer")) }()
		time.Sleep(time.Second)
		giveUp()
	})
	if h.Named {
		h.locate()
	}
	if h.Borrowed && h.Event.Kind != event.CallEnd || h.unreadable != nil && h.Event.Kind == event.Command {
		h.Event.Kind = event.Ignored
	}
	h.store = store.At(h.settings, record.Root(h.settings, h.Event))
	return h
}

// Close says that the event is dealt with.
func (h *Hook) Close() { h.limit.Stop() }

// Store says where the event belongs. Record opens it, and a process that outlives the event must close it.
func (h *Hook) Store() *store.Store { return h.store }

// Record returns the hook's output. What goes wrong is noted in the store, since the agent must go on.
func (h *Hook) Record(ctx context.Context, delivery record.Delivery) (stdout []byte) {
	if h.Named && h.Event.Kind == event.Ignored && h.unreadable == nil {
		return nil
	}
	starting := h.Event.Kind == event.SessionStart
	st := h.store
	err := st.Make()
	if err != nil && starting {
		// With no store to note it in, the user hears of it now.
		return h.Adapter.Warn("Time Machine is not recording: " + err.Error())
	} else if err != nil {
		return nil
	}
	h.opened <- st
	if h.unreadable != nil {
		h.reportUnreadable(st)
		return nil
	}
	if h.Borrowed {
		h.checkOwnHooks(st)
		return nil
	}
	report(st, h.remember(st))
	if gap := h.Event.Gap; gap != "" {
		report(st, errors.New(agents.Title(h.Event.Host)+": "+gap))
	}
	if starting {
		report(st, h.settings.MirrorOptions())
		defer st.StartDailyCleanup()
	}
	stdout, err = h.handle(ctx, st, delivery)
	report(st, err)
	return stdout
}

func (h *Hook) reportUnreadable(st *store.Store) {
	message, host := secret.Mask(h.unreadable.Error()), ""
	if h.Named {
		message, host = agents.Title(h.Event.Host)+": "+message, h.Event.Host
	}
	// What could not be read at all may have been a call.
	if unknown, ok := errors.AsType[*event.UnknownError](h.unreadable); ok && unknown.Call || !ok && h.Named {
		st.ReportLostCall(host, message)
	} else {
		st.Report(message)
	}
}

// checkOwnHooks names the gap if an agent's call came only to Claude Code's hooks. Its own would have told of the call's start.
func (h *Hook) checkOwnHooks(st *store.Store) {
	e := h.Event
	if state, err := timeline.At(st, e.Session).State(); err != nil || state.Host != e.Host {
		st.ReportLostCall(e.Host, agents.Title(e.Host)+" has run Claude Code's hooks, but has none of its own", "install", "--agent", e.Host)
	}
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
	e := h.Event
	if err := timeline.CheckID(e.Session); err != nil {
		return nil, fmt.Errorf("a %.40s event was not recorded: %w", e.Name, err)
	}
	r := record.Recorder{Store: st, Session: timeline.At(st, e.Session), InHook: true, Delivery: delivery}
	var notes []string
	// An adapter has no reply to an event that cannot carry a note, which then waits for one that can.
	if !h.Named || e.Kind != event.Prompt && e.Kind != event.CallEnd || len(h.Adapter.Reply(e, "?")) > 0 {
		r.Tell = func(note string) { notes = append(notes, note) }
	}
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
	return h.Adapter.Reply(e, strings.Join(notes, "\n\n")), err
}

func report(st *store.Store, err error) {
	if err != nil {
		st.Report(secret.Mask(err.Error()))
	}
}
