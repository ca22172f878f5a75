// Package history finds the session and the state that a person means.
package history

import (
	"slices"
	"strings"

	"timemachine/internal/fail"
	"timemachine/internal/store"
	"timemachine/internal/timeline"
)

// History is a project's store with one session chosen.
type History struct {
	Store   *store.Store
	Session *timeline.Session
	// Guessed says that nobody named the session: it is just the latest with steps.
	Guessed bool

	steps map[string][]timeline.Step
}

// Open chooses the session whose id is, or alone begins with, name; with no
// name, the latest that has steps.
func Open(st *store.Store, name string) (*History, error) {
	session, err := FindSession(st, name)
	if err != nil {
		return nil, err
	}
	return &History{Store: st, Session: session, Guessed: name == ""}, nil
}

// FindSession is Open's choice by itself. The error wraps store.ErrNone if no session fits.
func FindSession(st *store.Store, name string) (*timeline.Session, error) {
	if timeline.CheckID(name) == nil {
		if session := timeline.At(st, name); session.Size() > 0 {
			return session, nil
		}
	}
	sessions, err := timeline.Sessions(st)
	if err != nil {
		return nil, err
	}
	sessions = slices.DeleteFunc(sessions, func(s *timeline.Session) bool { return !strings.HasPrefix(s.ID, name) })
	switch {
	case len(sessions) == 0 && name == "":
		return nil, fail.New("%w for %s", store.ErrNone, st.Root).Hint("let Claude Code work there, or take a checkpoint with: tm snap")
	case len(sessions) == 0:
		return nil, fail.New("%w in a session %q of %s", store.ErrNone, name, st.Root).Hint("list the sessions with: tm sessions")
	case len(sessions) > 1 && name != "":
		return nil, fail.Usage("%q begins %d sessions, such as %s and %s", name, len(sessions), sessions[0].ID, sessions[1].ID).Hint("give more of the id")
	}
	return sessions[0], nil
}

// Ambiguous returns the live sessions if the chosen one is a guess among
// several of them, in which case nothing may act on it.
func (h *History) Ambiguous() ([]*timeline.Session, error) {
	if !h.Guessed {
		return nil, nil
	}
	sessions, err := timeline.Sessions(h.Store)
	if err != nil {
		return nil, err
	}
	var live []*timeline.Session
	for _, session := range sessions {
		state, err := session.State()
		if err != nil {
			return nil, err
		}
		if state.Live() {
			live = append(live, session)
		}
	}
	if len(live) < 2 {
		return nil, nil
	}
	return live, nil
}

// Steps returns a session's steps by number, reading them once.
func (h *History) Steps(session *timeline.Session) ([]timeline.Step, error) {
	if steps, ok := h.steps[session.ID]; ok {
		return steps, nil
	}
	steps, err := session.Steps()
	if err != nil {
		return nil, err
	}
	if h.steps == nil {
		h.steps = map[string][]timeline.Step{}
	}
	h.steps[session.ID] = steps
	return steps, nil
}

// Lineage returns the steps that lead to step n, by number and with n last.
// Steps on other branches are not among them.
func Lineage(steps []timeline.Step, n int) []timeline.Step {
	var path []timeline.Step
	for _, step := range slices.Backward(steps) {
		// A parent lost to a power cut is bridged by the step before it.
		if step.N > n {
			continue
		}
		if path = append(path, step); step.Parent == nil {
			break
		}
		n = *step.Parent
	}
	slices.Reverse(path)
	return path
}
