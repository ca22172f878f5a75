package plan

import (
	"path/filepath"
	"slices"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/gitrepo"
	"timemachine/internal/undo/worktree"
)

// survey finds paths on disk under their exact names, and remembers the folders.
type survey struct {
	tree     *worktree.Tree
	now      *snapshot.Snapshot
	coverage *snapshot.Coverage
	spots    map[string]diskEntry
	listings map[string][]string
}

// diskEntry is a path on disk, with what lies on the way to it.
type diskEntry struct {
	worktree.Entry
	// stage is the nearest real folder above the path.
	stage string
	// blocker is set for an absent path that cannot simply be created: a file
	// above it, or a name that the file system takes for its own.
	blocker string
	// foreign marks a linked worktree and all that is in it.
	foreign bool
}

func newSurvey(tree *worktree.Tree, now *snapshot.Snapshot) survey {
	return survey{tree, now, now.Coverage(), map[string]diskEntry{}, map[string][]string{}}
}

func (v *survey) folder(dir string) (diskEntry, error) {
	if s, ok := v.spots[dir]; ok {
		return s, nil
	}
	s, err := v.find(dir, false)
	if err == nil {
		v.spots[dir] = s
	}
	return s, err
}

func (v *survey) find(path string, hash bool) (s diskEntry, err error) {
	if path == "" {
		s.Entry, err = v.tree.Stat(path)
		return s, err
	}
	dir := snapshot.Parent(path)
	switch parent, err := v.folder(dir); {
	case err != nil || parent.foreign || parent.Kind == worktree.Absent:
		return parent, err
	case parent.Kind != worktree.Folder:
		return diskEntry{stage: parent.stage, blocker: dir}, nil
	}
	s.stage = dir
	if hash {
		s.Entry, err = v.tree.StatAndHash(path)
	} else {
		s.Entry, err = v.tree.Stat(path)
	}
	if err != nil || s.Kind == worktree.Absent {
		return s, err
	}
	if twin, err := v.caseAlias(path, s.Entry); err != nil || twin != "" {
		return diskEntry{stage: dir, blocker: twin}, err
	}
	if s.Kind == worktree.Folder {
		repo, ok := gitrepo.At(filepath.Join(v.tree.Root, path))
		s.foreign = ok && repo.Linked()
	}
	return s, nil
}

// caseAlias returns the real name of an entry that answered to path only because the
// file system folds letter case or Unicode forms; "" if path is its real name.
func (v *survey) caseAlias(path string, e worktree.Entry) (string, error) {
	if listed, err := has(v.now, path, e.Kind == worktree.Folder); err != nil || listed {
		return "", err
	}
	dir := snapshot.Parent(path)
	names, err := v.list(dir)
	if _, exact := slices.BinarySearch(names, snapshot.Base(path)); err != nil || exact {
		return "", err
	}
	// The likely name goes first, so that renaming every file in a folder stays cheap.
	alike := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !disk.SameName(name, snapshot.Base(path)) })
	if len(alike) == 1 {
		return snapshot.Join(dir, alike[0]), nil
	}
	for _, name := range names {
		if other, err := v.tree.Stat(snapshot.Join(dir, name)); err == nil && other.Inode == e.Inode {
			return snapshot.Join(dir, name), nil
		}
	}
	return "", nil
}

func (v *survey) list(dir string) ([]string, error) {
	if names, ok := v.listings[dir]; ok {
		return names, nil
	}
	names, err := v.tree.Names(dir)
	if err == nil {
		slices.Sort(names)
		v.listings[dir] = names
	}
	return names, err
}
