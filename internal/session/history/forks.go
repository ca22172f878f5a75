package history

import (
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/origin"
	"timemachine/internal/session/timeline"
)

// ReachBack lets a fork read the steps that led to it, and their files, through any number of forks.
// It tells where it cannot go on. Nothing that records or restores a borrowed state may follow,
// since the fork's store would then depend on objects that it does not hold.
func (h *History) ReachBack() {
	if h.Store.Borrowed != nil {
		return
	}
	h.Store.Borrowed = map[string]store.Loan{}
	seen := map[string]bool{}
	for st := h.Store; st != nil && !seen[st.Dir]; {
		seen[st.Dir] = true
		var err error
		if st, err = h.borrowOriginal(st); err != nil && h.Tell != nil {
			h.Tell("the steps before the fork cannot be read, so its first files count as the baseline: %v", err)
		}
	}
}

// ReachFor is ReachBack if one of these states is in a session that the project does not have.
func (h *History) ReachFor(names ...string) {
	for _, name := range names {
		if id, _, named := strings.Cut(name, ":"); named && !strings.HasPrefix(name, TimePrefix) {
			if _, err := FindSession(h.Store, id); errors.Is(err, store.ErrNone) {
				h.ReachBack()
			}
		}
	}
}

// borrowOriginal borrows from the store that fork came from, and returns it; nil if there is none.
func (h *History) borrowOriginal(fork *store.Store) (*store.Store, error) {
	link, err := origin.OfProject(fork)
	if link == nil {
		return nil, err
	}
	// An earlier folder of the same name leaves sessions that did not lead here.
	own, err := timeline.Begun(fork)
	if err != nil {
		return nil, err
	}
	for _, s := range own {
		if state, err := s.State(); err == nil && s.ID != link.To.Session && state.LastStep.Before(link.Time) {
			if s.Dir == h.Session.Dir {
				return nil, nil
			}
			h.hide(s)
		}
	}
	st, from, err := link.From.Open(h.Store.Settings)
	if errors.Is(err, store.ErrNone) {
		return nil, fail.New("the history of the original, %s, is gone", link.From.Root)
	} else if err != nil {
		return nil, err
	}
	point, err := from.Step(link.Step)
	if err != nil {
		return nil, err
	}
	if point == nil || point.Time.After(link.Time) { // a session's name can be used again
		return nil, fail.New("step %d of the original, %s, is gone", link.Step, st.Root)
	}
	sessions, err := timeline.Beside(st, from.ID)
	if err != nil {
		return nil, err
	}
	for _, s := range sessions {
		shows := func(_ int, at time.Time) bool { return !at.After(point.Time) }
		if s.ID == from.ID {
			shows = func(n int, _ time.Time) bool { return n == 0 || n < link.Step || n == link.Step && !link.Before }
		}
		h.Store.Borrowed[h.freeName(s.ID)] = store.Loan{Root: st.Root, Dir: s.Dir, Pulled: s.Pulled(), Shows: shows}
	}
	if from.Pulled() {
		h.Store.DB.Borrow(timeline.PulledObjects(from.Dir))
		return nil, nil
	}
	h.Store.DB.Borrow(st.DB)
	return st, nil
}

// Inherited returns the session that another was forked from, and the steps that led to the fork point.
// Both are nil for a session that is no fork, and for an original out of reach, which ReachBack tells of.
func (h *History) Inherited(fork *timeline.Session) (*timeline.Session, []timeline.Step) {
	link, _ := origin.Of(fork)
	if link == nil {
		return nil, nil
	}
	st, from, err := link.From.Open(h.Store.Settings)
	if err != nil {
		return nil, nil
	}
	defer st.Close()
	id := from.ID
	for name, loan := range h.Store.Borrowed {
		if loan.Dir == from.Dir {
			id = name
		}
	}
	session := timeline.At(h.Store, id)
	steps, err := h.Steps(session)
	if err != nil || session.Dir != from.Dir || len(steps) == 0 || steps[0].Time.After(link.Time) {
		return nil, nil
	}
	steps = slices.DeleteFunc(slices.Clone(steps), func(s timeline.Step) bool { return s.N > link.Step || link.Before && s.N == link.Step && s.N > 0 })
	return session, Lineage(steps, steps[len(steps)-1].N)
}

func (h *History) hide(s *timeline.Session) {
	id := s.ID
	for name, loan := range h.Store.Borrowed {
		if loan.Dir == s.Dir {
			id = name
		}
	}
	h.Store.Borrowed[id] = store.Loan{Root: h.Store.Root, Dir: s.Dir, Shows: func(int, time.Time) bool { return false }}
}

// freeName tells a borrowed session from one that has the same id here, as "shell" may.
func (h *History) freeName(id string) string {
	name := id
	for i := 1; disk.Exists(timeline.At(h.Store, name).Dir); i++ {
		name = "origin" + strconv.Itoa(i) + "-" + id
	}
	return name
}

// relatives lists the other ends of the project's forks.
func (h *History) relatives() (ends []origin.End) {
	if link, _ := origin.OfProject(h.Store); link != nil { // tm sessions reports what cannot be read
		ends = append(ends, link.From)
	}
	sessions, _ := timeline.Begun(h.Store)
	for _, s := range append(sessions, timeline.Pulled(h.Store)...) {
		links, _ := origin.Forks(s)
		for _, link := range links {
			ends = append(ends, link.To)
		}
	}
	return ends
}

// relative opens the fork or original that has this session.
func (h *History) relative(id string) (*History, error) {
	var found *History
	var gone error
	for _, end := range h.relatives() {
		st, _, err := end.Open(h.Store.Settings)
		if err != nil {
			if strings.HasPrefix(end.Session, id) {
				gone = fail.New("the history of session %s, in %s, is gone", timeline.ShortID(end.Session), end.Root)
			}
			continue
		}
		other, err := Open(st, id)
		switch {
		case errors.Is(err, store.ErrNone):
		case err != nil:
			return nil, err
		case found != nil && found.Session.Dir != other.Session.Dir:
			return nil, fail.Usage("%q begins sessions in both %s and %s", id, found.Store.Root, st.Root).Hint("give more of the id, or the folder")
		default:
			found = other
		}
	}
	if found != nil {
		return found, nil
	}
	return nil, gone
}

// inFolder opens the latest session of the project in a folder; nil if name is no project's folder.
// A fork or the original is also known by its folder's last name.
func (h *History) inFolder(name string) (*History, error) {
	root := origin.RootIn(h.Store, name)
	if root == h.Store.Root {
		return h, nil
	}
	st, err := store.Open(h.Store.Settings, root)
	if err == nil {
		return Open(st, "")
	} else if !errors.Is(err, store.ErrNone) {
		return nil, err
	}
	var found *store.Store
	for _, end := range h.relatives() {
		if string(end.Root) != root && filepath.Base(string(end.Root)) != name {
			continue
		}
		if st, _, err = end.Open(h.Store.Settings); err != nil {
			return nil, fail.New("the history of %s is gone", end.Root).Hint("list the forks with: %s", fail.TM("sessions"))
		}
		if found != nil && found.Dir != st.Dir {
			return nil, fail.Usage("%q names both %s and %s", name, found.Root, st.Root).Hint("give the folder's path")
		}
		found = st
	}
	if found == nil {
		return nil, nil
	}
	return Open(found, "")
}

// forkPoint is the index in from's path of the step that fork's session was forked from, or -1.
func forkPoint(from, fork *Side) int {
	link, _ := origin.Of(fork.Session) // then the files tell where the two part
	if link == nil || link.From.Session != from.Session.ID {
		return -1
	}
	for i, step := range from.Path {
		if step.N == link.Step && !step.Time.After(link.Time) {
			if link.Before && i > 0 {
				return i - 1
			}
			return i
		}
	}
	return -1
}
