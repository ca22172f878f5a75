// Package record turns an agent's events into steps.
//
// Several events are handled at once, in one process or in many. An event first
// notes what it knows in the session's state. Only then, and only if it must,
// does it wait for a snapshot; if it is killed meanwhile, a later event
// finishes the job from that note.
package record

import (
	"context"
	"errors"

	"timemachine/internal/engine/store"
	"timemachine/internal/session/event"
	"timemachine/internal/session/ledger"
	"timemachine/internal/session/timeline"
)

// Recorder records into one session of one project.
type Recorder struct {
	Store   *store.Store
	Session *timeline.Session
	// InHook says that the agent is waiting. Slow work then goes to tm-record's verbs
	// "finish" and "warm", in the background. Otherwise a snapshot takes as long as it takes.
	InHook bool
	// Tell, if set, takes a note for the model, to go with the answer to the event.
	Tell     func(note string)
	Delivery Delivery

	outer *outer // nil unless the project is a worktree that another passes events to
}

// Handle records one event.
func (r *Recorder) Handle(ctx context.Context, e *event.Event) error {
	if e.Kind == event.Ignored {
		return nil
	}
	defer r.warm(e)
	r.Session.Hurried, r.Session.Resident = r.InHook, r.Delivery.Resident != ""
	cwd := r.Store.Relocate(store.Resolve(e.Cwd))
	var todo work
	err := r.writeInOrder(ctx, e, func(b *ledger.Book) error { return r.note(b, e, cwd, &todo) })
	return errors.Join(err, r.forward(ctx, e, &todo), r.visit(ctx, &todo), r.snapshot(ctx, &todo), r.startTurnEnd(ctx, &todo), r.amend(e, &todo), r.tell(&todo))
}
