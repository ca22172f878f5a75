package restore

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/session/timeline"
)

// Owner says whose some work is.
type Owner string

// The owners that a preview names.
const (
	// Unrecorded edits were made since any session last looked.
	Unrecorded Owner = "unrecorded"
	// User is whoever changed files between calls.
	User Owner = "user"
	// OtherSession is the agent of another session, or of this one when a restore is taken back.
	OtherSession Owner = "session"
)

// Work is one owner's changes that a plan undoes.
type Work struct {
	Owner Owner
	// Session is set for OtherSession.
	Session string
	// Steps holds the steps that recorded the changes, as ID:N, oldest first.
	Steps []string
	Paths []string
}

type version struct {
	path string
	file snapshot.File
}

// edit is a step's changes to the paths that the plan touches.
type edit struct {
	step     *timeline.Step // nil if unrecorded
	versions []version
}

// attribute finds whose work the plan drops. It follows each path back through
// all sessions, as far as the version that the plan brings back.
func (j *job) attribute() error {
	// A derived goal is made from the present files, so it keeps later work.
	if len(j.Files) == 0 || j.derive != nil {
		return nil
	}
	wanted := make(map[string]snapshot.File, len(j.Files))
	for _, f := range j.Files {
		wanted[string(f.Path)] = f.New
	}
	edits, err := j.edits(wanted)
	if err != nil {
		return err
	}
	echoes, pathHistory := j.echoes(edits), pathHistory{wanted, map[string]snapshot.File{}}
	works := map[[2]string]*Work{}
	for _, e := range edits {
		owner, session := j.ownerOf(e.step)
		var paths []string
		for _, v := range e.versions {
			if pathHistory.follows(v, e.step) && (owner != User && owner != Unrecorded || !echoes(v, e.step)) {
				paths = append(paths, v.path)
			}
		}
		if len(paths) > 0 && e.step != nil && e.step.Approximate {
			j.Approximate = append(j.Approximate, e.step.Ref())
		}
		if len(paths) == 0 || owner == "" {
			continue
		}
		key := [2]string{string(owner), session}
		works[key] = cmp.Or(works[key], &Work{Owner: owner, Session: session})
		if works[key].Paths = append(works[key].Paths, paths...); e.step != nil {
			works[key].Steps = append(works[key].Steps, e.step.Ref())
		}
	}
	slices.Reverse(j.Approximate)
	for _, key := range slices.SortedFunc(maps.Keys(works), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		work := works[key]
		slices.Reverse(work.Steps)
		slices.Sort(work.Paths)
		work.Paths = slices.Compact(work.Paths)
		j.Dropped = append(j.Dropped, *work)
	}
	return nil
}

// pathHistory leads from each path's present version back to the wanted one.
type pathHistory struct {
	wanted map[string]snapshot.File
	// restored holds the versions that a restore brought back. What lay between
	// their first making and that restore is gone already.
	restored map[string]snapshot.File
}

// follows takes a path's versions, latest first, and reports whether the plan drops the work that made v.
func (t pathHistory) follows(v version, by *timeline.Step) bool {
	want, open := t.wanted[v.path]
	if back, skipping := t.restored[v.path]; !open || skipping && back != v.file {
		return false
	}
	delete(t.restored, v.path)
	if want == v.file {
		delete(t.wanted, v.path)
		return false
	}
	// A revert or a pick keeps later work, in a version that may never have been there before.
	if by != nil && by.Restore != nil && !by.Restore.Merges() {
		t.restored[v.path] = v.file
	}
	return true
}

// echoes returns a test for changes that only seem to be the user's: one
// session's call or restore is an external change to all the others.
func (j *job) echoes(edits []edit) func(v version, seenBy *timeline.Step) bool {
	// A call may close after another session has seen its work, so it counts from the start of time.
	since := map[version]time.Time{}
	if j.cutOff != nil {
		for _, f := range j.cutOff.Files {
			since[version{string(f.Path), f.New}] = j.cutOff.Step.Time
		}
	}
	for _, e := range edits {
		if e.step == nil || e.step.Kind == timeline.External || e.step.Kind == timeline.Checkpoint {
			continue
		}
		var made time.Time
		if e.step.Kind == timeline.Restored {
			made = e.step.Time
		}
		for _, v := range e.versions {
			if known, ok := since[v]; !ok || made.Before(known) {
				since[v] = made
			}
		}
	}
	return func(v version, seenBy *timeline.Step) bool {
		made, ok := since[v]
		return ok && (seenBy == nil || !seenBy.Time.Before(made))
	}
}

// ownerOf returns no owner for a restore, which makes nothing new, or for the
// session's own calls, which a restore is meant to drop. Taking one back is not.
func (j *job) ownerOf(step *timeline.Step) (owner Owner, session string) {
	switch {
	case step == nil:
		return Unrecorded, ""
	case step.Kind == timeline.External, step.Kind == timeline.Checkpoint,
		step.Restore != nil && step.Restore.Fork != nil && j.Step.Restore.Verb != VerbTakeBack:
		return User, ""
	case step.Kind == timeline.Restored, step.Session == j.Session.ID && j.Step.Restore.Verb != VerbTakeBack:
		return "", ""
	}
	return OtherSession, step.Session
}

// edits lists the changes to the wanted paths since the goal's time, latest first.
func (j *job) edits(wanted map[string]snapshot.File) ([]edit, error) {
	sessions, err := timeline.Sessions(j.Store)
	if err != nil {
		return nil, err
	}
	var steps []*timeline.Step
	err = timeline.Backward(sessions, func(step *timeline.Step) bool {
		if step.Snapshot.IsZero() || step.SnapshotMS == 0 {
			return true
		}
		steps = append(steps, step)
		return step.Time.After(j.since)
	})
	if err != nil || len(steps) == 0 {
		return nil, err
	}
	edits := []edit{{nil, j.versions(&timeline.Step{Before: steps[0].Snapshot, Snapshot: j.now.ID}, wanted)}}
	for i, step := range steps {
		if !step.Time.After(j.since) {
			break
		}
		// What a new session's baseline found is what somebody changed after the last step of any.
		if step.Kind == timeline.Baseline && i+1 < len(steps) {
			step.Kind, step.Before = timeline.External, steps[i+1].Snapshot
		}
		edits = append(edits, edit{step, j.versions(step, wanted)})
	}
	return edits, nil
}

// versions returns nothing for a step whose snapshots are damaged, which must not stand in the way of a restore.
func (j *job) versions(step *timeline.Step, wanted map[string]snapshot.File) []version {
	if step.Before.IsZero() || step.Before == step.Snapshot {
		return nil
	}
	span, err := load(j.Store, step)
	if err != nil {
		return nil
	}
	changes, _, _ := snapshot.Compare(span.Before, span.After)
	var versions []version
	for _, c := range changes {
		if _, ok := wanted[c.Path]; ok {
			versions = append(versions, version{c.Path, c.New})
		}
	}
	return versions
}
