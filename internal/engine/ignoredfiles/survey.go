// Package ignoredfiles notices, by stat alone, that ignored files were changed
// or deleted. It opens no file, and what it finds is part of no snapshot.
//
// A list is made from the disk before a call and compared with the disk after it,
// so neither a cache nor what happened between calls has any say.
package ignoredfiles

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/gitrepo"
)

// The limits count names, not time, so that the same files always give the same answer.
const (
	maxFolder = 1000 // followed in one folder
	maxJudged = 10 * maxFolder
	maxRoots  = 2000
	maxInside = 2000 // followed in all ignored folders together
	// crowdedCost is the share of maxInside for finding a folder too large, which takes no stat.
	crowdedCost = maxFolder / 4
)

// Ignores reports whether the rules leave out a file at path.
type Ignores func(path string) bool

// Survey lists the files at and below roots that are worth following, and the folders that it had no room for.
func Survey(project string, roots []Root, ignores Ignores) List {
	s := survey{project: project, room: maxInside}
	var trees []*tree
	for _, root := range roots {
		switch {
		case root.Kind == Crowded && inOutput(root.Path, ignores), inOutput(snapshot.Parent(root.Path), ignores):
		case root.Kind == Folder:
			trees = append(trees, &tree{todo: []string{root.Path}})
		default:
			s.add(root.Path, root.Kind)
		}
	}
	// The folder that has taken least goes next, so that a large one cannot crowd out a small one.
	for len(trees) > 0 {
		t := trees[0]
		s.listNext(t)
		if trees = trees[1:]; len(t.todo) > 0 {
			i, _ := slices.BinarySearchFunc(trees, t.taken, func(other *tree, taken int) int { return other.taken - taken })
			trees = slices.Insert(trees, i, t)
		}
	}
	s.list.outlastTick()
	return s.list
}

// Named lists those of paths that are ignored and worth following.
func Named(project string, paths []string, ignores Ignores) List {
	s := survey{project: project}
	for _, path := range paths {
		if ignores(path) && !isByproduct(snapshot.Base(path)) && !inOutput(snapshot.Parent(path), ignores) {
			s.add(path, File)
		}
	}
	s.list.outlastTick()
	return s.list
}

// inOutput reports whether dir is, or is in, a folder of dependencies or build output.
// Its name alone does not say so: src/build may hold sources, and an ignored .env.
func inOutput(dir string, ignores Ignores) bool {
	const anyName = "any name"
	for ; dir != ""; dir = snapshot.Parent(dir) {
		if isOutputFolder(dir) && ignores(snapshot.Join(dir, anyName)) &&
			(isToolFolder(snapshot.Base(dir)) || !ignores(snapshot.Join(snapshot.Parent(dir), anyName))) {
			return true
		}
	}
	return false
}

type survey struct {
	project string
	room    int
	list    List
}

// tree is an ignored folder while it is listed, level by level.
type tree struct {
	todo  []string
	taken int
}

func (s *survey) add(path string, kind Kind) {
	st, err := lstat(s.project, path)
	if err == nil && (kind != File || st.isFile()) {
		s.list = append(s.list, Entry{path, kind, st})
	}
}

func (s *survey) listNext(t *tree) {
	dir := t.todo[0]
	t.todo = t.todo[1:]
	if s.room <= 0 {
		s.add(dir, Folder)
		return
	}
	full := filepath.Join(s.project, dir)
	names := firstNames(full, maxFolder+1)
	cost := len(names)
	switch {
	case len(names) > maxFolder:
		cost = crowdedCost
		s.add(dir, Crowded)
	case belongsElsewhere(full, names):
		cost = 1
	default:
		slices.SortFunc(names, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
		for _, e := range names {
			if name := e.Name(); e.IsDir() && !isToolFolder(name) {
				t.todo = append(t.todo, snapshot.Join(dir, name))
			} else if !e.IsDir() && !isByproduct(name) {
				s.add(snapshot.Join(dir, name), File)
			}
		}
	}
	t.taken, s.room = t.taken+cost, s.room-cost
}

// belongsElsewhere reports whether a folder is some tool's, or a linked worktree, which is a project of its own.
func belongsElsewhere(dir string, names []fs.DirEntry) bool {
	return slices.ContainsFunc(names, func(e fs.DirEntry) bool {
		if e.Name() == ".git" {
			repo, ok := gitrepo.At(dir)
			return ok && repo.Linked()
		}
		return slices.Contains(toolMarks, e.Name())
	})
}

// firstNames gives nothing for a folder that cannot be read.
func firstNames(dir string, limit int) []fs.DirEntry {
	f, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return nil
	}
	defer f.Close()
	names, _ := f.ReadDir(limit)
	return names
}
