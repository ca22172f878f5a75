package history

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"timemachine/internal/base/fail"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

// Side is one branch of one session.
type Side struct {
	// Point is the branch's last step, under the name that was typed.
	Point
	// Path is the steps that lead to it.
	Path []timeline.Step
	// History is that of the side's project, which may be a fork or the original.
	History *History
}

// FindSide reads BRANCH, session:ID, session:ID/BRANCH and a project's folder. A session
// alone means the branch that it is on, and a folder its latest session.
func FindSide(h *History, name string) (*Side, error) {
	session, branch := h.Session, name
	rest, other := strings.CutPrefix(name, SessionPrefix)
	if rest == "" || other && rest[0] == '/' {
		return nil, fail.Usage("%q names no branch or session", name).Hint("use a branch's name, session:ID or session:ID/BRANCH")
	}
	if other {
		var id string
		var err error
		id, branch, _ = strings.Cut(rest, "/")
		if session, err = FindSession(h.Store, id); errors.Is(err, store.ErrNone) {
			fork, forkErr := h.relative(id)
			if fork == nil {
				return nil, cmp.Or(forkErr, err)
			}
			h, session = fork, fork.Session
		} else if err != nil {
			return nil, err
		}
	}
	steps, err := h.Steps(session)
	if err != nil {
		return nil, err
	}
	var known []string
	for i, step := range slices.Backward(steps) {
		if branch == "" || strings.EqualFold(step.Branch, branch) {
			return &Side{Point{Name: name, Session: session, Step: &steps[i]}, Lineage(steps, step.N), h}, nil
		}
		if !slices.Contains(known, step.Branch) {
			known = append(known, step.Branch)
		}
	}
	if !other {
		if fork, err := h.inFolder(name); err != nil {
			return nil, err
		} else if fork != nil {
			side, err := FindSide(fork, SessionPrefix+fork.Session.ID)
			if err == nil {
				side.Name = name
			}
			return side, err
		}
		if filepath.IsAbs(name) || name[0] == '.' {
			return nil, fail.Usage("%q names no branch or session, and no folder with a history", name).Hint("list the sessions and forks with: %s", fail.TM("sessions"))
		}
	}
	slices.Sort(known)
	return nil, fail.New("there is no branch %q in session %s", branch, session.ID).
		Hint("its branches are: %s", strings.Join(known, ", ")).
		Hint("name another session as session:ID; for two steps use %s", fail.TM("diff"))
}

// LastTest returns the latest test run, or nil, and the path that it is on: for a fork that has run none, its original's.
func (s *Side) LastTest() (*timeline.Step, []timeline.Step) {
	for session, path := s.Session, s.Path; session != nil; session, path = s.History.Inherited(session) {
		for i, step := range slices.Backward(path) {
			if step.Test != nil {
				return &path[i], path
			}
		}
		s.History.ReachBack()
	}
	return nil, nil
}

// Parting returns the index in each path of the step where they part, or -1 twice
// if they have nothing in common. In one session that is the last step they
// share. For a fork it is the fork point. Else it is where each reached the latest files that both had.
func Parting(a, b *Side) (i, j int) {
	if a.Session.ID == b.Session.ID && a.Session.Dir == b.Session.Dir {
		for i < len(a.Path) && i < len(b.Path) && a.Path[i].N == b.Path[i].N {
			i++
		}
		return i - 1, i - 1
	}
	if i := forkPoint(a, b); i >= 0 {
		return i, 0
	}
	if j := forkPoint(b, a); j >= 0 {
		return 0, j
	}
	i, j = -1, -1
	inB := arrivals(b.Path)
	for id, x := range arrivals(a.Path) {
		if y, ok := inB[id]; ok && (x+y > i+j || x+y == i+j && id.String() < a.Path[i].Snapshot.String()) {
			i, j = x, y
		}
	}
	return i, j
}

// arrivals says at which index the path last came to each snapshot. The steps
// that follow and change nothing, such as test runs, are still the side's own.
func arrivals(path []timeline.Step) map[object.ID]int {
	at := map[object.ID]int{}
	var last object.ID
	for i, step := range path {
		if step.Snapshot != last && !step.Snapshot.IsZero() {
			at[step.Snapshot], last = i, step.Snapshot
		}
	}
	return at
}
