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
	"timemachine/internal/ui/logview"
)

// addFiles lists what each step changed, with the diffs that the budgets allow.
func (b *builder) addFiles(order []int) {
	order = slices.DeleteFunc(slices.Clone(order), func(i int) bool { return len(b.steps[i].Files) == 0 })
	room := b.limits.among(len(order))
	for _, i := range order {
		step, lookup := &b.steps[i], b.lookup(&b.steps[i])
		b.shown[i].Files = b.listFiles(len(step.Files), room, func(j int) (File, snapshot.Change, error) {
			f := step.Files[j]
			change, err := lookup(f)
			return File{Path: f.Name(), Change: f.Change, From: f.OldName()}, change, err
		})
	}
	b.addMoreFiles(slices.DeleteFunc(order, func(i int) bool { return len(b.shown[i].Files) == b.steps[i].FilesTotal }))
}

// addMoreFiles lists the rest of the steps that were cut, so that the filter finds them by any of their files.
func (b *builder) addMoreFiles(cut []int) {
	room := b.limits.more.among(len(cut))
	for _, i := range cut {
		changes, _ := logview.Changes(b.history.Store.DB, &b.steps[i]) // the page says that a step's list is not whole
		listed := map[string]bool{}
		for _, f := range b.shown[i].Files {
			listed[f.Path] = true
		}
		b.shown[i].MoreFiles = b.changedFiles(slices.DeleteFunc(changes, func(c snapshot.Change) bool { return listed[c.Path] }), room)
	}
}

func (b *builder) changedFiles(changes []snapshot.Change, room fileBudget) []File {
	return b.listFiles(len(changes), room, func(j int) (File, snapshot.Change, error) {
		c := changes[j]
		return File{Path: c.Path, Change: c.Letter(), From: c.From}, c, nil
	})
}

// listFiles makes one list, of as many of total files as its share of the room allows.
func (b *builder) listFiles(total int, room fileBudget, find func(j int) (File, snapshot.Change, error)) (files []File) {
	listed := min(total, room.paths.next())
	room.paths.spend(listed)
	readBefore := b.files.BytesRead
	readUpTo := readBefore + room.reads.next()
	// The files of a list share its room as the lists share the page's.
	shares := quota{step: maxHunksBytes, total: room.diffs.next()}.among(listed)
	for j := range listed {
		file, change, err := find(j)
		if share := shares.next(); err == nil {
			file.Diff, err = b.diff(change, share, readUpTo-b.files.BytesRead)
		}
		if err != nil {
			file.Note = "no diff: " + err.Error()
		}
		shares.spend(len(file.Hunks))
		room.diffs.spend(len(file.Hunks))
		files = append(files, file)
	}
	room.reads.spend(b.files.BytesRead - readBefore)
	return files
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
