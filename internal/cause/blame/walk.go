package blame

import (
	"cmp"
	"errors"
	"slices"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
)

// A batch read ahead is at most this many versions, and about this many bytes.
const (
	batchLength = 32
	batchBytes  = 16 << 20
)

// place is the moment after a session's step at index; -1 is before them all.
type place struct {
	steps []timeline.Step
	index int
}

// trail is some lines on their way back, and the version that they were last seen in.
type trail struct {
	place
	*version
	claims []claim
	// fresh says that the version has not been checked against a step since the trail began or jumped.
	fresh bool
	// blind says that a step was passed whose snapshot is gone.
	blind bool
	// crossings counts the jumps between sessions.
	crossings int
}

type walk struct {
	h        *history.History
	versions versions
	lines    []Line
	trails   []*trail
}

// run always moves the latest trail, so that trails parted by a revert meet and go on as one.
func (w *walk) run(start *trail) error {
	for w.add(start); len(w.trails) > 0; {
		t := slices.MaxFunc(w.trails, func(a, b *trail) int { return a.index - b.index })
		w.trails = slices.DeleteFunc(w.trails, func(other *trail) bool { return other == t })
		if err := w.pass(t); errors.Is(err, object.ErrMissing) {
			t.blind = true
		} else if err != nil {
			return err
		}
		t.index--
		w.add(t)
	}
	return nil
}

func (w *walk) add(t *trail) {
	if t.index < 0 {
		w.assign(t, Origin{Kind: Unknown})
	}
	if len(t.claims) == 0 {
		return
	}
	for _, other := range w.trails {
		if &other.steps[other.index] == &t.steps[t.index] && other.path == t.path && other.blob == t.blob && other.blind == t.blind {
			other.claims = append(other.claims, t.claims...)
			other.crossings, other.fresh = max(other.crossings, t.crossings), other.fresh || t.fresh
			slices.SortFunc(other.claims, func(a, b claim) int { return cmp.Compare(a.at, b.at) })
			return
		}
	}
	w.trails = append(w.trails, t)
}

// assign gives all of a trail's lines to origin.
func (w *walk) assign(t *trail, origin Origin) {
	origin.Path = t.path
	for _, c := range t.claims {
		w.lines[c.line].Origin = &origin
	}
	t.claims = nil
}

// pass takes a trail from after its step to before it.
func (w *walk) pass(t *trail) error {
	step := &t.steps[t.index]
	if step.Snapshot.IsZero() {
		t.blind = t.blind || step.FilesTotal > 0
		return nil
	}
	touched := touches(step, t.path)
	if step.Kind != timeline.Baseline && step.Restore == nil && !touched && (!t.fresh || step.FilesTotal == 0) {
		return nil
	}
	if err := w.arrive(t, step); err != nil || len(t.claims) == 0 {
		return err
	}
	if step.Kind == timeline.Baseline {
		w.assign(t, Origin{Kind: step.Kind, Step: step})
		return nil
	}
	touched = touches(step, t.path) // arriving may have changed the name
	if jumped, err := w.jump(t, step, touched); jumped || err != nil || !touched {
		return err
	}
	old, err := w.found(t, step)
	if err != nil {
		return err
	}
	origin := Origin{Kind: step.Kind, Step: step}
	if step.Kind == timeline.Checkpoint {
		origin.Kind = timeline.External
	}
	return w.cross(t, old, origin)
}

// arrive checks a trail against the step's snapshot. What differs was changed by no step.
func (w *walk) arrive(t *trail, step *timeline.Step) error {
	old, err := w.versions.earlier(t.version, step.Snapshot)
	if err != nil {
		return err
	}
	if err := w.cross(t, old, Origin{Kind: timeline.External}); err != nil {
		return err
	}
	t.fresh, t.blind = false, false
	return nil
}

// cross moves a trail to an earlier version, and gives origin the lines that it lacks.
func (w *walk) cross(t *trail, old *version, origin Origin) error {
	if old.blob == t.blob {
		t.version = old
		return nil
	}
	uncovered, err := w.versions.uncovered(old)
	if err != nil {
		return err
	}
	written := *t
	t.claims, written.claims = divide(t.claims, old.data, t.data)
	t.version = old
	if origin.Step != nil && origin.Step.Restore != nil {
		if err := w.seeThrough(&written, origin.Step); err != nil {
			return err
		}
	}
	if uncovered || written.blind {
		origin = Origin{Kind: Unknown}
	}
	w.assign(&written, origin)
	return nil
}

// found returns the file as the step found it.
func (w *walk) found(t *trail, step *timeline.Step) (*version, error) {
	// A file moved over another is listed as a change and a deletion.
	for _, f := range step.Files {
		if f.Change != "D" || step.FilesTotal > len(step.Files) {
			continue
		}
		gone, err := snapshot.Peek(w.versions.db, step.Before, f.Name())
		if err != nil {
			return nil, err
		}
		if gone.ID == t.blob {
			return w.versions.read(address{step.Before, f.Name()})
		}
	}
	if _, ok := w.versions.ahead[address{step.Before, t.path}]; !ok && len(w.trails) == 0 {
		w.versions.readAhead(t.upcoming())
	}
	return w.versions.earlier(t.version, step.Before)
}

// upcoming lists the versions that the trail will need next, if nothing diverts it.
func (t *trail) upcoming() []address {
	var addresses []address
	for i := t.index; i >= 0 && len(addresses) < min(batchLength, batchBytes/(len(t.data)+1)); i-- {
		if step := &t.steps[i]; touches(step, t.path) {
			addresses = append(addresses, address{step.Before, t.path})
		}
	}
	return addresses
}

// touches reports whether a step may have written path. One that lists only some of its files may.
func touches(step *timeline.Step, path string) bool {
	return step.FilesTotal > len(step.Files) || slices.ContainsFunc(step.Files, func(f timeline.File) bool { return f.Name() == path })
}
