package revert

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/keep"
	"timemachine/internal/engine/patch"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/gitrepo"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
	"timemachine/internal/undo/plan"
	"timemachine/internal/undo/restore"
)

// draft is the present files with steps taken out of them one by one, newest first.
// A pick takes out the opposite of each step, oldest first.
type draft struct {
	*view
	now, files *snapshot.Snapshot
	coverage   *snapshot.Coverage // of now
	// rest, if not empty, is all that is left of the step being taken out.
	rest snapshot.Paths
	// folders holds each folder as the oldest step found it and the newest left it.
	folders   map[string]snapshot.DirChange
	kept      map[string]string
	conflicts []Conflict
	contested map[string]bool
	// gits has the paths in which git's changes stay, and clashes those in which they cannot.
	gits, clashes map[string]bool
	// resolved has the paths whose edits stay, having been made during a merge.
	resolved map[string]bool
	during   map[int][]gitrepo.Move
	// spared paths count as excluded.
	spared map[string]bool
	// sources has each database as the oldest step found it.
	sources map[string]*snapshot.Snapshot
	ignored ignoredDraft
	// ahead lists the steps that a pick has yet to make, and present the last step that each path is known to hold.
	ahead   []*timeline.Step
	present map[string]int
}

func newDraft(v *view, now *snapshot.Snapshot) *draft {
	return &draft{
		view: v, now: now, files: now, coverage: now.Coverage(),
		folders: map[string]snapshot.DirChange{}, kept: map[string]string{}, contested: map[string]bool{}, present: map[string]int{},
		gits: map[string]bool{}, clashes: map[string]bool{}, resolved: map[string]bool{}, sources: map[string]*snapshot.Snapshot{},
		ignored: ignoredDraft{map[string]keep.Copy{}, map[string]keep.Copy{}, map[string]keep.Set{}, map[string]int{}},
	}
}

// takeOutAll takes steps out, newest first, and says what became of each.
func (d *draft) takeOutAll(ctx context.Context, steps []*timeline.Step) (*Outcome, error) {
	o := &Outcome{}
	d.during = d.duringMerges(steps)
	for _, step := range slices.Backward(steps) {
		taken := d.takeOutIgnored(step)
		d.rest = d.leftBy(d.out.Files[step.N])
		switch {
		case d.out.Files[step.N] != nil && len(d.rest) == 0:
			o.RemovedBy = d.out.Files[step.N]
		case step.SnapshotError != "":
			o.Unknown = append(o.Unknown, step.N)
		case step.Before != step.Snapshot:
			if err := d.takeOutStep(ctx, step); err != nil {
				return nil, err
			}
			taken = true
		}
		if taken {
			o.Steps = append(o.Steps, step)
		}
	}
	slices.Reverse(o.Steps)
	slices.Reverse(o.Unknown)
	return o, nil
}

// refusal tries the steps again without the contested files, to learn whether there is a rest to offer.
func (d *draft) refusal(run func(*draft) (*Outcome, error)) error {
	rest := newDraft(d.view, d.now)
	rest.spared = d.contested
	if _, err := run(rest); err != nil {
		return err
	}
	changes, _, err := snapshot.Compare(d.now, rest.files)
	if err != nil {
		return err
	}
	var copies plan.Replay
	if err := rest.finishIgnored(&copies); err != nil {
		return err
	}
	slices.SortFunc(d.conflicts, func(a, b Conflict) int { return strings.Compare(a.Path, b.Path) })
	return &ConflictError{d.conflicts, len(changes)+len(copies.Files) > 0}
}

func (d *draft) takeOutStep(ctx context.Context, step *timeline.Step) error {
	before, past, after, err := d.states(ctx, step)
	if err != nil {
		return err
	}
	return d.merge(step, before, past, after)
}

// states returns two states that differ by a step's own doing, and what the first covered.
func (d *draft) states(ctx context.Context, step *timeline.Step) (*history.State, *snapshot.Coverage, *snapshot.Snapshot, error) {
	point := history.Point{Name: step.Ref(), Session: d.Session, Step: step}
	after, err := d.history.Files(ctx, point)
	if err != nil {
		return nil, nil, nil, err
	}
	point.Before = true
	before, err := d.history.Files(ctx, point)
	if err != nil {
		return nil, nil, nil, err
	}
	if d.Session.Pulled() { // it may be forgotten, and the project's own steps must not depend on it
		if err := errors.Join(copySnapshot(d.Store.DB, d.Store.DB, before.ID), copySnapshot(d.Store.DB, d.Store.DB, after.ID)); err != nil {
			return nil, nil, nil, err
		}
	}
	// What was ignored then goes by the rules before git changed them.
	past := before.Coverage()
	before.Snapshot, err = d.withGitsChanges(ctx, step, before.Snapshot, after.Snapshot)
	return before, past, after.Snapshot, err
}

// merge takes what lies between two states out of the draft, or for a pick puts it in.
func (d *draft) merge(step *timeline.Step, found *history.State, past *snapshot.Coverage, after *snapshot.Snapshot) error {
	changes, err := d.changes(step, found, past, after)
	if err != nil {
		return err
	}
	before := found.Snapshot
	if d.Pick {
		before, after, changes = after, before, opposites(changes)
	}
	where := &tracker{draft: d, step: step, after: after}
	writes := map[string]snapshot.File{}
	for _, c := range changes {
		if err := d.reverse(c, where, writes); err != nil {
			return err
		}
	}
	if err := d.joinDatabases(step, changes, before, after, writes); err != nil {
		return err
	}
	if err := d.checkRoom(step, writes); err != nil {
		return err
	}
	d.files, err = d.files.With(writes)
	return err
}

// changes lists what a step did to files, and notes what it did to folders. A
// path that only came into the snapshots' view, or left it, did not change.
func (d *draft) changes(step *timeline.Step, before *history.State, past *snapshot.Coverage, after *snapshot.Snapshot) ([]snapshot.Change, error) {
	all, folders, err := snapshot.Compare(before.Snapshot, after)
	if err != nil {
		return nil, err
	}
	deleted := map[string]bool{}
	for _, f := range step.Files {
		deleted[f.Name()], deleted[f.OldName()] = f.Change == "D", true
	}
	next := after.Coverage()
	var changes []snapshot.Change
	parents := map[string]bool{}
	movedRepo := movedRepository(step, all)
	for _, c := range all {
		if movedRepo != "" && snapshot.Within(c.Path, movedRepo) {
			d.keep(movedRepo, "holds the repository that the step moved; move it back by hand")
			continue
		}
		gap := ""
		if c.Old.IsZero() {
			if gap, err = past.Gap(c.Path, false); gap == "" && before.Torn {
				gap = "a call ran into that snapshot"
			}
		} else if c.New.IsZero() && !deleted[c.Path] {
			gap, err = next.Gap(c.Path, false)
		}
		if err != nil {
			return nil, err
		}
		if gap != "" {
			d.keep(c.Path, "was not captured then ("+gap+")")
			continue
		}
		changes = append(changes, c)
		for dir := snapshot.Parent(c.Path); dir != "" && !parents[dir]; dir = snapshot.Parent(dir) {
			parents[dir] = true
		}
	}
	for _, c := range folders {
		if movedRepo != "" && snapshot.Within(c.Path, movedRepo) {
			continue
		}
		// A tool that names its file may be the first to see a folder that somebody else made.
		if (step.Action == timeline.Edit || d.holdsGits(c.Path)) && !parents[c.Path] || !d.rest.Match(c.Path) {
			continue
		}
		if err := d.noteFolder(c, past, before.Torn); err != nil {
			return nil, err
		}
	}
	if err := d.noteSharedFolders(step, after, parents); err != nil {
		return nil, err
	}
	return patch.FindRenames(d.Store.DB, snapshot.PairRenames(changes))
}

// noteSharedFolders asks the files from before calls ran side by side which of dirs they made. The files before one
// such step are the present ones less its own: they have a new folder that it shares, and lack one that was empty.
func (d *draft) noteSharedFolders(step *timeline.Step, after *snapshot.Snapshot, dirs map[string]bool) error {
	i, _ := slices.BinarySearchFunc(d.steps, step.N, func(s timeline.Step, n int) int { return s.N - n })
	overlaps := func(i int) bool { return i > 0 && d.steps[i].Before != d.steps[i-1].Snapshot }
	if d.Pick || !overlaps(i) {
		return nil
	}
	// A call that changed nothing may have ended among them.
	for overlaps(i) || i > 0 && d.steps[i].Before == d.steps[i].Snapshot && overlaps(i-1) {
		i--
	}
	start, err := snapshot.Load(d.Store.DB, d.steps[i].Snapshot)
	if d.steps[i].Snapshot.IsZero() || err != nil {
		return nil //nolint:nilerr // without those files, an empty folder stays
	}
	for dir := range dirs {
		c := snapshot.DirChange{Path: dir}
		if c.Old, err = start.Folder(dir); err == nil {
			c.New, err = after.Folder(dir)
		}
		noted, ok := d.folders[dir]
		if err == nil && c.New.Exists && (!c.Old.Exists || ok && !noted.Old.Exists) && d.rest.Match(dir) {
			err = d.noteFolder(c, start.Coverage(), d.steps[i].Torn)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *draft) holdsGits(folder string) bool {
	for path := range d.gits {
		if snapshot.Within(path, folder) {
			return true
		}
	}
	return false
}

func (d *draft) noteFolder(c snapshot.DirChange, past *snapshot.Coverage, torn bool) error {
	if !c.Old.Exists {
		if gap, err := past.Gap(c.Path, true); err != nil || gap != "" || torn {
			return err
		}
	}
	if d.Pick {
		c.Old, c.New = c.New, c.Old
	}
	if later, ok := d.folders[c.Path]; ok {
		c.New = later.New
	}
	d.folders[c.Path] = c
	return nil
}

func (d *draft) keep(path, reason string) {
	if d.Match(path) {
		d.kept[path] = reason
	}
}

// hidden reports, with a note, that path is on disk but not in the present snapshot.
func (d *draft) hidden(path string) (bool, error) {
	if f, err := d.now.Lookup(path); err != nil || !f.IsZero() {
		return false, err
	}
	gap, err := d.coverage.Gap(path, false)
	if gap == "" || !disk.Exists(filepath.Join(d.Store.Root, path)) {
		return false, err
	}
	d.keep(path, plan.Uncaptured(gap))
	return true, nil
}

// checkRoom keeps a file that comes back from displacing a later folder, and the reverse.
func (d *draft) checkRoom(step *timeline.Step, writes map[string]snapshot.File) error {
	stays := func(path string, f snapshot.File) bool {
		written, ok := writes[path]
		return !f.IsZero() && (!ok || !written.IsZero())
	}
	for _, path := range slices.Sorted(maps.Keys(writes)) {
		if writes[path].IsZero() {
			continue
		}
		blocked := false
		folder, err := d.files.Folder(path)
		if folder.Exists {
			err = d.files.Walk(snapshot.Paths{path}, func(below string, f snapshot.File) error {
				blocked = blocked || stays(below, f)
				return nil
			})
		}
		for dir := snapshot.Parent(path); dir != "" && err == nil; dir = snapshot.Parent(dir) {
			var f snapshot.File
			f, err = d.files.Lookup(dir)
			blocked = blocked || stays(dir, f)
		}
		if err != nil {
			return err
		}
		if blocked {
			delete(writes, path)
			d.conflict(Conflict{Path: path, Step: step.N, Reason: "has lost its place to a later file or folder"})
		}
	}
	return nil
}

// finish lists the way from the present files to the draft.
func (d *draft) finish() (restore.Derived, error) {
	goal := restore.Derived{Replay: plan.Replay{Base: d.files, Sources: d.sources}}
	changes, _, err := snapshot.Compare(d.now, d.files)
	if err != nil {
		return goal, err
	}
	for _, c := range changes {
		goal.Replay.Files = append(goal.Replay.Files, plan.File{Path: snapshot.Name(c.Path), Old: c.Old, New: c.New})
	}
	for _, path := range slices.Sorted(maps.Keys(d.folders)) {
		c := d.folders[path]
		is, err := d.now.Folder(path)
		if err != nil {
			return goal, err
		}
		drafted, err := d.files.Folder(path)
		if err != nil {
			return goal, err
		}
		file, err := d.files.Lookup(path)
		if err != nil {
			return goal, err
		}
		// The planner removes a folder only if it ends up empty.
		made := is.Exists && !c.Old.Exists && c.New.Exists
		back := !is.Exists && c.Old.Exists && (drafted.Exists || !c.New.Exists && c.Old.Holds == snapshot.Nothing && file.IsZero())
		chmod := is.Exists && c.Old.Exists && c.New.Exists && is.Perm == c.New.Perm && is.Perm != c.Old.Perm
		if (made || back || chmod) && d.Match(path) {
			want := snapshot.Dir{Exists: c.Old.Exists, Perm: c.Old.Perm}
			goal.Replay.Folders = append(goal.Replay.Folders, plan.Folder{Path: snapshot.Name(path), Old: is, New: want})
		}
	}
	if err := d.finishIgnored(&goal.Replay); err != nil {
		return goal, err
	}
	for _, path := range slices.Sorted(maps.Keys(d.kept)) {
		goal.Kept = append(goal.Kept, plan.Note{Path: path, Reason: d.kept[path]})
	}
	return goal, nil
}
