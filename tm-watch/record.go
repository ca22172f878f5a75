package main

import (
	"context"
	"crypto/rand"
	"strings"

	"timemachine/internal/agent/hook"
	"timemachine/internal/engine/watch"
	"timemachine/internal/session/record"
)

// recorder does for the store in dir what tm-record does for an event. A panic is left to end the
// process, since a lock or a cache may be in any state: each sender then has tm-record finish its event.
func recorder(dir string) watch.Recorder {
	self := rand.Text()[:10]
	return func(ctx context.Context, e watch.Event) (stdout []byte, taken bool) {
		if len(e.Args) > 0 {
			return nil, false // tm-record knows what they mean
		}
		h := hook.Read(strings.NewReader(e.Payload), e.GiveUp)
		defer h.Close()
		if st := h.Store(); st.Dir != dir || watch.Barred(st) != "" {
			return nil, false
		}
		return h.Record(ctx, record.Delivery{ID: e.ID, Resident: self, Unanswered: e.Unanswered, Abandoned: e.Abandoned}), true
	}
}
