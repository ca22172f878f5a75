package object

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/parallel"
)

// syncers is set by how many syncs a disk can share, not by the cores.
const syncers = 16

// Sync makes every object and ref survive a power loss. Packs and packed refs
// are durable before they appear, which leaves the loose files and the folders.
func (db *DB) Sync() error {
	var paths []string
	for _, root := range []string{"objects", "refs"} {
		err := filepath.WalkDir(db.path(root), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && (entry.IsDir() || filepath.Base(filepath.Dir(path)) != "pack") {
				paths = append(paths, path)
			}
			return unlessGone(err)
		})
		if err != nil {
			return err
		}
	}
	if len(paths) == 0 {
		return nil
	}
	return syncPaths(paths)
}

// unlessGone passes over a file that a clean-up has packed meanwhile, which it does durably.
func unlessGone(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func fsyncEach(paths []string) error {
	return parallel.EachOn(context.Background(), syncers, paths, func(_ context.Context, path string) error {
		f, err := disk.Open(path, os.O_RDONLY)
		if err != nil {
			return unlessGone(err)
		}
		defer f.Close()
		for err = unix.EINTR; errors.Is(err, unix.EINTR); {
			err = unix.Fsync(int(f.Fd()))
		}
		// Some file systems cannot sync a folder, and need not.
		if errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
			if info, statErr := f.Stat(); statErr == nil && info.IsDir() {
				err = nil
			}
		}
		if err != nil {
			return &fs.PathError{Op: "sync", Path: path, Err: err}
		}
		return nil
	})
}
