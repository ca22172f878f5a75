// Package disk holds the few ways in which the store's own files are written
// and locked, each safe against a kill at any instant.
package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// The store is private to its user.
const (
	FilePerm   = 0o600
	FolderPerm = 0o700
)

// TempPrefix begins the name of every file that is not yet published.
const TempPrefix = ".tmp-"

// TempPrefixOf begins the names under which a file is written before it is published.
func TempPrefixOf(name string) string { return TempPrefix + filepath.Base(name) + "-" }

// Publish replaces name so that a reader sees the old bytes or the new, never a mix.
func Publish(name string, data []byte) error {
	return publish(name, data, false)
}

// PublishDurably is Publish for a file that must also survive a power loss.
func PublishDurably(name string, data []byte) error {
	if err := publish(name, data, true); err != nil {
		return err
	}
	return Sync(filepath.Dir(name))
}

func publish(name string, data []byte, durable bool) error {
	f, err := os.CreateTemp(filepath.Dir(name), TempPrefixOf(name))
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err == nil && durable {
		err = f.Sync()
	}
	if err = errors.Join(err, f.Close()); err == nil {
		err = os.Rename(f.Name(), name)
	}
	if err != nil {
		_ = os.Remove(f.Name())
	}
	return err
}

// Sync flushes a file or a folder to the disk.
func Sync(name string) error {
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	return f.Sync()
}

// Exists reports whether anything, a dangling symlink included, has this name.
func Exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// IsFolder reports whether name is a folder, or a link to one.
func IsFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// List returns the paths of what is in dir. A folder that cannot be read holds nothing.
func List(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		paths = append(paths, filepath.Join(dir, entry.Name()))
	}
	return paths
}

// Remove deletes a file, which need not exist.
func Remove(name string) error {
	if err := os.Remove(name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// RemoveOld deletes the files in dir whose names have the prefix, once they are older than age.
// What cannot go is left for the next time.
func RemoveOld(dir, prefix string, age time.Duration) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > age {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

// RemoveAll also removes read-only folders. It follows no symlink.
func RemoveAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700) // RemoveAll names what is still in the way
		}
		return nil
	})
	return os.RemoveAll(path)
}

// The reserve is this many bytes, or this share of a disk if that is less.
const (
	maxReserve   = 256 << 20
	reserveShare = 20
)

// ErrNearlyFull is the refusal of CheckReserve.
var ErrNearlyFull = errors.New("the store's disk is nearly full")

// CheckReserve refuses a write of this many bytes into dir if it would take the last of the disk's space.
func CheckReserve(dir string, bytes int64) error {
	if free, reserve := space(dir); free-bytes < reserve {
		return fmt.Errorf("%w: %.0f MiB are free, up to %.1f MiB are needed, and the last %.0f MiB are left alone; free some space, or set storeDir to another disk",
			ErrNearlyFull, float64(free)/(1<<20), float64(bytes)/(1<<20), float64(reserve)/(1<<20))
	}
	return nil
}

// Free returns how many bytes can be written into dir, the reserve included.
func Free(dir string) int64 {
	free, _ := space(dir)
	return free
}

// space takes a file system that states no size for an endless one.
func space(dir string) (free, reserve int64) {
	const endless = 1 << 62
	var fs unix.Statfs_t
	if unix.Statfs(dir, &fs) != nil || fs.Blocks == 0 {
		return endless, 0
	}
	block := float64(fs.Bsize)
	return int64(min(endless, float64(fs.Bavail)*block)), int64(min(maxReserve, float64(fs.Blocks)*block/reserveShare))
}
