package restore

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"timemachine/internal/base/fail"
	"timemachine/internal/engine/capture"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
	"timemachine/internal/undo/apply"
	"timemachine/internal/undo/plan"
)

// Continue finishes the restore that was cut off.
func Continue(ctx context.Context, o Options) (*Result, error) {
	j, err := begin(ctx, o)
	if err != nil {
		return nil, err
	}
	defer j.ledger.Close()
	if j.unusable != nil {
		return nil, j.refuseUnusable()
	}
	if j.cutOff == nil && j.tidied != nil {
		return &Result{Plan: &plan.Plan{}, Step: *j.tidied, Recorded: j.Apply}, nil
	}
	if j.cutOff == nil {
		return nil, j.nothingToContinue(ctx)
	}
	step := j.cutOff.Step
	base, err := j.loadBase(step.Restore.Goal)
	if err != nil {
		return nil, err
	}
	j.goal = plan.Replay{Files: j.cutOff.Files, Folders: j.cutOff.Folders, Base: base}
	j.since, j.head, j.continues = step.Time, step.Head, true
	j.word(step, step.Restore.Goal)
	return j.run(ctx)
}

// findCutOff reads the journal that a failed or killed restore left, if any.
func (j *job) findCutOff() error {
	name := j.Store.JournalFile()
	journal, err := apply.ReadJournal(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if j.whole = true; errors.Is(err, object.ErrCorrupt) {
		j.unusable = err
		return nil
	} else if err != nil {
		return fail.Refused("a restore is unfinished, and its journal cannot be read: %w", err)
	}
	session := timeline.At(j.Store, journal.Step.Session)
	last, err := lastRestore(session)
	if err != nil {
		return err
	}
	if last == nil || last.Restore.Journal != journal.ID {
		j.cutOff, j.Session, j.ledger.Session = journal, session, session
		return nil
	}
	// It was cut off after its step was written, with only this file left to remove.
	if j.tidied = last; j.Apply {
		return j.dropJournal()
	}
	return nil
}

// startAnew refuses a new restore while another is unfinished, unless damage has
// closed one of its two ways out. It would otherwise shut out every session.
func (j *job) startAnew(session *timeline.Session) error {
	if j.cutOff == nil {
		return nil
	}
	for _, f := range j.cutOff.Files {
		for _, side := range []snapshot.File{f.Old, f.New} {
			if side.IsZero() {
				continue
			}
			if err := j.applier(j.cutOff).Source(f, side.ID).Verify(side.ID); object.IsLoss(err) {
				j.unusable, j.cutOff, j.Session, j.ledger.Session = err, nil, session, session
				return nil
			}
		}
	}
	return refusal(ErrUnfinished)
}

func (j *job) refuseUnusable() error {
	return fail.Refused("a restore is unfinished, and %s", j.unusable.Error()).
		Hint("pick a step from %s and restore it, which takes the place of the unfinished restore", fail.TM("log"))
}

// loadBase does without a snapshot that is lost: a journal has all but the modes of some folders.
func (j *job) loadBase(id object.ID) (*snapshot.Snapshot, error) {
	base, err := snapshot.Load(j.Store.DB, id)
	if object.IsLoss(err) {
		return snapshot.Load(j.Store.DB, object.ID{})
	}
	return base, err
}

// recordCutOff gives the changes of a restore that was cut off a step of their
// own, unless something has been recorded since. They would otherwise pass for the user's.
func (j *job) recordCutOff() error {
	state, err := j.Session.State()
	if err != nil || state.Settled != j.cutOff.Step.Before {
		return err
	}
	before, err := snapshot.Load(j.Store.DB, state.Settled)
	if err != nil {
		return err
	}
	done := map[string]snapshot.File{}
	for _, f := range j.cutOff.Files {
		was, err := before.Lookup(string(f.Path))
		if err != nil {
			return err
		}
		is, err := j.now.Lookup(string(f.Path))
		if err != nil {
			return err
		}
		if is == f.New && was != f.New {
			done[string(f.Path)] = f.New
		}
	}
	half, err := before.With(done)
	if err != nil || len(done) == 0 {
		return err
	}
	info := *j.cutOff.Step.Restore
	info.Journal = ""
	step := timeline.Step{Kind: timeline.Restored, Status: timeline.Interrupted, Target: j.cutOff.Step.Target, Restore: &info}
	return j.ledger.Add(&step, capture.Result{Snapshot: half.ID, Head: j.taken.Head}, j.cutOff.Touches())
}

// carryOver adds what the first attempt did to the journal of the second, so
// that one undo takes back both.
func carryOver(first, second *apply.Journal, selection plan.Selection) {
	files, folders := map[snapshot.Name]plan.File{}, map[snapshot.Name]plan.Folder{}
	for _, f := range first.Files {
		if selection.Match(string(f.Path)) {
			files[f.Path] = f
		}
	}
	for _, f := range slices.Concat(second.Folders, first.Folders) {
		folders[f.Path] = f
	}
	for _, f := range second.Files {
		// A save made in between is what an undo brings back, unless the first state has no
		// room for it. It then stays in the second safety snapshot.
		noRoom := folders[f.Path].Old.Exists
		for dir := snapshot.Parent(string(f.Path)); dir != ""; dir = snapshot.Parent(dir) {
			noRoom = noRoom || !files[snapshot.Name(dir)].Old.IsZero()
		}
		if noRoom {
			f.Old = snapshot.File{}
		}
		files[f.Path] = f
	}
	second.Files, second.Folders = plan.ByPath(files), plan.ByPath(folders)
}
