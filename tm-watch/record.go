package main

import (
	"context"
	"crypto/rand"
	"strings"

	"timemachine/internal/agent/hook"
	"timemachine/internal/engine/watch"
	"timemachine/internal/session/event"
	"timemachine/internal/session/record"
)

// recorder does for the store in dir what tm-record does for an event. A panic is left to end the
// process, since a lock or a cache may be in any state: each sender then has tm-record finish its event.
func recorder(dir string) watch.Recorder {
	self := rand.Text()[:10]
	return func(ctx context.Context, e watch.Event) (stdout []byte, taken bool) {
		agent, ok := hook.Agent(e.Args)
		if !ok {
			return nil, false // tm-record knows what they mean
		}
		h := hook.Read(strings.NewReader(e.Payload), agent, e.GiveUp)
		defer h.Close()
		// A typed command needs the sender's own process, in which to run.
		st := h.Store()
		if h.Event.Kind == event.Command || st.Dir != dir || watch.Barred(st) != "" {
			return nil, false
		}
		st.DB = e.DB
		defer st.Kept.Close()
		return h.Record(ctx, record.Delivery{ID: e.ID, Resident: self, Unanswered: e.Unanswered, Abandoned: e.Abandoned}), true
	}
}
