// Package history finds the session and the state that a person means.
package history

import (
	"slices"
	"sort"
	"strings"
	"time"

	"timemachine/internal/base/fail"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/timeline"
)

// History is a project's store with one session chosen.
type History struct {
	Store   *store.Store
	Session *timeline.Session
	// Guessed says that nobody named the session: it is just the latest with steps.
	Guessed bool
	// Vacant, if set, says why Session has no steps: the project has none but pulled ones, which only ID:N reaches.
	Vacant error
	// Tell, if set, hears which step a time or a branch turned out to be.
	Tell func(format string, a ...any)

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

// ShellSession is where a person's commands are recorded in a project that has no session.
const ShellSession = "shell"

// Own returns the session in which to record what is done: the chosen one, unless that was pulled.
func (h *History) Own() *timeline.Session {
	if !h.Session.Pulled() {
		return h.Session
	}
	if latest, err := FindSession(h.Store, ""); err == nil {
		return latest
	}
	return timeline.At(h.Store, ShellSession)
}

// FindSession is Open's choice by itself. A pulled session fits only a name that none of the project's own does.
// The error wraps store.ErrNone if no session fits.
func FindSession(st *store.Store, name string) (*timeline.Session, error) {
	if timeline.CheckID(name) == nil {
		if session := timeline.At(st, name); session.Size() > 0 {
			return session, nil
		}
	}
	if name == "" {
		if session := timeline.Latest(st); session != nil {
			return session, nil
		}
	}
	sessions, err := timeline.InReach(st)
	if err != nil {
		return nil, err
	}
	sessions = slices.DeleteFunc(sessions, func(s *timeline.Session) bool { return !strings.HasPrefix(s.ID, name) || s.Size() == 0 })
	pulled := timeline.PulledLike(st, name)
	if len(sessions) == 0 && name != "" {
		sessions = pulled
	}
	switch {
	case len(sessions) == 0 && len(pulled) > 0:
		return nil, fail.New("%w for %s, and a pulled session is used only by name", store.ErrNone, st.Root).
			Hint("add --session %s, or name a step as %[1]s:3", timeline.ShortID(pulled[0].ID))
	case len(sessions) == 0 && name == "":
		return nil, fail.New("%w for %s", store.ErrNone, st.Root).Hint("let your agent work there, or take a checkpoint with: %s", fail.TM("snap"))
	case len(sessions) == 0:
		return nil, fail.New("%w in a session %q of %s", store.ErrNone, name, st.Root).Hint("list the sessions with: %s", fail.TM("sessions"))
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
	sessions, err := timeline.Begun(h.Store)
	if err != nil {
		return nil, err
	}
	var live []*timeline.Session
	for _, session := range sessions {
		if touched := session.Touched(); !touched.IsZero() && time.Since(touched) > timeline.IdleLimit || session.Size() == 0 {
			continue
		}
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
	return timeline.ByLatest(live), nil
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
	h.Remember(session, steps)
	return steps, nil
}

// Remember takes all of a session's steps from a caller that has read them, so that they are not held twice.
func (h *History) Remember(session *timeline.Session, steps []timeline.Step) {
	if h.steps == nil {
		h.steps = map[string][]timeline.Step{}
	}
	h.steps[session.ID] = steps
}

// step returns a copy of step n, or nil. Unless the session's steps have been read, it parses only that one.
func (h *History) step(session *timeline.Session, n int) (*timeline.Step, error) {
	steps := h.steps[session.ID]
	if i, ok := sort.Find(len(steps), func(i int) int { return n - steps[i].N }); ok {
		return new(steps[i]), nil
	}
	return session.Step(n)
}

// Lineage returns the steps that lead to step n, by number and with n last.
// Steps on other branches are not among them.
func Lineage(steps []timeline.Step, n int) []timeline.Step {
	// A step is large, so the path is found first and copied once.
	var indexes []int
	for i := len(steps) - 1; i >= 0; i-- {
		// A parent lost to a power cut is bridged by the step before it.
		if steps[i].N > n {
			continue
		}
		if indexes = append(indexes, i); steps[i].Parent == nil {
			break
		}
		n = *steps[i].Parent
	}
	path := make([]timeline.Step, 0, len(indexes))
	for _, i := range slices.Backward(indexes) {
		path = append(path, steps[i])
	}
	return path
}

// Brief cuts the UUID in a session's id, or in ID:N, to a prefix that finds
// that session and no other. A name that a person chose stays whole.
func Brief(st *store.Store, name string) string {
	id, _, _ := strings.Cut(name, ":")
	short := timeline.ShortID(id)
	if short == id {
		return name
	}
	if found, err := FindSession(st, short); err != nil || found.ID != id {
		return name
	}
	return short + name[len(id):]
}
