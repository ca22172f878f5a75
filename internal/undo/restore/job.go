package restore

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/engine/capture"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/session/ledger"
	"timemachine/internal/session/notice"
	"timemachine/internal/session/timeline"
	"timemachine/internal/undo/apply"
	"timemachine/internal/undo/plan"
	"timemachine/internal/undo/worktree"
)

const journalIDLen = 10

// job is one restore, under the project's lock from its first look to its step.
type job struct {
	Options
	ledger *ledger.Ledger
	tree   *worktree.Tree

	cutOff    *apply.Journal // of an unfinished restore, which this one finishes or takes back
	tidied    *timeline.Step // of a restore that was whole but for removing its journal
	continues bool
	// unusable says why an unfinished restore cannot be finished or taken back. This one takes its place.
	unusable error
	// whole has the safety snapshot read back, because damage was found or is likely.
	whole bool

	goal  plan.Goal
	since time.Time
	head  string
	// derive, if set, takes the place of goal.
	derive func(now *snapshot.Snapshot) (Derived, error)

	taken capture.Result
	now   *snapshot.Snapshot
	Result
}

func refusal(err error) error { return fail.Refused("%w; no files were touched", err) }

func begin(ctx context.Context, o Options) (*job, error) {
	open := ledger.OpenToLook
	if o.Apply {
		open = ledger.Open
	}
	l, err := open(ctx, o.Store, o.Session)
	if err != nil {
		return nil, refusal(err)
	}
	j := &job{Options: o, ledger: l, tree: &worktree.Tree{Root: o.Store.Root, Intercept: o.intercept}}
	if err := j.findCutOff(); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return j, nil
}

func (j *job) word(step timeline.Step, goal object.ID) {
	info := *step.Restore
	info.Goal, info.Partial = goal, info.Partial || len(j.Paths) > 0
	for _, path := range j.Exclude {
		info.Excluded = append(info.Excluded, timeline.NewPath(path))
	}
	step.Kind, step.Session, step.Restore = timeline.Restored, j.Session.ID, &info
	j.Step = step
}

func (j *job) run(ctx context.Context) (*Result, error) {
	if j.cutOff != nil && j.Apply {
		sweeper := j.applier(j.cutOff)
		err := sweeper.Sweep()
		if j.Rescued = sweeper.Rescued; err != nil {
			return nil, &IncompleteError{Cause: err}
		}
	}
	if err := j.look(ctx); err != nil {
		return nil, refusal(err)
	}
	if j.cutOff != nil || j.unusable != nil {
		if err := j.sweepStrays(); err != nil {
			return nil, &IncompleteError{Cause: err}
		}
	}
	j.HeadThen, j.HeadNow = j.head, j.taken.Head
	if err := errors.Join(j.attribute(), j.noteUncovered()); err != nil {
		return nil, refusal(err)
	}
	switch {
	case !j.Apply:
		return &j.Result, nil
	case len(j.Obstacles) > 0:
		return &j.Result, refusal(&BlockedError{j.Obstacles})
	case j.Empty() && j.cutOff == nil && j.Step.Branch == "", j.Empty() && j.cutOff != nil && !j.continues:
		return &j.Result, j.dropJournal()
	}
	return &j.Result, j.apply(ctx)
}

func (j *job) applier(journal *apply.Journal) *apply.Applier {
	return &apply.Applier{Tree: j.tree, DB: j.Store.DB, Kept: j.Store.Kept, Journal: journal}
}

func (j *job) plan(ctx context.Context, rehash []string) (err error) {
	if j.taken, err = j.ledger.Capture(ctx, capture.Options{Thorough: true, Rehash: rehash, Whole: j.whole, Safety: true}); err == nil {
		j.now, err = snapshot.Load(j.Store.DB, j.taken.Snapshot)
	}
	if err != nil {
		return fail.New("the safety snapshot failed: %w", err)
	}
	project := plan.Project{Tree: j.tree, Now: j.now}
	if j.cutOff != nil {
		project.Debris = j.cutOff.TempPrefix()
	}
	if j.derive != nil {
		if err := j.ledger.CatchUpHooks(j.taken); err != nil && j.Apply {
			return err
		}
		return j.planDerived(project)
	}
	j.Plan, err = plan.New(project, j.goal, j.Selection)
	return err
}

func (j *job) apply(ctx context.Context) error {
	quiet := j.quietTimes()
	if err := j.secure(); err != nil {
		return refusal(err)
	}
	j.Step.Time, j.Step.Before, j.Step.Head = time.Now(), j.now.ID, j.taken.Head
	j.Step.Restore.Journal = strings.ToLower(rand.Text()[:journalIDLen])
	if err := j.secureKept(); err != nil {
		return refusal(err)
	}
	journal := &apply.Journal{ID: j.Step.Restore.Journal, Step: j.Step, Files: j.Files, Folders: j.Folders}
	if j.continues {
		carryOver(j.cutOff, journal, j.Selection)
	}
	a := j.applier(journal)
	err := journal.Write(j.Store.JournalFile())
	if err == nil {
		err = j.prepare(ctx, a, quiet)
	}
	if err != nil {
		return j.abandon(a, err)
	}
	j.announce()
	err = a.Commit(j.Plan)
	if j.Rescued = append(j.Rescued, a.Rescued...); err != nil || len(a.Raced) > 0 {
		slices.Sort(a.Raced)
		return &IncompleteError{Raced: slices.Compact(a.Raced), Cause: err}
	}
	if err := j.record(context.WithoutCancel(ctx), journal); err != nil {
		return &IncompleteError{Cause: fail.New("the files are in place, but the step could not be recorded: %w", err)}
	}
	return nil
}

// announce lets the project's agents know. Failing to is no reason to refuse a restore.
func (j *job) announce() {
	paths := make([]snapshot.Name, len(j.Files))
	for i, f := range j.Files {
		paths[i] = f.Path
	}
	if err := notice.Post(j.Store, j.Session.ID, paths, j.Step.Restore.Verb == VerbPick); err != nil {
		j.Store.Report("the agent could not be told of a restore: " + err.Error())
	}
}

func (j *job) prepare(ctx context.Context, a *apply.Applier, quiet func(string) time.Duration) error {
	if err := a.Prepare(ctx, j.Plan); err != nil {
		return err
	}
	changed, err := a.Changed(ctx, j.Plan, quiet)
	if err == nil {
		j.Obstacles, err = j.Recheck(j.tree)
	}
	for _, path := range changed {
		j.Obstacles = append(j.Obstacles, plan.Note{Path: path, Reason: plan.Changing})
	}
	if err != nil || len(j.Obstacles) == 0 {
		return err
	}
	return &BlockedError{j.Obstacles}
}

// abandon leaves the project and the journal as they were before this restore began.
func (j *job) abandon(a *apply.Applier, cause error) error {
	name := j.Store.JournalFile()
	err := a.Abandon(j.Plan)
	if err == nil && j.cutOff != nil {
		err = j.cutOff.Write(name)
	} else if err == nil {
		err = j.dropJournal()
	}
	if err != nil {
		return &IncompleteError{Cause: cause}
	}
	return refusal(cause)
}

// record keeps the journal for an undo, then writes the step, then calls the restore finished.
func (j *job) record(ctx context.Context, journal *apply.Journal) error {
	kept := *journal
	kept.Folders = slices.DeleteFunc(slices.Clone(kept.Folders), func(f plan.Folder) bool { return f.Old == f.New })
	if err := kept.Write(j.Session.JournalFile(journal.ID)); err != nil {
		return err
	}
	taken, err := j.outcome(ctx)
	if err != nil {
		return err
	}
	if err := j.ledger.Add(&j.Step, taken, journal.Touches()); err != nil {
		return err
	}
	if err := j.ledger.Sync(); err != nil {
		return err
	}
	j.Recorded = true
	return j.dropJournal()
}

// dropJournal is durable, or a power loss would make a finished restore unfinished again.
func (j *job) dropJournal() error {
	if !disk.Exists(j.Store.JournalFile()) {
		return nil
	}
	if err := os.Remove(j.Store.JournalFile()); err != nil {
		return err
	}
	_ = disk.Sync(j.Store.Dir) // the restore is finished all the same
	return nil
}

// outcome snapshots the files as the restore left them. If it only changed the
// bytes of files that stay covered, that is known without a second scan.
func (j *job) outcome(ctx context.Context) (capture.Result, error) {
	start, written := time.Now(), map[string]snapshot.File{}
	for _, f := range j.Files {
		path := string(f.Path)
		size, err := j.Store.DB.Size(f.New.ID)
		if err == nil && size <= j.Store.Settings.MaxFileSize && f.Old.Mode == f.New.Mode && f.Old.Perm == f.New.Perm && !f.Hidden && !f.Private && !snapshot.IsRuleFile(path) {
			written[path] = f.New
		}
	}
	moved := slices.ContainsFunc(j.Folders, func(f plan.Folder) bool { return f.Old != f.New })
	if len(written) < len(j.Files) || moved || len(j.Rescued) > 0 {
		return j.ledger.Capture(ctx, capture.Options{Thorough: true, Safety: true})
	}
	after, err := j.now.With(written)
	if err != nil {
		return capture.Result{}, err
	}
	return capture.Result{Snapshot: after.ID, Head: j.taken.Head, Took: time.Since(start)}, nil
}
