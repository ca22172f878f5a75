package revert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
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

	// line has the project's own fork first, then any fork of that, down to this one.
	line []*generation
	head string
}

// generation is one fork in a line of them.
type generation struct {
	store *store.Store
	link  *origin.Link
	start *timeline.Step
	made  origin.Made
}

func (f *Fork) first() *generation { return f.line[0] }
func (f *Fork) own() *generation   { return f.line[len(f.line)-1] }

// OpenFork looks at the fork of project that is in dir. With keep, the fork's own
// timeline keeps its present files, for the next pick to start from. The caller closes it.
func OpenFork(ctx context.Context, project *store.Store, dir string, keep bool) (*Fork, error) {
	root := origin.RootIn(project, dir)
	noFork := func(why string) error {
		return fail.New("%q is no fork of this project: %s", dir, why).Hint("in the original's folder, list its forks with: %s", fail.TM("sessions"))
	}
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return nil, noFork("there is no such folder")
	}
	if root == project.Root {
		return nil, noFork("it is the project itself")
	}
	if len(disk.List(root)) == 0 { // as one made anew under a fork's name is, which would delete every file
		return nil, noFork("it is empty")
	}
	st, err := store.Open(project.Settings, root)
	if errors.Is(err, store.ErrNone) || err != nil && st.Unfollowed == nil && !disk.Exists(st.Dir) {
		return nil, noFork("it has no history of its own")
	} else if err != nil {
		return nil, err
	}
	f := &Fork{line: []*generation{{store: st}}}
	switch err = f.trace(project, noFork); {
	case err != nil:
	case st.Unfinished():
		err = fail.Refused("a restore is unfinished in %q; no files were touched", dir).Hint("finish it or take it back there, then pick again")
	default:
		err = f.look(ctx, keep)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// trace follows the line of forks back to project. The folders in between need not exist any more.
func (f *Fork) trace(project *store.Store, noFork func(why string) error) (err error) {
	for {
		g := f.first()
		switch g.link, err = origin.OfProject(g.store); {
		case err != nil:
			return err
		case g.link == nil && g == f.own():
			return noFork("it was not made as one")
		// A folder's name can be used again, by a later fork.
		case g.link == nil, g != f.own() && !g.link.Time.Before(f.line[1].link.Time):
			return noFork(fmt.Sprintf("it was forked from %q", f.own().link.From.Root))
		}
		if g.start, err = timeline.At(g.store, g.link.To.Session).Step(0); err != nil {
			return fail.New("cannot read where the fork began: %w", err)
		}
		if g.made, err = origin.MadeWith(timeline.At(g.store, g.link.To.Session).Dir); err != nil {
			return err
		}
		if from := g.link.From.Root; string(from) == project.Root || slices.Contains(project.Was, from) {
			return nil
		}
		parent, _, err := g.link.From.Open(project.Settings)
		if errors.Is(err, store.ErrNone) {
			return noFork(fmt.Sprintf("it comes from %q, whose history is gone", g.link.From.Root))
		} else if err != nil {
			return err
		}
		f.line = slices.Insert(f.line, 0, &generation{store: parent})
	}
}

// Close lets go of the forks' stores.
func (f *Fork) Close() (err error) {
	for _, g := range f.line {
		err = errors.Join(err, g.store.Close())
	}
	return err
}

func (f *Fork) look(ctx context.Context, keep bool) error {
	link, own := f.first().link, f.own()
	if f.Parted = fmt.Sprint(link.From.Session, ":", link.Step); link.Before {
		f.Parted += "^"
	}
	take := capture.Now
	if keep {
		take = checkpoint
	}
	taken, err := take(ctx, own.store)
	f.PickedFork, f.head = timeline.PickedFork{Path: timeline.NewPath(own.store.Root), Session: own.link.To.Session, Snapshot: taken.Snapshot}, taken.Head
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
	tip, err := f.own().fetch(r.Store, f.Snapshot)
	if err != nil {
		return nil, err
	}
	base, err := f.base(r.Store)
	if err != nil {
		return nil, err
	}
	run := func(d *draft) (*Outcome, error) {
		return &Outcome{Name: f.Name()}, d.merge(&timeline.Step{N: f.first().link.Step}, &history.State{Snapshot: base}, base.Coverage(), tip)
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
	o.Present = f.Snapshot != f.first().start.Snapshot && d.foundAll()
	f.noteDeleted(d)
	if theirs, ok := f.own().store.Repo(); ok {
		ours, _ := r.Store.Repo()
		f.noteCommits(d, "", theirs, ours)
	}
	if err := f.noteUncovered(d, tip.Coverage(), ""); err != nil {
		return nil, err
	}
	if o.Derived, err = d.finish(); f.head != f.first().start.Head && f.head != "" {
		reason := "and the fork's other commits are left out; to get them, run git fetch with the fork's folder"
		o.Kept = append(o.Kept, plan.Note{Path: fmt.Sprintf("commit %.8s", f.head), Reason: reason})
	}
	return o, err
}

// base returns the fork's first files, with each path moved on to the version that the project last took and still has.
func (f *Fork) base(project *store.Store) (*snapshot.Snapshot, error) {
	base, err := f.first().fetch(project, f.first().start.Snapshot)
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
		then, err := f.shared(project, pick)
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

// shared returns the files that an earlier pick took, as far as this fork descends from them.
func (f *Fork) shared(project *store.Store, pick *timeline.Step) (*snapshot.Snapshot, error) {
	i := f.indexOf(pick)
	if i < len(f.line)-1 {
		child := f.line[i+1]
		parted, _ := timeline.At(f.line[i].store, child.link.From.Session).Step(child.link.Step)
		if parted == nil || parted.Time.Before(pick.Time) {
			return child.fetch(project, child.start.Snapshot)
		}
	}
	return f.line[i].fetch(project, pick.Restore.Fork.Snapshot)
}

// indexOf returns which fork of the line a step picked from, or -1.
func (f *Fork) indexOf(step *timeline.Step) int {
	return slices.IndexFunc(f.line, func(g *generation) bool {
		return IsPick(step) && step.Restore.Fork != nil && step.Restore.Fork.Session == g.link.To.Session
	})
}

// earlierPicks lists the project's picks from the line of forks: the first fork's first, and of each the oldest first.
func (f *Fork) earlierPicks(project *store.Store) (picks []*timeline.Step, err error) {
	sessions, err := timeline.Begun(project)
	for _, session := range sessions {
		err = cmp.Or(err, session.RestoresBackward(func(_ int, at time.Time) bool { return at.Before(f.first().link.Time) }, func(step *timeline.Step) {
			if f.indexOf(step) >= 0 {
				picks = append(picks, step)
			}
		}))
	}
	slices.SortFunc(picks, func(a, b *timeline.Step) int { return cmp.Or(f.indexOf(a)-f.indexOf(b), a.Time.Compare(b.Time)) })
	return picks, err
}

// fetch copies one of the fork's snapshots into the project's store, so that nothing there depends on the fork.
func (g *generation) fetch(project *store.Store, id object.ID) (*snapshot.Snapshot, error) {
	if err := copySnapshot(g.store.DB, project.DB, id); err != nil {
		return nil, fail.New("cannot read the files of the fork %q: %w", g.store.Root, err).Hint("check its history there with: %s", fail.TM("verify"))
	}
	return snapshot.Load(project.DB, id)
}
