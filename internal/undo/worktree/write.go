package worktree

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
)

func (t *Tree) allow(verb, path string) error {
	if t.Intercept == nil {
		return nil
	}
	return pathError(verb, path, t.Intercept(verb, path))
}

func (t *Tree) change(verb, path string, do func(fd int, name string) error) error {
	if err := t.allow(verb, path); err != nil {
		return err
	}
	return t.inParent(verb, path, do)
}

// Create writes a new file or symlink and syncs it. As far as this process may,
// it gets the owner of like, so that root does not take over a user's files.
func (t *Tree) Create(path string, f snapshot.File, content io.Reader, like Entry) error {
	return t.change("write", path, func(dir int, name string) error {
		if f.Mode == object.Symlink {
			target, err := io.ReadAll(content)
			if err == nil {
				err = unix.Symlinkat(string(target), dir, name)
			}
			if err == nil {
				copyOwner(dir, name, like)
			}
			return err
		}
		fd, err := unix.Openat(dir, name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, 0o600)
		if err != nil {
			return err
		}
		file := os.NewFile(uintptr(fd), name)
		if _, err = io.Copy(file, content); err == nil {
			copyOwner(dir, name, like) // first, since it clears the setuid bit
			err = unix.Fchmod(fd, uint32(f.Perm))
		}
		if err == nil {
			err = file.Sync()
		}
		return errors.Join(err, file.Close())
	})
}

func copyOwner(dir int, name string, like Entry) {
	_ = unix.Fchownat(dir, name, like.UID, like.GID, unix.AT_SYMLINK_NOFOLLOW) // owners are not recorded, so this is a courtesy
}

// Remove unlinks a file or a symlink, if there is one.
func (t *Tree) Remove(path string) error {
	err := t.change("remove", path, func(fd int, name string) error { return unix.Unlinkat(fd, name, 0) })
	if IsAbsent(err) {
		return nil
	}
	return err
}

// MakeFolder creates a private folder with the owner of its parent.
func (t *Tree) MakeFolder(path string) error {
	return t.change("create folder", path, func(fd int, name string) error {
		var parent unix.Stat_t
		if err := unix.Fstat(fd, &parent); err != nil {
			return err
		}
		if err := unix.Mkdirat(fd, name, 0o700); err != nil {
			return err
		}
		copyOwner(fd, name, describe(&parent))
		return nil
	})
}

// RemoveFolder removes a folder only if it is empty; otherwise the error matches fs.ErrExist.
func (t *Tree) RemoveFolder(path string) error {
	return t.change("remove folder", path, func(fd int, name string) error { return unix.Unlinkat(fd, name, unix.AT_REMOVEDIR) })
}

// SetFolderPerm changes a folder's permissions.
func (t *Tree) SetFolderPerm(dir string, perm fs.FileMode) error {
	if err := t.allow("set permissions of", dir); err != nil {
		return err
	}
	return t.inFolder("set permissions of", dir, func(fd int) error { return unix.Fchmod(fd, uint32(perm)) })
}

// SyncFolder makes a folder's names survive a power loss, where the file system can.
func (t *Tree) SyncFolder(dir string) error {
	if err := t.allow("sync", dir); err != nil {
		return err
	}
	if err := t.inFolder("sync", dir, unix.Fsync); !unsupported(err) {
		return err
	}
	return nil
}
