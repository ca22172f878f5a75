package blame

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

// maxCrossings ends a walk through damaged timelines that restore from each other in a circle.
const maxCrossings = 64

// source is a state that a restore took files from.
type source struct {
	place
	snapshot object.ID
	foreign  bool
}

// jump sends a whole trail to the state that a restore went to, if the file is that state's.
func (w *walk) jump(t *trail, step *timeline.Step, touched bool) (bool, error) {
	if step.Restore == nil {
		return false, nil
	}
	from, ok, err := w.source(t, step.Restore.To)
	if !ok || !touched && (step.Restore.Partial || from.foreign) {
		return false, err
	}
	old, err := w.versions.read(address{from.snapshot, t.path})
	if errors.Is(err, object.ErrMissing) {
		return false, nil
	}
	if err != nil || old.blob != t.blob {
		return false, err
	}
	w.send(t, from, old, t.claims)
	t.claims = nil
	return true, nil
}

// seeThrough sends the lines that a restore wrote to where it took them from:
// its target, or the files as the steps that it reverted found them.
func (w *walk) seeThrough(t *trail, step *timeline.Step) error {
	var near, far []source
	refs := []string{step.Restore.To}
	for _, ref := range step.Restore.Reverts {
		refs = append(refs, ref+"^")
	}
	for _, ref := range refs {
		switch from, ok, err := w.source(t, ref); {
		case err != nil:
			return err
		case ok && from.index+1 < len(from.steps) && touches(&from.steps[from.index+1], t.path):
			near = append(near, from)
		case ok: // the file may have had another name
			far = append(far, from)
		}
	}
	slices.SortStableFunc(near, func(a, b source) int { return a.index - b.index })
	for _, from := range append(near, far...) {
		if len(t.claims) == 0 {
			break
		}
		old, err := w.versions.earlier(t.version, from.snapshot)
		if errors.Is(err, object.ErrMissing) {
			t.blind = true
			continue
		} else if err != nil {
			return err
		}
		var kept []claim
		kept, t.claims = divide(t.claims, old.data, t.data)
		w.send(t, from, old, kept)
	}
	return nil
}

func (w *walk) send(t *trail, to source, v *version, claims []claim) {
	next := &trail{place: to.place, version: v, claims: claims, fresh: true, crossings: t.crossings}
	if to.foreign {
		next.crossings++
	}
	w.add(next)
}

// source finds ID:N or ID:N^. It is not ok if that is gone, or not before the trail.
func (w *walk) source(t *trail, ref string) (s source, ok bool, err error) {
	ref, before := strings.CutSuffix(ref, "^")
	id, number, _ := strings.Cut(ref, ":")
	n, numberErr := strconv.Atoi(number)
	if named := numberErr == nil && timeline.CheckID(id) == nil; !named {
		return s, false, nil
	}
	s.steps = t.steps
	if s.foreign = id != t.steps[t.index].Session; s.foreign {
		if s.steps, err = w.h.Steps(timeline.At(w.h.Store, id)); err != nil {
			return s, false, err
		}
	}
	s.index, ok = slices.BinarySearchFunc(s.steps, n, func(step timeline.Step, n int) int { return step.N - n })
	if !ok || s.foreign && t.crossings >= maxCrossings || !s.foreign && s.index >= t.index {
		return s, false, nil
	}
	step := &s.steps[s.index]
	s.snapshot = step.Snapshot
	if before && step.Kind != timeline.Baseline {
		// A call that starts a subagent closes after the subagent's own steps.
		if i := slices.IndexFunc(s.steps[:s.index], func(sub timeline.Step) bool { return sub.Agent != "" && sub.Agent == step.Spawned }); i >= 0 && step.FilesTotal == 0 {
			s.index = i
		}
		s.snapshot = s.steps[s.index].Before
		s.index--
	}
	return s, !s.snapshot.IsZero(), nil
}
