package logview

import (
	"slices"

	"timemachine/internal/engine/store"
	"timemachine/internal/session/standing"
	"timemachine/internal/session/timeline"
)

// lookBehind is how many hidden steps are read to tell what is new in the first shown.
const lookBehind = 30

// Window is the part of a session that a tree shows.
type Window struct {
	Session string
	State   *timeline.State
	// Steps are the ones to show, by number.
	Steps []timeline.Step
	// Hidden counts the earlier steps that the limit left out.
	Hidden int

	root string
	// around holds Steps and their neighbours, by number.
	around []timeline.Step
	open   []timeline.Call
	turns  map[int]timeline.Turn
	// captions is empty until ReadPrompts.
	captions map[int]Caption
}

// Read returns the last limit steps that pass the filter; 0 is no limit. With a
// limit and no filter it costs the same in a session of any length.
func Read(st *store.Store, session *timeline.Session, filter Filter, limit int) (*Window, error) {
	state, err := session.State()
	if err != nil {
		return nil, err
	}
	w := &Window{Session: session.ID, State: state, root: st.Root}
	tailOnly := filter.IsZero() && limit > 0 && limit < state.Steps-lookBehind
	if tailOnly {
		w.around, err = session.Tail(limit+lookBehind, nil)
	} else {
		w.around, err = session.Steps()
	}
	if err != nil {
		return nil, err
	}
	if err := standing.Fill(st, w.around); err != nil {
		return nil, err
	}
	if w.Steps, err = filter.Apply(st, w.around); err != nil {
		return nil, err
	}
	if limit > 0 && len(w.Steps) > limit {
		w.Steps, w.Hidden = w.Steps[len(w.Steps)-limit:], len(w.Steps)-limit
	}
	if tailOnly {
		w.Hidden = state.Steps - len(w.Steps)
	}
	if filter.IsZero() {
		// A call may have become a step since the state was read.
		w.open = slices.DeleteFunc(slices.Clone(state.Open), func(c timeline.Call) bool {
			return slices.ContainsFunc(w.around, func(s timeline.Step) bool { return s.N > state.Last && s.CallID == c.Step.CallID })
		})
	}
	return w, w.readTurns(session)
}

func (w *Window) readTurns(session *timeline.Session) (err error) {
	first := w.State.Turn
	for i := range w.Steps {
		if turn := w.Steps[i].Turn; turn > 0 {
			first = min(first, turn)
		}
	}
	w.turns, err = session.Turns(first)
	return err
}
