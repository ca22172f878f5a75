package testkit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// keptBuilds is how many builds stay when no test uses them. With more than one,
// checkouts that are tested side by side do not remove each other's between packages.
const keptBuilds = 4

// claim makes the folder for a build's programs, and removes old builds.
// This one stays at least until inUse is closed or the process ends.
func claim(cache, name string) (dir string, inUse *os.File, err error) {
	if err := ownFolder(cache); err != nil {
		return "", nil, err
	}
	whole, err := lock(cache, syscall.LOCK_EX)
	if err != nil {
		return "", nil, err
	}
	defer whole.Close()
	build, now := filepath.Join(cache, name), time.Now()
	dir = filepath.Join(build, "programs")
	if err := errors.Join(ownFolder(build), ownFolder(dir), os.Chtimes(build, now, now)); err != nil {
		return "", nil, err
	}
	if inUse, err = lock(build, syscall.LOCK_SH); err != nil {
		return "", nil, err
	}
	removeOldBuilds(cache)
	dir, err = filepath.EvalSymlinks(dir)
	return dir, inUse, err
}

// ownFolder makes a folder that everyone reads, since some tests run as another
// user. Anyone could have taken its name first, and filled it with other programs.
func ownFolder(dir string) error {
	if err := os.Mkdir(dir, 0o755); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); !ok || !info.IsDir() || int(stat.Uid) != os.Getuid() {
		return fmt.Errorf("%s is not a folder of yours; remove it, or set TMPDIR", dir)
	}
	return os.Chmod(dir, 0o755)
}

// removeOldBuilds leaves what it cannot remove to the next run.
func removeOldBuilds(cache string) {
	entries, _ := os.ReadDir(cache)
	var builds []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			builds = append(builds, info)
		}
	}
	slices.SortFunc(builds, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, old := range builds[min(keptBuilds, len(builds)):] {
		if unused, err := lock(filepath.Join(cache, old.Name()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
			_ = os.RemoveAll(unused.Name())
			unused.Close()
		}
	}
}

// lock holds a folder's flock until the file is closed.
func lock(dir string, how int) (*os.File, error) {
	f, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(f.Fd()), how); err != nil {
		f.Close()
		return nil, fmt.Errorf("lock %s: %w", dir, err)
	}
	return f, nil
}
