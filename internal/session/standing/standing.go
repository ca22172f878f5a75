// Package standing works out which steps' changes are still in the project, after
// every way of going back since, in whichever session that was recorded.
//
// Each file that a step changed is followed by itself through those moves. They
// come in the order of time, not of parents, because that is the order in which
// the disk changed. An ordinary edit is no move: a step whose lines were later
// rewritten is still kept.
package standing

import (
	"slices"

	"timemachine/internal/engine/store"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
)

// Fill sets Standing on those of the steps that changed files. They may be of any
// sessions, in any order. It parses only the restores since the earliest of them.
func Fill(st *store.Store, steps []timeline.Step) error { return FillAt(st, steps, nil) }

// FillAt is Fill as things stood right after the step until; nil means now.
func FillAt(st *store.Store, steps []timeline.Step, until *timeline.Step) error {
	r, err := read(st, steps, until)
	if err != nil {
		return err
	}
	for i := range steps {
		if step := &steps[i]; step.FilesTotal > 0 && step.Kind != timeline.Baseline {
			step.Standing = r.of(step)
		}
	}
	return nil
}

func (r *replay) of(step *timeline.Step) timeline.Standing {
	if len(r.moves) == 0 || !after(r.moves[len(r.moves)-1].Step, step) {
		return timeline.Kept
	}
	var sum timeline.Standing
	for _, path := range history.PathsOf(r.store.DB, step) {
		one := timeline.Kept
		if r.follow(step, filePart{r, step, path}) != nil {
			one = timeline.Undone
		}
		if sum = sum.With(one); sum == timeline.Partly {
			break
		}
	}
	return sum
}

// UndonePaths returns those of a step's paths whose changes have been taken out.
func UndonePaths(st *store.Store, step *timeline.Step) (map[string]bool, error) {
	r, err := read(st, []timeline.Step{*step}, nil)
	if err != nil {
		return nil, err
	}
	undone := map[string]bool{}
	for _, path := range history.PathsOf(st.DB, step) {
		if r.follow(step, filePart{r, step, path}) != nil {
			undone[path] = true
		}
	}
	return undone, nil
}

// Removals maps a step's number to the command that took the step out as a whole.
// That may have left some files, as with --exclude: undo still goes on to the step before.
type Removals struct {
	Files map[int]*timeline.Step
	// Ignored is for the kept copies of ignored files, which a restore leaves alone.
	Ignored map[int]*timeline.Step
}

// Removed returns the Removals of one session's steps.
func Removed(st *store.Store, steps []timeline.Step) (Removals, error) {
	out := Removals{map[int]*timeline.Step{}, map[int]*timeline.Step{}}
	r, err := read(st, steps, nil)
	if err != nil {
		return out, err
	}
	for i := range steps {
		step := &steps[i]
		if by := r.follow(step, wholeStep{step, step.Before != step.Snapshot}); by != nil {
			out.Files[step.N] = by
		}
		if by := r.follow(step, wholeStep{step, false}); by != nil {
			out.Ignored[step.N] = by
		}
	}
	return out, nil
}

// A part is what is followed of a step.
type part interface {
	// reached reports whether the move decides the part, given that it would take it out or bring it in,
	// and whether it thereby reverses an earlier move.
	reached(m *move, out, reverses bool) bool
	// seen tells from the files' contents, where the order of steps cannot, whether the move left the part out.
	seen(m *move) (out, known bool)
}

// follow returns the move by which a part of step is out, or nil if it stands.
func (r *replay) follow(step *timeline.Step, p part) (by *timeline.Step) {
	// wasOut[i] is how things stood before move i.
	wasOut := append(r.scratch[:0], false)
	for _, m := range r.moves {
		if !after(m.Step, step) {
			wasOut = append(wasOut, by != nil)
			continue
		}
		out, reverses := r.reverses(m, step, wasOut)
		decided := reverses
		if !reverses {
			out, decided = r.intends(m, step, wasOut)
		}
		decided = decided && p.reached(m, out, reverses)
		if seen, known := p.seen(m); known {
			out, decided = seen, true
		}
		if decided && !out {
			by = nil
		} else if decided && by == nil {
			by = m.Step
		}
		wasOut = append(wasOut, by != nil)
	}
	r.scratch = wasOut
	return by
}

// reverses reports whether m takes back a move that changed the part's standing, and how it stood before.
func (r *replay) reverses(m *move, step *timeline.Step, wasOut []bool) (out, ok bool) {
	for _, j := range m.takesBack {
		if after(r.moves[j].Step, step) && wasOut[j] != wasOut[j+1] {
			return wasOut[j], true
		}
	}
	return false, false
}

// intends says what a move does to a step, on the paths that it reaches.
func (r *replay) intends(m *move, step *timeline.Step, wasOut []bool) (out, decided bool) {
	if out, named := m.takesOut[refOf(step)]; named {
		return out, true
	}
	if m.to == nil {
		return false, false
	}
	made := after(m.to, step) || !m.toBefore && refOf(m.to) == refOf(step)
	// A step with no move between it and that state stood then.
	return !made || m.movesThen > 0 && after(r.moves[m.movesThen-1].Step, step) && wasOut[m.movesThen], true
}

// wholeStep is a step as undo counts it. Unless restored is set, only reverts reach it.
type wholeStep struct {
	step     *timeline.Step
	restored bool
}

func (w wholeStep) reached(m *move, out, reverses bool) bool {
	switch {
	case m.Restore.Journal == "":
		return false
	case m.isTakeBack():
		return reverses || w.restored && !out && m.touchesAny(w.step)
	case !w.restored && (m.to != nil || len(m.Restore.Picks) > 0):
		return false
	}
	return !m.Restore.Partial || !out && m.touchesAny(w.step)
}

func (wholeStep) seen(*move) (out, known bool) { return false, false }

// filePart is what a step did to one path.
type filePart struct {
	*replay
	step *timeline.Step
	path string
}

func (f filePart) reached(m *move, _, reverses bool) bool {
	switch {
	case m.touched[f.path]:
		return true
	case m.Restore.Partial || m.Restore.Journal == "":
		// A revert finds a file under the name that it has since been given.
		return m.to == nil && slices.ContainsFunc(f.laterNames(f.path), func(name string) bool { return m.touched[name] })
	case m.isTakeBack():
		return reverses
	}
	return !f.leftAlone(m, f.path)
}

// seen serves a change that was only noticed at its step, and so may be older
// than a state that comes before it, and a move whose aim is no longer on record.
func (f filePart) seen(m *move) (out, known bool) {
	aimless := m.to == nil && !m.Restore.Merges()
	if aimless && !m.touched[f.path] || !aimless && (f.step.Kind != timeline.External || !m.touched[f.path] && m.Restore.Partial) {
		return false, false
	}
	switch {
	case f.same(f.path, m.Snapshot, f.step.Snapshot):
		return false, m.touched[f.path] || m.to != nil && m.to.Session != f.step.Session
	case f.same(f.path, m.Snapshot, f.step.Before):
		return true, m.touched[f.path]
	}
	return false, false
}
