package revert

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"timemachine/internal/session/timeline"
	"timemachine/internal/undo/restore"
)

// removed maps each step whose changes were taken out to the step that did it.
type removed map[int]int

// move is what one way of going back did to the removed steps.
type move struct {
	n             int
	before, after removed
}

// takenOut replays a session's ways of going back. It follows the order of
// time, not of parents, because that is the order in which the disk changed.
// Without restores it gives the standing of ignored files, which those leave alone.
func takenOut(steps []timeline.Step, restores bool) removed {
	out := removed{}
	var moves []move
	for i := range steps {
		step := &steps[i]
		if step.Restore == nil || step.Restore.Journal == "" {
			continue
		}
		next := maps.Clone(out)
		to, before, here := localStep(step.Session, step.Restore.To)
		switch {
		case step.Restore.Verb == restore.VerbTakeBack:
			if j := slices.IndexFunc(moves, func(m move) bool { return m.n == to }); here && j >= 0 {
				next.takeBack(moves[j], step.N)
			}
		case here && !restores:
		case here:
			if before {
				to--
			}
			next.goTo(steps[:i], to, removedAt(moves, to), step)
		case !step.Restore.Partial:
			for _, ref := range step.Restore.Reverts {
				if n, _, here := localStep(step.Session, ref); here {
					next[n] = step.N
				}
			}
		}
		moves, out = append(moves, move{step.N, out, next}), next
	}
	return out
}

// localStep reads ID:N or ID:N^; ok is false for a step of another session.
func localStep(session, ref string) (n int, before, ok bool) {
	ref, ok = strings.CutPrefix(ref, session+":")
	ref, before = strings.CutSuffix(ref, "^")
	n, err := strconv.Atoi(ref)
	return n, before, ok && err == nil
}

func removedAt(moves []move, n int) removed {
	for _, m := range slices.Backward(moves) {
		if m.n <= n {
			return m.after
		}
	}
	return nil
}

func (r removed) takeBack(m move, by int) {
	for n := range m.after {
		if m.before[n] == 0 {
			delete(r, n)
		}
	}
	for n := range m.before {
		if m.after[n] == 0 {
			r[n] = by
		}
	}
}

// goTo accounts for a restore to step to, at which time the steps in then were
// out. A restore of some paths removes no step, but can bring back part of one.
func (r removed) goTo(earlier []timeline.Step, to int, then removed, by *timeline.Step) {
	touched := map[string]bool{}
	for _, f := range by.Files {
		touched[f.Name()] = true
	}
	for _, step := range earlier {
		stood := step.N <= to && then[step.N] == 0
		switch {
		case step.Before == step.Snapshot:
		case stood && (!by.Restore.Partial || slices.ContainsFunc(step.Files, func(f timeline.File) bool { return touched[f.Name()] })):
			delete(r, step.N)
		case !stood && !by.Restore.Partial && r[step.N] == 0:
			r[step.N] = by.N
		}
	}
}
