package record

import (
	"math"
	"time"

	"timemachine/internal/session/event"
	"timemachine/internal/session/ledger"
	"timemachine/internal/session/notice"
	"timemachine/internal/session/timeline"
)

// hasNotice reports whether there are restores to tell of, and this event can carry them.
func (r *Recorder) hasNotice(state *timeline.State, e *event.Event) (bool, error) {
	if r.Tell == nil {
		return false, nil
	}
	if state.Heard == nil {
		mark, err := r.firstMark(state, e)
		if err != nil {
			return false, err
		}
		state.Heard, state.Told = &mark, nil
	}
	return reachesModel(e) && !state.Heard.Equal(notice.End(r.Store)), nil
}

// reachesModel reports whether the main loop is sure to read the answer to e.
// A tentative prompt may never get to the model; if it does, its first call carries the note.
func reachesModel(e *event.Event) bool {
	switch e.Kind {
	case event.Prompt:
		return e.Subagent == "" && !e.Tentative
	case event.CallEnd:
		return e.Subagent == "" && !e.Calls[0].Scripted && e.Calls[0].Outcome.Status != timeline.Denied
	}
	return false
}

// firstMark says which restores are new to a session that has no mark.
func (r *Recorder) firstMark(state *timeline.State, e *event.Event) (time.Time, error) {
	switch {
	case state.Told != nil:
		return r.heard(r.Session, state)
	case !state.Started.IsZero():
		return notice.At(r.Store, state.Started, math.MaxInt64)
	case e.Origin == event.Resumed:
		return time.Time{}, nil // its conversation is older than anything known of it
	case e.Origin != event.Forked:
		return notice.End(r.Store), nil
	}
	// The host does not name the parent, so a fork hears what any session has yet to.
	mark := notice.End(r.Store)
	sessions, err := timeline.Sessions(r.Store)
	for _, session := range sessions {
		if other, err := session.State(); err == nil && (other.Heard != nil || other.Told != nil) {
			if heard, err := r.heard(session, other); err == nil && heard.Before(mark) {
				mark = heard
			}
		}
	}
	return mark, err
}

// heard returns a session's mark, or makes one of its offset. That may point into a list
// which was since deleted, so nothing counts as heard that is later than the agent's last work.
func (r *Recorder) heard(session *timeline.Session, state *timeline.State) (time.Time, error) {
	if state.Heard != nil {
		return *state.Heard, nil
	}
	turns, _ := session.Turns(state.Turn) // without them, a restore is at worst told twice
	worked := turns[state.Turn].Time
	if steps, _ := session.Tail(1, (*timeline.Step).ByAgent); len(steps) > 0 && steps[0].Time.After(worked) {
		worked = steps[0].Time
	}
	return notice.At(r.Store, worked, *state.Told)
}

// tell hands the note over once, however many hooks run side by side. It is an
// event's last act, so a hook killed during its snapshot leaves the note for the next.
func (r *Recorder) tell(todo *work) error {
	if !todo.hasNotice || r.Delivery.Resident != "" && r.Delivery.Abandoned() {
		return nil
	}
	return ledger.Write(r.Store, r.Session, func(b *ledger.Book) error {
		if b.State.Heard == nil {
			return nil // the state was lost meanwhile; the next event starts over
		}
		receipt := r.Delivery.receipt(b.State)
		if receipt != nil && receipt.Note != "" {
			r.Tell(receipt.Note) // the answer that had it was lost
			return nil
		}
		note, next, err := notice.Since(r.Store, *b.State.Heard)
		if b.State.Heard = &next; note != "" {
			r.Tell(note)
			if receipt != nil {
				receipt.Note = note
			}
		}
		return err
	})
}
