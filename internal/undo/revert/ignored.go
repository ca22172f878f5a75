package revert

import (
	"fmt"
	"maps"
	"slices"

	"timemachine/internal/engine/ignoredfiles"
	"timemachine/internal/engine/keep"
	"timemachine/internal/session/timeline"
	"timemachine/internal/undo/plan"
	"timemachine/internal/undo/restore"
)

// ignoredDraft is a draft's ignored files. They are never merged: that would put their text in a snapshot.
type ignoredDraft struct {
	// disk and drafted hold each path that a step changed, as it is and with the steps so far taken out.
	disk, drafted map[string]keep.Copy
	// wanted holds the oldest copy of each set, and from the step that it is from.
	wanted map[string]keep.Set
	from   map[string]int
}

// takeOutIgnored reports whether the step has recorded changes to ignored files that no revert has taken out yet.
func (d *draft) takeOutIgnored(step *timeline.Step) bool {
	by := d.out.Ignored[step.N]
	if d.rest = d.leftBy(by); step.KeptRecord == "" || by != nil && len(d.rest) == 0 {
		return false
	}
	record, err := keep.LoadRecord(d.Session.KeptFile(step.KeptRecord))
	if err != nil && step.IgnoredKept > 0 {
		d.keep(".", fmt.Sprintf("has ignored files that step %d changed or deleted, and the list of their copies cannot be read", step.N))
	}
	for _, c := range record {
		if len(c.New) == len(c.Old) && d.selected(c.Old.Paths()...) {
			d.reverseIgnored(step, c)
		}
	}
	return true
}

func (d *draft) reverseIgnored(step *timeline.Step, c keep.Change) {
	path, kept := c.Old.Path(), c.Old.Whole()
	switch is := d.ignoredIn(d.ignored.drafted, c.Old); {
	case is.Same(c.New), is.Absent() && slices.Contains(d.Paths, path):
	case !kept, is.Same(c.Old), c.Old.Same(c.New):
		return
	case ignoredfiles.IsRestless(path):
		d.keep(path, "was created again since") // as a log is, which must not stop an undo
		return
	default:
		why := "changed again since"
		if is.Absent() {
			why = "was deleted since"
		} else if c.New.Absent() {
			why = "was created again since"
		}
		d.conflict(Conflict{Path: path, Step: step.N, Reason: "is ignored, and " + why, Ignored: true})
		return
	}
	for _, old := range c.Old {
		d.ignored.drafted[string(old.Path)] = old
	}
	if kept {
		d.ignored.wanted[path], d.ignored.from[path] = c.Old, step.N
	}
}

// ignoredIn returns the paths of like as state has them, or else the disk.
func (d *draft) ignoredIn(state map[string]keep.Copy, like keep.Set) (set keep.Set) {
	for _, path := range like.Paths() {
		if _, ok := d.ignored.disk[path]; !ok {
			d.ignored.disk[path] = keep.Look(d.Store.Root, []string{path}, max(d.Store.Settings.MaxFileSize, d.Store.Settings.KeepIgnored))[0]
			d.ignored.drafted[path] = d.ignored.disk[path]
		}
		set = append(set, state[path])
	}
	return set
}

// finishIgnored adds the kept copies to the goal.
func (d *draft) finishIgnored(goal *plan.Replay) error {
	for _, path := range slices.Sorted(maps.Keys(d.ignored.wanted)) {
		want := d.ignored.wanted[path]
		is := d.ignoredIn(d.ignored.disk, want)
		covered, err := d.files.Lookup(path)
		switch {
		case err != nil:
			return err
		case is.Same(want):
		case want[0].Covered && covered != want[0].File:
			continue // these side files belong to another version of the database
		default:
			if why := restore.PutBack(d.Store, goal, d.now, is, want); why != "" {
				d.keep(path, why)
				continue
			}
		}
		for _, member := range want.Paths() {
			delete(d.kept, member)
		}
	}
	return nil
}

// lost leaves out of restore.Lost the files that go back to a copy from before the step.
func (d *draft) lost(step *timeline.Step) []plan.Note {
	return slices.DeleteFunc(restore.Lost(step), func(note plan.Note) bool {
		from, wanted := d.ignored.from[note.Path]
		return wanted && from < step.N
	})
}
