package blame

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

// source is a state that a restore took files from: the one that a step left, or with before the one that it found.
type source struct {
	step     *timeline.Step
	before   bool
	snapshot object.ID
}

// jump sends a whole trail to the state that a restore went to, if the file is that state's.
func (w *walk) jump(t *trail, step *timeline.Step, touched bool) (bool, error) {
	if step.Restore == nil {
		return false, nil
	}
	from, ok, err := w.source(step, step.Restore.To)
	if !ok || !touched && (step.Restore.Partial || from.step.Session != step.Session) {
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
// its target, the states that it recovered files from or picked, or the files as the steps that it reverted found them.
func (w *walk) seeThrough(t *trail, step *timeline.Step) error {
	var near, far []source
	refs := slices.Concat([]string{step.Restore.To}, step.Restore.From, step.Restore.Picks)
	for _, ref := range step.Restore.Reverts {
		refs = append(refs, ref+"^")
	}
	for _, ref := range refs {
		switch from, ok, err := w.source(step, ref); {
		case err != nil:
			return err
		case ok && touches(from.step, t.path):
			near = append(near, from)
		case ok: // the file may have had another name
			far = append(far, from)
		}
	}
	slices.SortStableFunc(near, func(a, b source) int { return a.step.N - b.step.N })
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
	next := &trail{place: t.place, version: v, claims: claims, renames: t.renames}
	w.move(next, to.step, to.before)
	w.add(next)
}

// source finds ID:N or ID:N^. It is not ok if that is gone, or not before the restore.
func (w *walk) source(restore *timeline.Step, ref string) (s source, ok bool, err error) {
	ref, before := strings.CutSuffix(ref, "^")
	id, number, _ := strings.Cut(ref, ":")
	n, numberErr := strconv.Atoi(number)
	if named := numberErr == nil && timeline.CheckID(id) == nil; !named {
		return s, false, nil
	}
	if w.foreign[restore.Session] != nil && w.foreign[id] == nil { // its author's session, not the one of that name here
		id = timeline.PulledName(id)
	}
	steps, err := w.h.Steps(timeline.At(w.h.Store, id))
	i, ok := slices.BinarySearchFunc(steps, n, func(step timeline.Step, n int) int { return step.N - n })
	if !ok || !follows(restore, &steps[i]) {
		return s, false, err
	}
	s.step, s.snapshot = &steps[i], steps[i].Snapshot
	if s.before = before && s.step.Kind != timeline.Baseline; s.before {
		// A call that starts a subagent closes after the subagent's own steps.
		if i := slices.IndexFunc(steps[:i], func(sub timeline.Step) bool { return sub.Agent != "" && sub.Agent == s.step.Spawned }); i >= 0 && s.step.FilesTotal == 0 {
			s.step = &steps[i]
		}
		s.snapshot = s.step.Before
	}
	return s, !s.snapshot.IsZero(), nil
}
