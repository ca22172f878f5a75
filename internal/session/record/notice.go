package record

import (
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
	if state.Told == nil {
		offset, err := r.firstOffset(state, e)
		if err != nil {
			return false, err
		}
		state.Told = &offset
	}
	return reachesModel(e) && *state.Told != notice.End(r.Store), nil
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

// firstOffset says which restores are new to a session that has no record of what it heard.
func (r *Recorder) firstOffset(state *timeline.State, e *event.Event) (int64, error) {
	if !state.Started.IsZero() {
		return notice.At(r.Store, state.Started)
	}
	offset := notice.End(r.Store)
	switch e.Origin {
	case event.Resumed:
		return 0, nil // its conversation is older than anything known of it
	case event.Forked:
		// The host does not name the parent, so a fork hears what any session has yet to.
		sessions, err := timeline.Sessions(r.Store)
		for _, session := range sessions {
			if other, err := session.State(); err == nil && other.Told != nil {
				offset = min(offset, *other.Told)
			}
		}
		return offset, err
	}
	return offset, nil
}

// tell hands the note over once, however many hooks run side by side. It is an
// event's last act, so a hook killed during its snapshot leaves the note for the next.
func (r *Recorder) tell(todo *work) error {
	if !todo.hasNotice {
		return nil
	}
	return ledger.Write(r.Store, r.Session, func(b *ledger.Book) error {
		if b.State.Told == nil {
			return nil // the state was lost meanwhile; the next event starts over
		}
		note, next, err := notice.Since(r.Store, *b.State.Told)
		if b.State.Told = &next; note != "" {
			r.Tell(note)
		}
		return err
	})
}
