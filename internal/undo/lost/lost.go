// Package lost finds the files that are gone from a project, the steps that took
// them and their last recorded versions. It writes nothing into the project.
package lost

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/keep"
	"timemachine/internal/engine/patch"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

// File is one that is gone, or an ignored one that a call changed.
type File struct {
	Path string
	// By is the step that took it or first found it gone; nil if none has.
	By *timeline.Step
	// Changed says that the file is ignored and still there, and that By changed it.
	Changed   bool
	RenamedTo string
	Ignored   bool
	// Version names the state that it comes back from, as ID:N or ID:N^. The newest copy of an ignored file has none.
	Version string

	// Unless it is Ignored, the file is in the snapshot from. With no file and no copy, there is nothing to bring back.
	from *snapshot.Snapshot
	file snapshot.File
	copy keep.Set
	// settled says that no earlier step can say more.
	settled bool
}

// Recorded reports whether there is a version to bring back.
func (f *File) Recorded() bool { return !f.file.IsZero() || f.copy != nil }

// search walks back through the steps that bear on one file or folder.
type search struct {
	st    *store.Store
	now   *snapshot.Snapshot
	path  string
	files map[string]*File
	// exists says that path is a folder which is still there.
	exists bool
	// first is the latest step at which something was found, and baseline the earliest one passed so far.
	first, baseline *timeline.Step
	loaded          []*snapshot.Snapshot
}

// Find lists what is gone at or below path, by name. A folder that is gone is as it last was, with
// what the same turn had deleted from it. In one that is still there, every deleted file counts.
func Find(st *store.Store, now *snapshot.Snapshot, path string) ([]*File, error) {
	sessions, err := timeline.Begun(st)
	if err != nil {
		return nil, err
	}
	s := &search{st: st, now: now, path: path, files: map[string]*File{}}
	if s.exists = !s.gone(path); s.exists && !disk.IsFolder(filepath.Join(st.Root, path)) {
		return changedIgnored(st, now, path)
	}
	var failed error
	err = timeline.Touching(sessions, path, func(step *timeline.Step) bool {
		isNew := s.exists || s.first == nil || step.Session == s.first.Session && step.OwnTurn() > 0 && step.OwnTurn() == s.first.OwnTurn()
		if !isNew && s.allSettled() {
			return false
		}
		if failed = s.visit(step, isNew); s.first == nil && len(s.files) > 0 {
			s.first = step
		}
		// Nothing is left to learn of one file, and the next step may be many sessions away.
		return failed == nil && (s.files[path] == nil || !s.files[path].settled)
	})
	if failed != nil {
		return nil, failed
	}
	if err != nil {
		return nil, err
	}
	s.addNewestCopies()
	files := slices.SortedFunc(maps.Values(s.files), func(a, b *File) int { return strings.Compare(a.Path, b.Path) })
	if err := s.noteRenames(files); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(files, func(f *File) bool { return s.exists && f.RenamedTo != "" }), nil
}

func (s *search) gone(path string) bool { return !disk.Exists(filepath.Join(s.st.Root, path)) }

func (s *search) sought(path string) bool { return snapshot.Within(path, s.path) && s.gone(path) }

func (s *search) allSettled() bool {
	for _, f := range s.files {
		if !f.settled {
			return false
		}
	}
	return true
}

// open returns what is known of a path while earlier steps can still add to it, and else nil.
func (s *search) open(path string, isNew bool) *File {
	if s.files[path] == nil && isNew {
		s.files[path] = &File{Path: path, By: s.baseline}
	}
	if f := s.files[path]; f != nil && !f.settled {
		return f
	}
	return nil
}

func (s *search) visit(step *timeline.Step, isNew bool) error {
	s.visitIgnored(step, isNew)
	listed := slices.ContainsFunc(step.Files, func(f timeline.File) bool { return s.sought(f.Name()) || f.From != "" && s.sought(f.OldName()) })
	if !listed && step.Kind != timeline.Baseline && step.FilesTotal == len(step.Files) {
		return nil
	}
	err := s.walk(step.Snapshot, func(snap *snapshot.Snapshot, path string, file snapshot.File) {
		if f := s.open(path, isNew); f != nil {
			f.from, f.file, f.Version, f.settled = snap, file, step.Ref(), true
		}
	})
	if err == nil {
		err = s.walk(step.Before, func(snap *snapshot.Snapshot, path string, file snapshot.File) {
			if f := s.open(path, isNew); f != nil {
				// A step that only found it gone may have seen another session's work, and an older version.
				f.from, f.file, f.Version, f.By, f.settled = snap, file, step.Ref()+"^", step, !step.Finds()
			}
		})
	}
	if step.Kind == timeline.Baseline {
		s.baseline = step
	}
	if !object.IsLoss(err) {
		return err
	}
	// The step's files have expired, but its list says what it took. An earlier step may have a version.
	for _, c := range step.Files {
		if name := taken(c); name != "" && s.sought(name) {
			if f := s.open(name, isNew); f != nil && !f.Recorded() && (f.By == nil || f.By.Finds()) {
				f.By = step
			}
		}
	}
	return nil
}

// taken is the path that a change did away with, or "".
func taken(c timeline.File) string {
	if c.Change == "D" {
		return c.Name()
	}
	return c.OldName()
}

// walk visits the files of a snapshot that are sought.
func (s *search) walk(id object.ID, visit func(*snapshot.Snapshot, string, snapshot.File)) error {
	snap, err := snapshot.LoadBeside(s.st.DB, id, s.loaded)
	if err != nil {
		return err
	}
	if !id.IsZero() {
		s.loaded = []*snapshot.Snapshot{s.now, snap}
	}
	if !s.exists {
		return snap.Walk(snapshot.Paths{s.path}, func(path string, file snapshot.File) error { visit(snap, path, file); return nil })
	}
	// A comparison passes over all that is still there.
	changes, _, err := snapshot.Compare(snap, s.now)
	for _, c := range changes {
		if c.New.IsZero() && s.sought(c.Path) {
			visit(snap, c.Path, c.Old)
		}
	}
	return err
}

// noteRenames compares each version with the first state that lacked it.
func (s *search) noteRenames(files []*File) error {
	renames := map[[2]object.ID]map[string]string{}
	for _, f := range files {
		if f.from == nil {
			continue
		}
		pair := [2]object.ID{f.from.ID, s.now.ID}
		if f.By != nil {
			pair[1] = f.By.Snapshot
		}
		if renames[pair] == nil {
			renames[pair] = map[string]string{}
			changes, err := s.changes(f.from, pair[1])
			if err != nil && !object.IsLoss(err) {
				return err
			}
			for _, c := range changes {
				renames[pair][c.From] = c.Path
			}
		}
		// One that was deleted under its new name is simply gone.
		if to := renames[pair][f.Path]; to != "" && (!s.exists || !s.gone(to)) {
			f.RenamedTo = to
		}
	}
	return nil
}

func (s *search) changes(from *snapshot.Snapshot, to object.ID) ([]snapshot.Change, error) {
	after, err := snapshot.LoadBeside(s.st.DB, to, []*snapshot.Snapshot{s.now, from})
	if err != nil {
		return nil, err
	}
	changes, err := snapshot.Changes(from, after)
	if err != nil {
		return nil, err
	}
	return patch.FindRenames(s.st.DB, changes)
}

// Listed visits the paths that steps list as deleted or renamed and that are still gone, latest first, until visit returns false.
func Listed(st *store.Store, visit func(path string, at time.Time) bool) error {
	sessions, err := timeline.Begun(st)
	if err != nil {
		return err
	}
	seen := map[string]bool{"": true}
	return timeline.Removing(sessions, func(step *timeline.Step) bool {
		var paths []string
		for _, c := range step.Files {
			paths = append(paths, taken(c))
		}
		for _, c := range step.Ignored {
			if c.Kept {
				paths = append(paths, c.Name())
			}
		}
		for _, path := range paths {
			if !seen[path] && !disk.Exists(filepath.Join(st.Root, path)) && !visit(path, step.Time) {
				return false
			}
			seen[path] = true
		}
		return true
	})
}
