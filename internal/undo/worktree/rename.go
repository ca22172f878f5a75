package worktree

import (
	"errors"

	"timemachine/internal/base/disk"

	"golang.org/x/sys/unix"
)

// AsideSuffix ends the name under which Exchange parks a file, on a file system
// that cannot swap two names in one step.
const AsideSuffix = ".old"

func unsupported(err error) bool {
	return errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported)
}

func (t *Tree) rename(verb, from, to string, do func(fromDir int, from string, toDir int, to string) error) error {
	return t.change(verb, to, func(toDir int, toName string) error {
		return t.inParent(verb, from, func(fromDir int, fromName string) error { return do(fromDir, fromName, toDir, toName) })
	})
}

// Move renames from to a name that must be free; otherwise the error matches fs.ErrExist.
func (t *Tree) Move(from, to string) error {
	if err := t.rename("move to", from, to, disk.RenameExclusive); !unsupported(err) {
		return err
	}
	return t.rename("link", from, to, func(fromDir int, from string, toDir int, to string) error {
		switch err := unix.Linkat(fromDir, from, toDir, to, 0); {
		case err == nil:
			return unix.Unlinkat(fromDir, from, 0)
		case errors.Is(err, unix.EEXIST):
			return err
		}
		// Without hard links either, a file created between these two calls is replaced.
		var st unix.Stat_t
		if unix.Fstatat(toDir, to, &st, unix.AT_SYMLINK_NOFOLLOW) == nil {
			return unix.EEXIST
		}
		return unix.Renameat(fromDir, from, toDir, to)
	})
}

// SetAside renames path to a name that only the caller uses. Unlike Move, it
// is one step on every file system, so whatever path held ends up at temp.
func (t *Tree) SetAside(path, temp string) error {
	return t.change("set aside", path, func(dir int, name string) error {
		return t.inParent("set aside", temp, func(tempDir int, tempName string) error { return unix.Renameat(dir, name, tempDir, tempName) })
	})
}

// Exchange swaps a name that only the caller uses with path. Where that cannot
// be done in one step (NFS, some FUSE mounts), path is absent for a moment, and
// a failure can leave its file at temp+AsideSuffix. No bytes are dropped either way.
func (t *Tree) Exchange(temp, path string) error {
	if err := t.rename("swap", temp, path, disk.Exchange); !unsupported(err) {
		return err
	}
	if err := t.SetAside(path, temp+AsideSuffix); err != nil {
		return err
	}
	if err := t.Move(temp, path); err != nil {
		return err
	}
	return t.SetAside(temp+AsideSuffix, temp)
}
