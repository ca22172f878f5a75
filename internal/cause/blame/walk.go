package blame

import (
	"errors"
	"slices"
	"time"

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

// maxRenames ends a walk through damaged timelines that lead to each other in a circle.
const maxRenames = 1000

// trail is some lines on their way back, and the version that they were last seen in.
type trail struct {
	place
	*version
	claims []claim
	// blind says that a step was passed whose snapshot is gone.
	blind   bool
	renames int
}

type walk struct {
	h *history.History
	// sessions were recorded in this folder. Each foreign one was pulled, and is a history by itself.
	sessions []*timeline.Session
	foreign  map[string]*timeline.Session
	versions versions
	lines    []Line
	trails   []*trail

	lists  map[listKey]*changes
	stops  []func()
	unread error
}

func newWalk(h *history.History, lines []Line, ignoreSpace bool) (*walk, error) {
	w := &walk{h: h, lines: lines, versions: versions{db: h.Store.DB, spaceless: ignoreSpace}}
	w.foreign, w.lists = map[string]*timeline.Session{}, map[listKey]*changes{}
	for _, s := range timeline.Pulled(h.Store) {
		w.foreign[s.ID] = s
	}
	var err error
	w.sessions, err = timeline.InReach(h.Store)
	return w, err
}

func (w *walk) close() {
	for _, stop := range w.stops {
		stop()
	}
}

// run always moves the latest trail, so that trails parted by a revert meet and go on as one.
func (w *walk) run(start *trail) error {
	for w.add(start); len(w.trails) > 0; {
		t := slices.MaxFunc(w.trails, func(a, b *trail) int { return a.step().Time.Compare(b.step().Time) })
		w.trails = slices.DeleteFunc(w.trails, func(other *trail) bool { return other == t })
		if err := w.pass(t); errors.Is(err, object.ErrMissing) {
			t.blind = true
		} else if err != nil {
			return err
		}
		w.move(t, t.step(), true)
		w.add(t)
	}
	return w.unread
}

// begin takes a trail from the disk to the last state that was recorded, where the file may have had another name.
func (w *walk) begin(t *trail) error {
	t.changes = w.changesTo("", t.path)
	last, err := timeline.StateAt(w.sessions, time.Now())
	if last == nil {
		return err
	}
	err = w.arrive(t, last)
	t.changes = w.changesTo("", t.path)
	return err
}

// move takes a trail back past its step, and on to just after or before mark, under the name that the file now has.
func (w *walk) move(t *trail, mark *timeline.Step, before bool) {
	if list := w.changesTo(mark.Session, t.path); list != t.changes {
		t.place, t.renames = place{changes: list}, t.renames+1
	} else {
		t.index++
	}
	t.place = t.seek(mark, before)
}

func (w *walk) add(t *trail) {
	if len(t.claims) == 0 {
		return
	}
	if t.step() == nil || t.renames > maxRenames {
		w.assign(t, Origin{Kind: Unknown})
		return
	}
	for _, other := range w.trails {
		if other.place == t.place && other.blob == t.blob && other.blind == t.blind {
			other.claims, other.renames = append(other.claims, t.claims...), max(other.renames, t.renames)
			slices.SortFunc(other.claims, byPlace)
			return
		}
	}
	w.trails = append(w.trails, t)
}

// divert sends those of a trail's lines that old has to an earlier place.
func (w *walk) divert(t *trail, old *version, to place) {
	next := &trail{place: to, version: old, renames: t.renames}
	next.claims, t.claims = divide(t.claims, old.data, t.data)
	w.add(next)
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
	w.skipBaselines(t)
	step := t.step()
	if step.Snapshot.IsZero() {
		t.blind = t.blind || step.FilesTotal > 0
		return nil
	}
	if step.Kind != timeline.Baseline && step.Restore == nil && !touches(step, t.path) {
		return nil
	}
	if err := w.arrive(t, step); err != nil || len(t.claims) == 0 {
		return err
	}
	touched := step.Kind == timeline.Baseline || touches(step, t.path) // arriving may have changed the name
	if jumped, err := w.jump(t, step, touched); jumped || err != nil || !touched {
		return err
	}
	origin := Origin{Kind: step.Kind, Step: step}
	if step.Kind == timeline.Checkpoint {
		origin.Kind = timeline.External
	}
	old, err := w.found(t, step)
	if err != nil {
		return err
	}
	if old == nil {
		w.assign(t, origin)
		return nil
	}
	return w.cross(t, old, origin)
}

// skipBaselines passes at once the sessions that left the file alone, if nobody changed it between them.
func (w *walk) skipBaselines(t *trail) {
	isBaseline := func(step *timeline.Step) bool { return step != nil && step.Kind == timeline.Baseline }
	last := t.index
	for isBaseline(t.step()) && isBaseline(t.at(last+1)) {
		last++
	}
	for ; last > t.index; last = (t.index + last) / 2 {
		if file, err := snapshot.Peek(w.versions.db, t.at(last).Snapshot, t.path); err == nil && file.ID == t.blob {
			t.index = last
		}
	}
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
	t.blind = false
	return nil
}

// cross moves a trail to an earlier version, and gives origin the lines that it lacks, unless they are older still.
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
	switch step := origin.Step; {
	case len(written.claims) == 0:
	case step == nil:
		err = w.sendBack(&written, old, t.index)
	case step.Restore != nil:
		err = w.seeThrough(&written, step)
	case shelves(step):
		err = w.sendBack(&written, old, t.index+1)
	case step.Approximate:
		err = w.sendAside(&written, step)
	}
	if uncovered && origin.Kind != timeline.Baseline || written.blind || err != nil {
		origin = Origin{Kind: Unknown}
	}
	w.assign(&written, origin)
	return err
}

// found returns the file as it was before the step, or nil if nothing had been recorded.
func (w *walk) found(t *trail, step *timeline.Step) (*version, error) {
	// What a session finds changed, it last saw long ago. Another may have seen it since, or have changed it.
	if earlier := t.at(t.index + 1); step.Finds() && earlier != nil && earlier.Session != step.Session {
		old, err := w.versions.read(address{earlier.Snapshot, t.path})
		if err != nil || !old.blob.IsZero() {
			return old, err
		}
		if earlier, err = timeline.StateAt(t.sessions, step.Time.Add(-time.Nanosecond)); err != nil {
			return nil, err
		}
		if earlier != nil && earlier.Session != step.Session {
			return w.versions.earlier(t.version, earlier.Snapshot)
		}
	}
	if step.Kind == timeline.Baseline {
		return nil, nil
	}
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

// upcoming lists the versions of its session that the trail will need next, if nothing diverts it.
func (t *trail) upcoming() []address {
	var addresses []address
	for p := t.place; len(addresses) < min(batchLength, batchBytes/(len(t.data)+1)); p.index++ {
		if step := p.step(); step == nil || step.Kind == timeline.Baseline {
			break
		} else if touches(step, t.path) {
			addresses = append(addresses, address{step.Before, t.path})
		}
	}
	return addresses
}

// touches reports whether a step may have written path. One that lists only some of its files may.
func touches(step *timeline.Step, path string) bool {
	return step.FilesTotal > len(step.Files) || slices.ContainsFunc(step.Files, func(f timeline.File) bool { return f.Name() == path })
}
