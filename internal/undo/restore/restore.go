// Package restore sets a project's files to a recorded state, and takes that back.
// Every way of going back shares one planner and one applier, and so one promise:
// a path is replaced or deleted only when its bytes are durably in a snapshot.
package restore

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
	"timemachine/internal/undo/plan"
)

// The verbs that a step of kind restore records.
const (
	VerbRestore  = "restore"
	VerbTakeBack = timeline.VerbTakeBack
	VerbRevert   = "revert"
	VerbPick     = "pick"
	VerbUndo     = "undo"
	VerbRecover  = "recover"
	VerbBranch   = "branch"
	VerbRollback = "rollback"
)

// Options are common to every way of going back.
type Options struct {
	Store *store.Store
	// Session gets the step. An unfinished restore knows its own.
	Session *timeline.Session
	plan.Selection
	// Apply changes the files. Without it, nothing is written to the project or the timeline.
	Apply bool

	intercept func(verb, path string) error
}

// Request is a state to set the files to.
type Request struct {
	Options
	Target plan.Target
	// Since is when the files were in that state, and Head the git HEAD at the time.
	Since time.Time
	Head  string
	// Step is recorded when the files have changed. The caller words its Target and
	// Restore, and may give it a Branch and a Parent. One with a Branch is always recorded.
	Step timeline.Step
	// Check, if set, can stop the restore once the project's lock is held.
	Check func() error
}

// Result is what was done, or in a preview what would be.
type Result struct {
	*plan.Plan
	// Step is numbered if Recorded; until then it is only worded.
	Step     timeline.Step
	Recorded bool
	// Dropped is the work undone that is not that of the session's own calls.
	Dropped []Work
	// Approximate lists the steps undone that may not own exactly their changes.
	Approximate []string
	// HeadThen and HeadNow are the project's git HEAD, which a restore never moves.
	HeadThen, HeadNow string
	// Unmatched lists the excluded paths that name nothing.
	Unmatched []string
	// Rescued lists the files that hold a save which lost its name to a later one.
	Rescued []string
	// Leftovers lists the temporary files of a restore that was cut off which are not known to be safe to remove.
	Leftovers []string
}

// HeadMoved reports whether the project's git HEAD is not what it was at the target.
func (r *Result) HeadMoved() bool { return r.HeadThen != r.HeadNow }

// HasRest reports whether anything would be left to do with the obstacles excluded.
func (r *Result) HasRest() bool {
	var rest plan.Selection
	for _, note := range r.Obstacles {
		rest.Exclude = append(rest.Exclude, note.Path)
	}
	// A folder that is only the way to an obstacle is no work of its own.
	isWork := func(f plan.Folder) bool {
		above := func(path string) bool { return snapshot.Within(path, string(f.Path)) }
		return rest.Match(string(f.Path)) && f.Old != f.New && !slices.ContainsFunc(rest.Exclude, above)
	}
	return r.Step.Branch != "" || slices.ContainsFunc(r.Folders, isWork) ||
		slices.ContainsFunc(r.Files, func(f plan.File) bool { return rest.Match(string(f.Path)) })
}

// Errors that leave the project as it was.
var (
	ErrUnfinished = errors.New("a restore is unfinished")
	ErrNoUndo     = errors.New("there is no restore to take back")
	ErrNoContinue = errors.New("there is no unfinished restore")
)

// BlockedError is a refusal because of some paths. With them excluded, the rest can go ahead.
type BlockedError struct{ Obstacles []plan.Note }

func (e *BlockedError) Error() string {
	return fmt.Sprintf("%q %s%s", e.Obstacles[0].Path, e.Obstacles[0].Reason, others(len(e.Obstacles)))
}

// IncompleteError is a restore that has changed files and can be finished or undone.
type IncompleteError struct {
	// Raced lists the paths that were saved meanwhile, and were left as saved.
	Raced []string
	Cause error
}

func (e *IncompleteError) Error() string {
	if e.Cause != nil {
		return "the restore is unfinished: " + e.Cause.Error()
	}
	return fmt.Sprintf("the restore is unfinished: %q changed while it ran and was left as it is%s", e.Raced[0], others(len(e.Raced)))
}

func (e *IncompleteError) Unwrap() error { return e.Cause }

func others(paths int) string {
	if paths < 2 {
		return ""
	}
	return fmt.Sprintf(" (and %d more)", paths-1)
}

// Run sets the selected files to the target. An error with the status
// fail.CodeRefused means that no file was touched. Once there is a plan, a Result
// comes with any error.
func Run(ctx context.Context, r Request) (*Result, error) {
	j, err := begin(ctx, r.Options)
	if err != nil {
		return nil, err
	}
	defer j.ledger.Close()
	if err := j.startAnew(r.Session); err != nil {
		return nil, err
	}
	if r.Check != nil {
		if err := r.Check(); err != nil {
			return nil, err
		}
	}
	j.Paths, j.Exclude = j.Store.Spellings(j.Paths, nil, r.Target.Snapshot), j.Store.Spellings(j.Exclude, nil, r.Target.Snapshot)
	if err := j.checkPaths(r.Target.Snapshot); err != nil {
		return nil, err
	}
	if r.Target.Earlier, err = repeats(r); err != nil {
		return nil, err
	}
	j.goal, j.since, j.head = r.Target, r.Since, r.Head
	j.word(r.Step, r.Target.Snapshot.ID)
	j.Step.Restore.Partial = j.Step.Restore.Partial || r.Target.NoClean
	return j.run(ctx)
}

// checkPaths keeps a mistyped path from passing for one that needs no restoring,
// or from leaving unprotected the file that it was meant to exclude.
func (j *job) checkPaths(target *snapshot.Snapshot) error {
	for i, path := range slices.Concat(j.Paths, j.Exclude) {
		file, err := target.Lookup(path)
		if err != nil {
			return err
		}
		folder, err := target.Folder(path)
		if err != nil {
			return err
		}
		if file.IsZero() && !folder.Exists && !disk.Exists(filepath.Join(j.Store.Root, path)) && !j.everHeld(path) {
			if i >= len(j.Paths) {
				j.Unmatched = append(j.Unmatched, path)
				continue
			}
			return fail.New("%q is neither in that step nor in the project", path).Hint("paths are literal, and relative to the current folder")
		}
	}
	return nil
}

// everHeld reports whether a step of the session changed path, as the restore that just deleted it did.
func (j *job) everHeld(path string) (held bool) {
	_ = j.Session.Backward(func(step *timeline.Step) bool {
		held = step.FilesTotal > len(step.Files) || slices.ContainsFunc(step.Files, func(f timeline.File) bool { return snapshot.Within(f.Name(), path) }) ||
			step.IgnoredTotal > len(step.Ignored) || slices.ContainsFunc(step.Ignored, func(c timeline.IgnoredChange) bool { return snapshot.Within(c.Name(), path) })
		return !held
	})
	return held
}

// repeats finds the session's latest restores, for as long as they had the same target.
func repeats(r Request) ([]plan.Span, error) {
	var spans []plan.Span
	err := r.Session.Backward(func(step *timeline.Step) bool {
		if step.Restore == nil {
			return step.Time.After(r.Since)
		}
		if step.Restore.Goal != r.Target.Snapshot.ID {
			return false
		}
		if span, err := load(r.Store, step); err == nil {
			spans = append(spans, span)
		}
		return true
	})
	return spans, err
}

func load(st *store.Store, step *timeline.Step) (span plan.Span, err error) {
	if span.Before, err = snapshot.Load(st.DB, step.Before); err == nil {
		span.After, err = snapshot.Load(st.DB, step.Snapshot)
	}
	return span, err
}

// To returns the request that sets the files to a recorded point.
func To(ctx context.Context, h *history.History, point history.Point, o Options, noClean bool) (Request, error) {
	state, err := h.Files(ctx, point)
	if err != nil {
		return Request{}, err
	}
	to, since := strconv.Itoa(point.Step.N), point.Step.Time
	if point.Before && point.Step.Kind != timeline.Baseline {
		to, since = to+"^", since.Add(-time.Nanosecond)
	}
	step := timeline.Step{Target: "restore to step " + to, Restore: &timeline.Restore{Verb: VerbRestore, To: point.Session.ID + ":" + to}}
	if point.Session.ID != o.Session.ID {
		step.Target = "restore to step " + history.Brief(o.Store, step.Restore.To)
	}
	return Request{
		Options: o, Since: since, Head: state.Head, Step: step,
		Target: plan.Target{Snapshot: state.Snapshot, Torn: state.Torn, NoClean: noClean || !o.Store.Settings.CleanUntracked},
	}, nil
}
