package record

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/parallel"
	"timemachine/internal/engine/capture"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/ledger"
	"timemachine/internal/session/timeline"
)

// maxVisitWait leaves a hook the time for its own project's snapshot.
const maxVisitWait = 10 * time.Second

// planVisits lists the work trees that a call can change, besides the one that it begins in.
func (r *Recorder) planVisits(state *timeline.State, call *timeline.Call, cwd, start string) (visits []timeline.Visit) {
	roots := slices.Clone(state.Worktrees)
	if repo, ok := r.Store.Repo(); ok {
		roots = append(roots, repo.Siblings()...)
	}
	for _, file := range call.Files {
		// A worktree of another repository is a hole in the project's snapshots too.
		if _, inside := r.Store.Rel(file); inside {
			if root, ok := store.Worktree(r.Store.Settings, r.Store.Root, filepath.Dir(file)); ok {
				roots = append(roots, root)
			}
		}
	}
	if len(roots) == 0 {
		return nil
	}
	roots = append(roots, r.Store.Root)
	slices.Sort(roots)
	roots = slices.Compact(roots)
	named := call.Files
	if call.Unbounded() {
		named = mentioned(&call.Step, cwd)
	}
	for _, root := range roots {
		paths := slices.DeleteFunc(slices.Clone(named), func(path string) bool { return innermost(roots, path) != root })
		switch {
		case root == start:
		case call.Unbounded():
			visits = append(visits, timeline.Visit{Root: root, Named: len(paths) > 0})
		case len(paths) > 0:
			visits = append(visits, timeline.Visit{Root: root, Named: true, Files: paths})
		}
	}
	return visits
}

// innermost returns the last of the sorted roots to hold path.
func innermost(roots []string, path string) string {
	for _, root := range slices.Backward(roots) {
		if snapshot.Within(path, root) {
			return root
		}
	}
	return ""
}

// mentioned reads each word of a call as a path. That only settles who made a
// change when two agents could have, so a rough cut will do.
func mentioned(step *timeline.Step, cwd string) []string {
	words := strings.FieldsFunc(step.Command, func(r rune) bool { return strings.ContainsRune(" \t\n'\"`;&|<>()=", r) })
	words = append(words, step.Paths...)
	for i, word := range words {
		if !filepath.IsAbs(word) {
			words[i] = filepath.Join(cwd, word)
		}
		if strings.Contains(word, "/") {
			words[i] = store.Resolve(words[i])
		}
	}
	return words
}

// visit snapshots the other work trees before a call begins, and records in
// them what the calls that ended did there. The calls can then become steps here.
func (r *Recorder) visit(ctx context.Context, todo *work) error {
	if len(todo.away) == 0 {
		return nil
	}
	if r.InHook {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, min(r.Store.Settings.Timeout, maxVisitWait))
		defer cancel()
	}
	var errs []error
	for _, call := range todo.away {
		if call.Step.Status == "" {
			errs = append(errs, r.arrive(ctx, call))
		} else {
			errs = append(errs, r.leave(ctx, call, todo))
		}
	}
	return errors.Join(append(errs, ledger.Write(r.Store, r.Session, func(b *ledger.Book) error { return r.closeReads(b, todo) }))...)
}

// awayCalls copies the calls of this event that have other work trees to look at, those that ended first.
func awayCalls(state *timeline.State, todo *work) (calls []timeline.Call) {
	for _, id := range append(slices.Clone(todo.ended), todo.arriving) {
		if call := findCall(state, id); call != nil && call.Away() {
			calls = append(calls, *call)
		}
	}
	return calls
}

// sideBySide goes on to the last visit whichever fails, and also when ctx has ended, so that each can report.
func sideBySide(ctx context.Context, visits []timeline.Visit, do func(i int) error) error {
	errs, places := make([]error, len(visits)), make([]int, len(visits))
	for i := range places {
		places[i] = i
	}
	crash := parallel.Each(context.WithoutCancel(ctx), places, func(_ context.Context, i int) error {
		errs[i] = do(i)
		return nil
	})
	return errors.Join(append(errs, crash)...)
}

func (r *Recorder) arrive(ctx context.Context, call timeline.Call) error {
	if len(call.Visits) == 0 {
		return nil
	}
	err := sideBySide(ctx, call.Visits, func(i int) error {
		v := &call.Visits[i]
		return r.inTree(ctx, *v, 0, func(_ *Recorder, taken capture.Result) error {
			v.Before, v.Head, v.Time = taken.Snapshot, taken.Head, time.Now().UTC()
			return nil
		})
	})
	return errors.Join(err, r.update(call, func(open *timeline.Call) { open.Visits = call.Visits }))
}

func (r *Recorder) leave(ctx context.Context, call timeline.Call, todo *work) error {
	var home *timeline.Visit
	visits := slices.DeleteFunc(slices.Clone(call.Visits), func(v timeline.Visit) bool {
		if v.Root == r.Store.Root {
			home = &v
		}
		return v.Root == r.Store.Root
	})
	steps := make([]*timeline.Step, len(visits))
	err := sideBySide(ctx, visits, func(i int) (err error) {
		steps[i], err = r.closeVisit(ctx, call, visits[i], todo.turn)
		return err
	})
	if call.Diverted && r.changedWorktree(call.Step) {
		call.Step.Elsewhere = append(call.Step.Elsewhere, call.Step.Worktree)
	}
	var joined []string
	for i, step := range steps {
		if step == nil {
			continue
		}
		if joined = append(joined, visits[i].Root); step.FilesTotal > 0 {
			call.Step.Elsewhere = append(call.Step.Elsewhere, visits[i].Root)
		}
	}
	slices.Sort(call.Step.Elsewhere)
	if home != nil {
		_, homeErr := r.closeVisit(ctx, call, *home, todo.turn)
		err = errors.Join(err, homeErr)
	}
	return errors.Join(err, r.update(call, func(open *timeline.Call) {
		open.Step.Elsewhere, open.Visits, open.Diverted = call.Step.Elsewhere, nil, false
	}, joined...))
}

// update edits a call that is still open, and notes the work trees in which the session now has a timeline.
func (r *Recorder) update(call timeline.Call, edit func(*timeline.Call), joined ...string) error {
	return ledger.Write(r.Store, r.Session, func(b *ledger.Book) error {
		if open := findCall(b.State, call.Step.CallID); open != nil {
			edit(open)
		}
		for _, root := range joined {
			join(b.State, root)
		}
		return nil
	})
}

// closeVisit makes a step of the call in a visited work tree, or returns nil if it changed nothing there.
func (r *Recorder) closeVisit(ctx context.Context, call timeline.Call, v timeline.Visit, turn int) (step *timeline.Step, err error) {
	failedEdit := len(v.Files) > 0 && call.Step.Status != timeline.OK
	if call.Step.Status == timeline.Denied || failedEdit || v.Before.IsZero() && !v.Named {
		return nil, nil
	}
	err = r.inTree(ctx, v, turn, func(inner *Recorder, taken capture.Result) error {
		share, err := ledger.ShareOf(inner.Store, r.Store, call.Step.CallID, v, taken)
		if err != nil || share == nil {
			return err
		}
		return ledger.Write(inner.Store, inner.Session, func(b *ledger.Book) error {
			if isClosed(b.State, call.Step.CallID) {
				return nil // by an event that was then killed
			}
			if v.Root != r.Store.Root {
				call.Step = r.asSeenFrom(inner, call.Step, v)
				if err := inner.follow(b); err != nil {
					return err
				}
			}
			step, err = b.CloseVisit(call.Step, v, share, taken)
			return err
		})
	})
	return step, err
}

// asSeenFrom words a step for another project's timeline.
func (r *Recorder) asSeenFrom(inner *Recorder, step timeline.Step, v timeline.Visit) timeline.Step {
	if !filepath.IsAbs(step.Cwd) {
		step.Cwd = filepath.Join(r.Store.Root, step.Cwd)
	}
	if len(v.Files) > 0 {
		step.Target = head(inner.relative(v.Files[0]), maxTarget)
	}
	step.Cwd, step.Worktree, step.Elsewhere, step.Test, step.Approximate = inner.relative(step.Cwd), "", nil, nil, false
	return step
}

// inTree calls use with a snapshot of a visited work tree, while that store is locked.
// It does not call it for one that is gone or gets no snapshots.
func (r *Recorder) inTree(ctx context.Context, v timeline.Visit, turn int, use func(*Recorder, capture.Result) error) error {
	if !r.Store.Settings.AutoSnapshot || !disk.Exists(v.Root) || store.At(r.Store.Settings, v.Root).Off != "" {
		return nil
	}
	inner, err := r.inner(v.Root, turn)
	if err != nil {
		return err
	}
	st := inner.Store
	defer st.Close()
	if capture.Refused(st) != nil || !v.Named && capture.Cold(st) && st.Busy() {
		return nil
	}
	l, err := ledger.Open(ctx, st, inner.Session)
	if err != nil {
		return unseen(v, err)
	}
	// A watcher for every work tree would use up the system's watches.
	taken, err := l.Capture(ctx, capture.Options{Summon: v.Named})
	if err == nil {
		err = use(inner, taken)
	}
	l.Close()
	if errors.Is(err, context.DeadlineExceeded) && capture.Cold(st) {
		_, _ = inner.inBackground("warm") // else the next call tries again
	}
	return unseen(v, err)
}

func unseen(v timeline.Visit, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("what a call did in the worktree %s may not be recorded: %w", v.Root, err)
}
