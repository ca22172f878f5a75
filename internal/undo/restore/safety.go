package restore

import (
	"slices"
	"time"

	"timemachine/internal/base/fail"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/undo/plan"
)

// How long a file must have been still before it is displaced.
const (
	quietTime        = 250 * time.Millisecond
	growingQuietTime = 1200 * time.Millisecond
)

// secure puts the safety snapshot on the timeline, and makes sure that every
// byte which the plan displaces or brings back would outlive a power loss.
func (j *job) secure() error {
	safety, err := j.withHidden()
	if err != nil {
		return err
	}
	j.Step.Restore.Safety = safety.ID
	if err := j.persist(safety); err != nil {
		return fail.New("the safety snapshot failed: %w", err)
	}
	return nil
}

// holdsDisplaced reports whether the store has sound copies of the files at stake, and of the way to them.
func (j *job) holdsDisplaced() bool {
	ids, err := j.now.Objects(j.Suspects())
	for _, f := range j.Files {
		if !f.Old.IsZero() && !f.Hidden {
			ids = append(ids, f.Old.ID)
		}
	}
	return err == nil && !slices.ContainsFunc(ids, func(id object.ID) bool { return j.Store.DB.Verify(id) != nil })
}

func (j *job) persist(safety *snapshot.Snapshot) error {
	db := j.Store.DB
	var paths []string
	var blobs []object.ID
	for _, f := range j.Files {
		if !f.Old.IsZero() && !f.Private {
			paths, blobs = append(paths, string(f.Path)), append(blobs, f.Old.ID)
		}
	}
	ids, err := safety.Objects(paths)
	if err != nil {
		return err
	}
	ids = append(ids, blobs...)
	for _, id := range ids {
		if err := db.Verify(id); err != nil {
			return err
		}
	}
	// The goal may be a snapshot that no step keeps, and an unfinished restore needs it.
	for _, id := range []object.ID{safety.ID, j.Step.Restore.Goal} {
		if !db.Has(id) {
			continue
		}
		if err := db.SetRef(j.Session.Ref(id), id); err != nil {
			return err
		}
	}
	if j.cutOff != nil {
		if err := j.recordCutOff(); err != nil && !object.IsLoss(err) {
			return err
		}
	}
	if err := j.ledger.CatchUp(j.taken); err != nil {
		return err
	}
	return j.ledger.Sync()
}

// withHidden adds to the present snapshot the ignored files that the plan displaces.
func (j *job) withHidden() (*snapshot.Snapshot, error) {
	batch := j.Store.DB.NewBatch()
	defer batch.Abort()
	hidden := map[string]snapshot.File{}
	for _, f := range j.Files {
		if !f.Hidden || f.Private {
			continue
		}
		e, err := j.tree.Read(string(f.Path), batch.PutStream)
		if err != nil {
			return nil, err
		}
		if !e.Holds(f.Old) {
			return nil, &BlockedError{[]plan.Note{{Path: string(f.Path), Reason: plan.Changing}}}
		}
		hidden[string(f.Path)] = f.Old
	}
	if err := batch.Commit(); err != nil {
		return nil, err
	}
	return j.now.With(hidden)
}

// quietTimes is more patient with a file that has grown since the session last
// looked, as a log does that gains only a line a second.
func (j *job) quietTimes() func(path string) time.Duration {
	var last *snapshot.Snapshot
	if state, err := j.Session.State(); err == nil {
		last, _ = snapshot.Load(j.Store.DB, state.Snapshot) // without it, every file gets the short time
	}
	return func(path string) time.Duration {
		if last == nil {
			return quietTime
		}
		was, _ := last.Lookup(path)
		is, _ := j.now.Lookup(path)
		if was.IsZero() || is.IsZero() || was.ID == is.ID || !extends(j.Store.DB, was.ID, is.ID) {
			return quietTime
		}
		return growingQuietTime
	}
}

// extends reports whether the blob longer begins with all of the blob shorter.
func extends(db *object.DB, shorter, longer object.ID) bool {
	size, err := db.Size(shorter)
	if err != nil {
		return false
	}
	content, _, err := db.Stream(longer)
	if err != nil {
		return false
	}
	defer content.Close()
	id, err := object.HashStream(content, size)
	return err == nil && id == shorter
}
