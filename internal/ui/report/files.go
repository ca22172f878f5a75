package report

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"timemachine/internal/base/words"
	"timemachine/internal/engine/patch"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

// addFiles lists what each step changed, with the diffs that the budgets allow.
// It looks up only the paths that the timeline lists, so a step that added
// 50,000 files costs no more than one that added 200.
func (b *builder) addFiles(order []int) {
	order = slices.DeleteFunc(slices.Clone(order), func(i int) bool { return len(b.steps[i].Files) == 0 })
	paths, diffs, reads := b.limits.paths.among(len(order)), b.limits.diffs.among(len(order)), b.limits.reads.among(len(order))
	for _, i := range order {
		listed := head(b.steps[i].Files, paths.next())
		paths.spend(len(listed))
		room, readBefore := diffs.next(), b.files.BytesRead
		readUpTo := readBefore + reads.next()
		lookup := b.lookup(&b.steps[i])
		// The files of a step share its room as the steps share the page's.
		shares := quota{step: maxHunksBytes, total: room}.among(len(listed))
		for _, f := range listed {
			file := File{Path: f.Name(), Change: f.Change, From: f.OldName()}
			change, err := lookup(f)
			if share := shares.next(); err == nil {
				file.Diff, err = b.diff(change, share, readUpTo-b.files.BytesRead)
			}
			if err != nil {
				file.Note = "no diff: " + err.Error()
			}
			shares.spend(len(file.Hunks))
			diffs.spend(len(file.Hunks))
			b.shown[i].Files = append(b.shown[i].Files, file)
		}
		reads.spend(b.files.BytesRead - readBefore)
	}
}

// lookup opens a step's snapshots, and returns a way to find both versions of a file in them.
func (b *builder) lookup(step *timeline.Step) func(timeline.File) (snapshot.Change, error) {
	before, errBefore := snapshot.Load(b.history.Store.DB, step.Before)
	after, errAfter := snapshot.Load(b.history.Store.DB, step.Snapshot)
	return func(f timeline.File) (c snapshot.Change, err error) {
		if step.Expired {
			return c, errors.New("the snapshot has expired")
		}
		c.Path, c.From = f.Name(), f.OldName()
		if err = cmp.Or(errBefore, errAfter); err == nil {
			c.Old, err = before.Lookup(cmp.Or(c.From, c.Path))
		}
		if err == nil {
			c.New, err = after.Lookup(c.Path)
		}
		return c, err
	}
}

// diff compares the versions of a file in at most room bytes, if that means reading no more than mayRead.
func (b *builder) diff(c snapshot.Change, room, mayRead int) (Diff, error) {
	note := modeNote(c)
	if c.Old.ID == c.New.ID {
		return Diff{Note: note}, nil
	}
	largest, unread, err := b.files.Measure(c)
	switch {
	case err != nil:
		return Diff{}, err
	case largest > maxFileBytes:
		return Diff{Cut: true, Note: "too large for this page: " + words.Size(int64(largest))}, nil
	case unread > mayRead:
		return Diff{Cut: true, Note: note}, nil
	}
	pair, err := b.files.Pair(c)
	if err != nil {
		return Diff{}, err
	}
	if pair.Old.Binary || pair.New.Binary {
		return Diff{Note: "binary, " + words.Size(int64(largest))}, nil
	}
	d := unified(pair, room)
	if d.Note = note; note == "" && d.Added+d.Removed == 0 {
		d.Note = "empty"
	}
	return d, nil
}

func modeNote(c snapshot.Change) string {
	switch {
	case c.New.Mode == object.Symlink:
		return "symbolic link"
	case c.Old.Mode == object.Symlink:
		return "was a symbolic link"
	case !c.Old.IsZero() && !c.New.IsZero() && c.Old.Mode != c.New.Mode:
		return fmt.Sprintf("permissions %04o => %04o", uint32(c.Old.Perm), uint32(c.New.Perm))
	}
	return patch.PermissionNote(c)
}
