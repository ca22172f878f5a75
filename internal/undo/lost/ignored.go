package lost

import (
	"strings"

	"timemachine/internal/engine/keep"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/timeline"
	"timemachine/internal/undo/restore"
)

// visitIgnored notes the ignored files that a step deleted, and the copies that it has of any that are gone.
func (s *search) visitIgnored(step *timeline.Step, isNew bool) {
	note := func(path string, deleted bool) *File {
		f := s.open(path, isNew)
		if f == nil || f.Recorded() {
			return nil
		}
		if !f.Ignored {
			if f.Ignored, f.By = true, nil; deleted {
				f.By = step
			}
		}
		return f
	}
	for _, c := range step.Ignored {
		// A name that ends in a slash is a whole folder.
		if name := strings.TrimSuffix(c.Name(), "/"); s.sought(name) && !c.Kept {
			note(name, c.Change == "D")
		} else if name != c.Name() && !s.exists && snapshot.Within(s.path, name) {
			note(s.path, true)
		}
	}
	if step.IgnoredKept == 0 {
		return
	}
	record, _ := keep.LoadRecord(timeline.At(s.st, step.Session).KeptFile(step.KeptRecord)) // an older one may be sound
	for _, c := range record {
		if c.Old.Whole() && !c.Old[0].Covered && s.sought(c.Old.Path()) {
			if f := note(c.Old.Path(), len(c.New) > 0 && c.New[0].Absent()); f != nil {
				f.copy, f.Version, f.settled = c.Old, step.Ref()+"^", true
			}
		}
	}
}

// addNewestCopies serves the ignored files that no call deleted, from the copies made before the last call.
func (s *search) addNewestCopies() {
	for path, set := range keep.LoadIndex(keep.LatestFile(s.st)) {
		if f := s.files[path]; path == set.Path() && set.Whole() && !set[0].Covered && s.sought(path) && (f == nil || f.By == nil || f.By.Kind == timeline.Baseline) {
			s.files[path] = &File{Path: path, Ignored: true, copy: set}
		}
	}
}

// changedIgnored is Find for a file that is still there.
func changedIgnored(st *store.Store, now *snapshot.Snapshot, path string) ([]*File, error) {
	if covered, err := now.Lookup(path); err != nil || !covered.IsZero() {
		return nil, err
	}
	old, by, err := restore.KeptBefore(st, path)
	if by == nil {
		return nil, err
	}
	return []*File{{Path: old.Path(), By: by, Changed: true, Ignored: true, Version: by.Ref() + "^", copy: old}}, err
}
