package restore

import (
	"errors"
	"math"
	"path/filepath"
	"slices"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/keep"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/timeline"
	"timemachine/internal/undo/plan"
)

// secureKept does for the plan's private files what the safety snapshot does for the others.
// A record keeps both sides of each from being pruned, for finishing and for taking back.
func (j *job) secureKept() error {
	files := j.Files
	if j.continues {
		files = slices.Concat(files, j.cutOff.Files)
	}
	var record keep.Record
	for _, f := range files {
		if f.Private {
			record = append(record, keep.Change{Old: keep.Set{{Path: f.Path, File: f.Old}, {Path: f.Path, File: f.New}}})
		}
	}
	for _, f := range j.Files {
		if f.Private && !f.Old.IsZero() {
			e, err := j.tree.Read(string(f.Path), keep.Storer(j.Store))
			if err != nil {
				return err
			}
			if !e.Holds(f.Old) {
				return &BlockedError{[]plan.Note{{Path: string(f.Path), Reason: plan.Changing}}}
			}
			if err := j.Store.Kept.Verify(f.Old.ID); err != nil {
				return err
			}
		}
	}
	if len(record) == 0 {
		return nil
	}
	return errors.Join(j.Store.Kept.Sync(), disk.Sync(j.Store.Kept.Dir()), record.SaveDurably(j.Session.KeptFile(j.Step.Restore.Journal)))
}

// refuseExposed stops a kept copy from going where goal has no rule to ignore it, since the next snapshot would hold it.
func (j *job) refuseExposed(goal *snapshot.Snapshot) error {
	var copies, ruled snapshot.Paths
	for _, f := range j.Files {
		path := string(f.Path)
		if !f.Private || f.New.IsZero() {
			continue
		}
		if snapshot.IsRuleFile(path) { // one that ignores itself, and that goal therefore lacks
			ruled = append(ruled, snapshot.Parent(path))
		} else if !j.Store.DB.Has(f.New.ID) {
			copies = append(copies, path)
		}
	}
	coverage := goal.Coverage()
	for _, path := range copies {
		gap, err := coverage.Gap(path, false)
		if err != nil {
			return err
		}
		if gap == "" && !slices.ContainsFunc(ruled, func(dir string) bool { return snapshot.Within(path, dir) }) {
			j.Obstacles = append(j.Obstacles, plan.Note{Path: path, Reason: "is no longer ignored, so its kept copy would enter snapshots; add it to .gitignore first"})
		}
	}
	return nil
}

// KeptBefore returns what a path held before the latest call that changed or deleted it and had
// a copy, in any session, with that call's step. The step is nil if there is none.
func KeptBefore(st *store.Store, path string) (old keep.Set, by *timeline.Step, err error) {
	sessions, err := timeline.Begun(st)
	if err != nil {
		return nil, nil, err
	}
	err = timeline.Touching(sessions, snapshot.Parent(path), func(step *timeline.Step) bool {
		for _, c := range keptBy(st, step) {
			if c.Old.Whole() && slices.Contains(c.Old.Paths(), path) && !c.Old.Same(c.New) {
				old, by = c.Old, step
			}
		}
		return by == nil
	})
	return old, by, err
}

// keptBy returns the record of a step that has copies. One that cannot be read is empty.
func keptBy(st *store.Store, step *timeline.Step) (record keep.Record) {
	if step.IgnoredKept > 0 {
		record, _ = keep.LoadRecord(timeline.At(st, step.Session).KeptFile(step.KeptRecord))
	}
	return record
}

// PutBack adds to a replay what sets an ignored file, which is now as is says, to its kept copy, or says why it must stay.
func PutBack(st *store.Store, r *plan.Replay, now *snapshot.Snapshot, is, want keep.Set) (whyNot string) {
	if !is.Whole() { // one too large to have been hashed so far
		if read := keep.Look(st.Root, want.Paths(), math.MaxInt64); read.Same(is) {
			is = read
		}
	}
	switch {
	case is.Same(want):
	case slices.ContainsFunc(want, func(c keep.Copy) bool { return !c.Covered && !c.Absent() && st.Kept.Verify(c.File.ID) != nil }):
		return "is ignored, and its kept copy is missing or damaged"
	case !is.Absent() && !is.Whole():
		return "is ignored, and cannot be read now or is still being written"
	case !is.Absent() && keep.NewRules(st.Root, now.Manifest().Base).Forbid(want.Path()):
		return "is now named by .tmignore or the ignored setting, so what is there cannot be copied first"
	default:
		replace(st, r, is, want)
	}
	return ""
}

func replace(st *store.Store, r *plan.Replay, is, want keep.Set) {
	var database snapshot.ByName[[2]snapshot.File]
	if len(want) > 1 {
		database = snapshot.ByName[[2]snapshot.File]{}
	}
	for i, c := range want {
		if database != nil && (i == 0 || !c.Covered) {
			database[c.Path] = [2]snapshot.File{is[i].File, c.File}
		}
		if c.Covered || c.File == is[i].File {
			continue
		}
		r.Files = slices.DeleteFunc(r.Files, func(f plan.File) bool { return f.Path == c.Path })
		r.Files = append(r.Files, plan.File{Path: c.Path, Old: is[i].File, New: c.File, Private: true, Database: database})
	}
	dir := snapshot.Parent(want.Path())
	for _, perm := range want[0].Folders {
		name := snapshot.Name(dir)
		r.Folders = slices.DeleteFunc(r.Folders, func(f plan.Folder) bool { return f.Path == name && !f.New.Exists })
		if !disk.IsFolder(filepath.Join(st.Root, dir)) && !slices.ContainsFunc(r.Folders, func(f plan.Folder) bool { return f.Path == name }) {
			r.Folders = append(r.Folders, plan.Folder{Path: name, New: snapshot.Dir{Exists: true, Perm: perm}})
		}
		dir = snapshot.Parent(dir)
	}
}
