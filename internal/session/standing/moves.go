package standing

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
)

type ref struct {
	session string
	n       int
}

func refOf(step *timeline.Step) ref { return ref{step.Session, step.N} }

// parseRef reads ID:N.
func parseRef(text string) (ref, bool) {
	session, number, _ := strings.Cut(text, ":")
	n, err := strconv.Atoi(number)
	return ref{session, n}, err == nil && timeline.CheckID(session) == nil
}

// after reports whether a came later than b. Within a session the numbers decide, since a clock can be set back.
func after(a, b *timeline.Step) bool {
	if a.Session == b.Session {
		return a.N > b.N
	}
	return a.Time.After(b.Time)
}

// move is a step that went back: a restore, revert, pick, undo, branch, rollback or recover.
type move struct {
	*timeline.Step
	touched map[string]bool
	// to is the state that it went to, or with toBefore the state before that step.
	// movesThen counts the moves that the state includes.
	to        *timeline.Step
	toBefore  bool
	movesThen int
	// takesOut has the steps that it names: true for a revert, false for a pick.
	takesOut map[ref]bool
	// takesBack lists the earlier moves that it reverses.
	takesBack []int
	// left is filled when first needed.
	left func(path string) bool
}

func (m *move) isTakeBack() bool { return m.Restore.Verb == timeline.VerbTakeBack }

func (m *move) goal() object.ID {
	if m.toBefore {
		return m.to.Before
	}
	return m.to.Snapshot
}

func (m *move) touchesAny(step *timeline.Step) bool {
	return slices.ContainsFunc(step.Files, func(f timeline.File) bool { return m.touched[f.Name()] })
}

// replay holds the moves that can bear on some steps, oldest first.
type replay struct {
	store *store.Store
	moves []*move
	// steps holds those at hand, and renamed the new names that they gave to each path.
	steps   map[ref]*timeline.Step
	renamed map[string][]string
	scratch []bool
}

func read(st *store.Store, steps []timeline.Step, until *timeline.Step) (*replay, error) {
	r := &replay{store: st, steps: map[ref]*timeline.Step{}, renamed: map[string][]string{}}
	if len(steps) == 0 {
		return r, nil
	}
	since, first := steps[0].Time, map[string]int{}
	for i := range steps {
		step := &steps[i]
		if n, ok := first[step.Session]; !ok || step.N < n {
			first[step.Session] = step.N
		}
		if step.Time.Before(since) {
			since = step.Time
		}
	}
	if len(steps) == 0 {
		return r, nil
	}
	sessions, err := timeline.Beside(st, steps[0].Session)
	if err != nil {
		return nil, err
	}
	for _, session := range sessions {
		oldest, own := first[session.ID]
		if !own && session.Touched().Before(since) {
			continue
		}
		var found []*move
		err := session.RestoresBackward(func(n int, at time.Time) bool { return !at.After(since) && (!own || n <= oldest) }, func(step *timeline.Step) {
			if until == nil || !after(step, until) {
				found = append(found, &move{Step: step})
			}
		})
		if err != nil && own { // another session's damage is for its own readers to report
			return nil, err
		}
		slices.Reverse(found)
		r.moves = merge(r.moves, found)
	}
	if len(r.moves) > 0 {
		r.index(steps)
	}
	return r, nil
}

// merge keeps the order of each list.
func merge(a, b []*move) (both []*move) {
	for len(a) > 0 && len(b) > 0 {
		if after(a[0].Step, b[0].Step) {
			a, b = b, a
		}
		both, a = append(both, a[0]), a[1:]
	}
	return slices.Concat(both, a, b)
}

func (r *replay) index(steps []timeline.Step) {
	for i := range steps {
		r.steps[refOf(&steps[i])] = &steps[i]
		for _, f := range steps[i].Files {
			if f.From != "" {
				r.renamed[f.OldName()] = append(r.renamed[f.OldName()], f.Name())
			}
		}
	}
	whole := r.moves
	r.moves = nil
	for _, m := range whole {
		r.steps[refOf(m.Step)] = m.Step
		for _, part := range r.split(m.Step) {
			r.aim(part, r.moves)
			r.moves = append(r.moves, part)
		}
	}
}

// split gives a move for each state that the step went to. Only a recover has several:
// each file comes from the last of them that holds it.
func (r *replay) split(step *timeline.Step) []*move {
	var moves []*move
	for _, state := range append([]string{step.Restore.To}, step.Restore.From...) {
		to, before := strings.CutSuffix(state, "^")
		moves = append(moves, &move{Step: step, touched: map[string]bool{}, to: r.find(to), toBefore: before})
	}
	for _, path := range history.PathsOf(r.store.DB, step) {
		last := moves[0]
		for _, m := range moves[1:] {
			if m.to != nil && (last.to == nil || after(m.to, last.to)) && r.same(path, step.Snapshot, m.goal()) {
				last = m
			}
		}
		last.touched[path] = true
	}
	return moves
}

// aim works out what a move was about.
func (r *replay) aim(m *move, earlier []*move) {
	m.takesOut = map[ref]bool{}
	for _, text := range slices.Concat(m.Restore.Reverts, m.Restore.Picks) {
		if step, ok := parseRef(text); ok {
			m.takesOut[step] = len(m.Restore.Picks) == 0
		}
	}
	if m.Restore.Merges() {
		m.to, m.toBefore = nil, false
	}
	for j, other := range slices.Backward(earlier) {
		// A restore that was cut off is taken back alone, or with the step that finished it.
		next := m.to
		if next == nil && m.Restore.To == "" {
			next = m.Step
		}
		if m.isTakeBack() && next != nil && other.Restore.Journal == "" && refOf(other.Step) == (ref{next.Session, next.N - 1}) {
			m.to, m.toBefore = other.Step, true
		}
		// To revert a pick is to take it back, and to pick it is to pick its steps again.
		out, named := m.takesOut[refOf(other.Step)]
		if out || m.isTakeBack() && m.to != nil && refOf(m.to) == refOf(other.Step) {
			m.takesBack = slices.Insert(m.takesBack, 0, j)
		} else if named {
			maps.Copy(m.takesOut, other.takesOut)
		}
	}
	for j, other := range earlier {
		if m.to != nil && (after(m.to, other.Step) || !m.toBefore && refOf(m.to) == refOf(other.Step)) {
			m.movesThen = j + 1
		}
	}
}

// Find returns the step ID:N, or nil if it was forgotten or cannot be read.
func Find(st *store.Store, text string) (step *timeline.Step) {
	if at, ok := parseRef(text); ok {
		step, _ = timeline.At(st, at.session).Step(at.n)
	}
	return step
}

func (r *replay) find(text string) *timeline.Step {
	at, ok := parseRef(text)
	if ok && r.steps[at] == nil {
		r.steps[at] = Find(r.store, text)
	}
	return r.steps[at]
}

// leftAlone reports whether a move of the whole project, which did not touch path, would have had to.
func (r *replay) leftAlone(m *move, path string) bool {
	if m.left == nil {
		m.left = r.leftBy(m)
	}
	return m.left(path) || slices.ContainsFunc(m.Restore.Excluded, func(p timeline.Path) bool { return snapshot.Within(path, p.Name()) })
}

func (r *replay) leftBy(m *move) func(path string) bool {
	named := slices.Concat(m.Restore.Reverts, m.Restore.Picks)
	if len(named) == 0 {
		missed := r.differing(m.Restore.Goal, m.Snapshot)
		return func(path string) bool { return missed[path] }
	}
	first, last := r.find(named[0]), r.find(named[len(named)-1])
	if first == nil || last == nil {
		return func(string) bool { return false }
	}
	// The file is still as the steps left it, as git's own changes are, or after a pick as they found it.
	start := last.Snapshot
	if len(m.Restore.Picks) > 0 {
		start = first.Before
	}
	made, since := r.differing(first.Before, last.Snapshot), r.differing(start, m.Snapshot)
	return func(path string) bool { return made[path] && !since[path] }
}

// differing is empty if a snapshot is gone, so that the records alone decide.
func (r *replay) differing(a, b object.ID) map[string]bool {
	paths := map[string]bool{}
	list, _ := history.Differing(r.store.DB, a, b)
	for _, path := range list {
		paths[path] = true
	}
	return paths
}

func (r *replay) same(path string, a, b object.ID) bool {
	x, errA := snapshot.Peek(r.store.DB, a, path)
	y, errB := snapshot.Peek(r.store.DB, b, path)
	return errA == nil && errB == nil && x == y
}

func (r *replay) laterNames(path string) []string {
	names := slices.Clone(r.renamed[path])
	for i := 0; i < len(names); i++ {
		for _, name := range r.renamed[names[i]] {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}
