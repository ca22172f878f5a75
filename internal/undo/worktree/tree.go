// Package worktree reads and changes a project's files without ever following a
// symlink, entering a .git, or deleting more than one name at a time.
package worktree

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"timemachine/internal/base/vcs"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
)

const folderFlags = unix.O_RDONLY | unix.O_DIRECTORY | unix.O_NOFOLLOW | unix.O_CLOEXEC

var errUnsafeName = errors.New("not a name inside the project")

// Tree is a project's folder. Paths are as a snapshot names them. It is safe for concurrent use.
type Tree struct {
	Root string
	// Intercept, if set, runs before every change, which fails with its error.
	// It is where faults and races are injected.
	Intercept func(verb, path string) error
}

// openFolder goes down one name at a time and keeps nothing open between calls,
// so a folder that is moved away or swapped for a link is not written to.
func (t *Tree) openFolder(dir string) (int, error) {
	fd, err := unix.Open(t.Root, folderFlags, 0)
	if err != nil || dir == "" {
		return fd, err
	}
	for name := range strings.SplitSeq(dir, "/") {
		next, err := -1, checkName(name)
		if err == nil {
			next, err = unix.Openat(fd, name, folderFlags, 0)
		}
		_ = unix.Close(fd)
		if err != nil {
			return -1, err
		}
		fd = next
	}
	return fd, nil
}

func checkName(name string) error {
	if name == "" || name == "." || name == ".." || object.IsGitAlias(name) || vcs.Reserves(name) {
		return errUnsafeName
	}
	return nil
}

// inFolder calls do with the folder dir open.
func (t *Tree) inFolder(verb, dir string, do func(fd int) error) error {
	fd, err := t.openFolder(dir)
	if err == nil {
		err = do(fd)
		_ = unix.Close(fd)
	}
	return pathError(verb, dir, err)
}

// inParent calls do with the folder that holds path open.
func (t *Tree) inParent(verb, path string, do func(fd int, name string) error) error {
	name := snapshot.Base(path)
	if err := checkName(name); err != nil {
		return pathError(verb, path, err)
	}
	fd, err := t.openFolder(snapshot.Parent(path))
	if err == nil {
		err = do(fd, name)
		_ = unix.Close(fd)
	}
	return pathError(verb, path, err)
}

func pathError(verb, path string, err error) error {
	if err == nil {
		return nil
	}
	if inner := (*fs.PathError)(nil); errors.As(err, &inner) {
		err = inner.Err
	}
	if path == "" {
		path = "."
	}
	return &fs.PathError{Op: verb, Path: path, Err: err}
}

// IsAbsent reports whether err says that a path, or a real folder above it, is not there.
func IsAbsent(err error) bool {
	return errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP)
}

// Names lists a folder.
func (t *Tree) Names(dir string) ([]string, error) {
	fd, err := t.openFolder(dir)
	if err != nil {
		return nil, pathError("list", dir, err)
	}
	folder := os.NewFile(uintptr(fd), dir)
	defer folder.Close()
	return folder.Readdirnames(0)
}

// Writable returns nil if names can be added to and removed from a folder.
func (t *Tree) Writable(dir string) error {
	return t.inFolder("write in", dir, func(fd int) error { return unix.Faccessat(fd, ".", unix.W_OK|unix.X_OK, 0) })
}
