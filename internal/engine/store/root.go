package store

import (
	"path/filepath"
	"sync"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/vcs"
	"timemachine/internal/engine/settings"
	"timemachine/internal/git/gitrepo"
)

// FindRoot returns the project that a shell in dir means: the workspace, else
// the nearest folder that has a history or is a repository's top level, else dir itself.
func FindRoot(s settings.Settings, dir string) string {
	dir = Resolve(dir)
	if root, ok := Workspace(s, dir); ok {
		if worktree, ok := Worktree(s, root, dir); ok {
			return worktree
		}
		return root
	}
	all := sync.OnceValue(func() []*marker { return markers(s.StoreDir) })
	for at := dir; at != s.Home && at != filepath.Dir(at); at = filepath.Dir(at) {
		if _, ok := gitrepo.At(at); ok || len(vcs.At(at)) > 0 || disk.Exists(At(s, at).Dir) || sharesOf(all(), disk.Identify(at), at) != nil {
			return at
		}
	}
	return dir
}

// Workspace returns the workspace setting if the resolved folder dir is inside it.
func Workspace(s settings.Settings, dir string) (string, bool) {
	if s.Workspace == "" {
		return "", false
	}
	root := Resolve(s.Workspace)
	return root, inside(dir, root)
}

// Worktree returns the linked git worktree that holds the resolved folder dir,
// unless root is in it too. Such a worktree is a project of its own.
func Worktree(s settings.Settings, root, dir string) (string, bool) {
	for at := dir; !inside(root, at) && at != s.Home && at != filepath.Dir(at); at = filepath.Dir(at) {
		if repo, ok := gitrepo.At(at); ok && repo.Linked() {
			return at, true
		}
	}
	return "", false
}

// HookRoot returns the project of a host whose session started in projectDir and is now in cwd.
// It is the workspace if that holds cwd, else the folder where the host started, wherever that has moved.
func HookRoot(s settings.Settings, projectDir, cwd, session string) string {
	cwd = Resolve(cwd)
	if root, ok := Workspace(s, cwd); ok {
		return root
	}
	root := cwd
	if projectDir != "" && projectDir != cwd {
		root = Resolve(projectDir)
	}
	if inside(cwd, root) && disk.IsFolder(root) {
		return root
	}
	return At(s, root).movedTo(cwd, session)
}

// Repo returns the git repository that the project is in, if any.
func (st *Store) Repo() (*gitrepo.Repo, bool) { return gitrepo.Find(st.Root, st.Settings.Home) }

// Head returns the project's git HEAD as it is now, or "".
func (st *Store) Head() string {
	if repo, ok := st.Repo(); ok {
		return repo.Head()
	}
	return ""
}
