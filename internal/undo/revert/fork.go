package revert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/engine/capture"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
	"timemachine/internal/session/history"
	"timemachine/internal/session/ledger"
	"timemachine/internal/session/origin"
	"timemachine/internal/session/standing"
	"timemachine/internal/session/timeline"
	"timemachine/internal/undo/plan"
)

// Fork is a fork of the project in another folder, with its present files.
type Fork struct {
	timeline.PickedFork
	// Parted is the project's state that the fork began with, as ID:N or ID:N^.
	Parted string

	store *store.Store
	start *timeline.Step
	link  *origin.Link
	head  string
}

// OpenFork looks at the fork of project that is in dir. With keep, the fork's own
// timeline keeps its present files, for the next pick to start from. The caller closes it.
func OpenFork(ctx context.Context, project *store.Store, dir string, keep bool) (*Fork, error) {
	root := store.Resolve(dir)
	noFork := func(why string) error {
		return fail.New("%q is no fork of this project: %s", dir, why).Hint("in the original's folder, list its forks with: %s", fail.TM("sessions"))
	}
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return nil, noFork("there is no such folder")
	}
	if root == project.Root {
		return nil, noFork("it is the project itself")
	}
	st, err := store.Open(project.Settings, root)
	if errors.Is(err, store.ErrNone) || err != nil && st.Unfollowed == nil && !disk.Exists(st.Dir) {
		return nil, noFork("it has no history of its own")
	} else if err != nil {
		return nil, err
	}
	f := &Fork{store: st}
	switch f.link, err = origin.OfProject(st); {
	case err != nil:
	case f.link == nil:
		err = noFork("it was not made as one")
	case string(f.link.From.Root) != project.Root && !slices.Contains(project.Was, f.link.From.Root):
		err = noFork(fmt.Sprintf("it was forked from %q", f.link.From.Root))
	case st.Unfinished():
		err = fail.Refused("a restore is unfinished in %q; no files were touched", dir).Hint("finish it or take it back there, then pick again")
	default:
		err = f.look(ctx, keep)
	}
	if err != nil {
		return nil, errors.Join(err, st.Close())
	}
	return f, nil
}

// Close lets go of the fork's store.
func (f *Fork) Close() error { return f.store.Close() }

func (f *Fork) look(ctx context.Context, keep bool) (err error) {
	if f.start, err = timeline.At(f.store, f.link.To.Session).Step(0); err != nil {
		return fail.New("cannot read where the fork began: %w", err)
	}
	if f.Parted = fmt.Sprint(f.link.From.Session, ":", f.link.Step); f.link.Before {
		f.Parted += "^"
	}
	take := capture.Now
	if keep {
		take = checkpoint
	}
	taken, err := take(ctx, f.store)
	f.PickedFork, f.head = timeline.PickedFork{Path: timeline.NewPath(f.store.Root), Session: f.link.To.Session, Snapshot: taken.Snapshot}, taken.Head
	return err
}

// checkpoint snapshots a project, and records a step unless its last one has those files.
func checkpoint(ctx context.Context, st *store.Store) (taken capture.Result, err error) {
	session, err := history.FindSession(st, "")
	if err != nil {
		return taken, err
	}
	l, err := ledger.Open(ctx, st, session)
	if err != nil {
		return taken, err
	}
	defer l.Close()
	if taken, err = l.Capture(ctx, capture.Options{Thorough: true}); err != nil {
		return taken, err
	}
	last, err := session.Tail(1, func(*timeline.Step) bool { return true })
	if err != nil || len(last) > 0 && last[0].Snapshot == taken.Snapshot {
		return taken, err
	}
	return taken, l.Add(&timeline.Step{Kind: timeline.Checkpoint, Target: "the files as a pick found them"}, taken, func(string) bool { return true })
}

// FromFork merges into now what the fork did, less what earlier picks took and is still there.
func (r Request) FromFork(f *Fork, now *snapshot.Snapshot) (*Outcome, error) {
	tip, err := f.fetch(r.Store, f.Snapshot)
	if err != nil {
		return nil, err
	}
	base, err := f.base(r.Store)
	if err != nil {
		return nil, err
	}
	run := func(d *draft) (*Outcome, error) {
		return &Outcome{Name: f.Name()}, d.merge(&timeline.Step{N: f.link.Step}, &history.State{Snapshot: base}, base.Coverage(), tip)
	}
	r.Pick = true
	d := newDraft(&view{Request: r}, now)
	o, err := run(d)
	if err != nil {
		return nil, err
	}
	if len(d.conflicts) > 0 {
		return o, d.refusal(run)
	}
	o.Present = f.Snapshot != f.start.Snapshot && d.foundAll()
	if err := f.noteUncovered(d, tip.Coverage(), ""); err != nil {
		return nil, err
	}
	if o.Derived, err = d.finish(); f.head != f.start.Head && f.head != "" {
		reason := "and the fork's other commits are left out; to get them, run git fetch with the fork's folder"
		o.Kept = append(o.Kept, plan.Note{Path: fmt.Sprintf("commit %.8s", f.head), Reason: reason})
	}
	return o, err
}

// base returns the fork's first files, with each path moved on to the version that the project last took and still has.
func (f *Fork) base(project *store.Store) (*snapshot.Snapshot, error) {
	base, err := f.fetch(project, f.start.Snapshot)
	if err != nil {
		return nil, err
	}
	picks, err := f.earlierPicks(project)
	if err != nil {
		return nil, err
	}
	for _, pick := range picks {
		undone, err := standing.UndonePaths(project, pick)
		if err != nil {
			return nil, err
		}
		then, err := f.fetch(project, pick.Restore.Fork.Snapshot)
		if object.IsLoss(err) {
			continue // those changes are then merged a second time
		} else if err != nil {
			return nil, err
		}
		changes, _, err := snapshot.Compare(base, then)
		if err != nil {
			return nil, err
		}
		touched, taken := map[string]bool{}, map[string]snapshot.File{}
		for _, path := range history.PathsOf(project.DB, pick) {
			touched[path] = true
		}
		for _, c := range changes {
			if touched[c.Path] && !undone[c.Path] {
				taken[c.Path] = c.New
			}
		}
		if base, err = base.With(taken); err != nil {
			return nil, err
		}
	}
	return base, nil
}

// earlierPicks lists the project's picks from this fork, oldest first.
func (f *Fork) earlierPicks(project *store.Store) (picks []*timeline.Step, err error) {
	sessions, err := timeline.Begun(project)
	for _, session := range sessions {
		err = cmp.Or(err, session.RestoresBackward(func(_ int, at time.Time) bool { return at.Before(f.link.Time) }, func(step *timeline.Step) {
			if from := step.Restore.Fork; from != nil && from.Session == f.Session && step.Restore.Journal != "" {
				picks = append(picks, step)
			}
		}))
	}
	slices.SortFunc(picks, func(a, b *timeline.Step) int { return a.Time.Compare(b.Time) })
	return picks, err
}

// fetch copies one of the fork's snapshots into the project's store, so that nothing there depends on the fork.
func (f *Fork) fetch(project *store.Store, id object.ID) (*snapshot.Snapshot, error) {
	if err := copySnapshot(f.store.DB, project.DB, id); err != nil {
		return nil, fail.New("cannot read the files of the fork %q: %w", f.Name(), err).Hint("check its history there with: %s", fail.TM("verify"))
	}
	return snapshot.Load(project.DB, id)
}

// noteUncovered names what the fork made or changed below dir where no snapshot reaches.
func (f *Fork) noteUncovered(d *draft, coverage *snapshot.Coverage, dir string) error {
	entries, _ := os.ReadDir(filepath.Join(f.store.Root, dir)) // a folder that cannot be read was named as a gap
	for _, e := range entries {
		if e.Name() == ".git" {
			continue
		}
		path := snapshot.Join(dir, e.Name())
		gap, err := coverage.Gap(path, e.IsDir())
		switch {
		case err == nil && gap == "" && e.IsDir():
			err = f.noteUncovered(d, coverage, path)
		case gap != "" && (!disk.Exists(filepath.Join(d.Store.Root, path)) || f.wrote(path)):
			d.keep(path, "is new or changed in the fork, but in no snapshot ("+gap+"); copy it by hand if you need it")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// wrote reports whether a file at or below path was written since the fork was made.
func (f *Fork) wrote(path string) (written bool) {
	_ = filepath.Walk(filepath.Join(f.store.Root, path), func(_ string, info fs.FileInfo, err error) error {
		if written = err == nil && info.Mode().IsRegular() && info.ModTime().After(f.start.Time); written {
			return fs.SkipAll
		}
		return nil
	})
	return written
}
