package isolate

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"timemachine/internal/base/fail"
	"timemachine/internal/engine/store"
)

const scratchPrefix = "isolate-"

// scratch is a folder under the store's tmp. A flock on the folder itself says that it is in use.
type scratch struct {
	dir  string
	lock *os.File
}

func newScratch(st *store.Store) (*scratch, error) {
	err := os.MkdirAll(st.Path("tmp"), 0o700)
	for err == nil {
		var dir string
		if dir, err = os.MkdirTemp(store.Resolve(st.Path("tmp")), scratchPrefix); err != nil {
			break
		}
		var held *scratch
		if held, err = hold(dir); err == nil {
			return held, nil
		}
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.EWOULDBLOCK) {
			err = nil // a sweep took it before we had the lock
		}
	}
	return nil, fail.New("cannot make a temporary folder: %w", err).Hint("check the store's disk for room and permissions")
}

func hold(dir string) (*scratch, error) {
	lock, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err = unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB); err == nil {
		_, err = os.Lstat(dir)
	}
	if err != nil {
		lock.Close()
		return nil, err
	}
	return &scratch{dir: dir, lock: lock}, nil
}

func (s *scratch) remove() error {
	defer s.lock.Close()
	return removeAll(s.dir)
}

// Sweep removes the folders of runs that were killed.
func Sweep(st *store.Store) {
	entries, _ := os.ReadDir(st.Path("tmp")) // there may be none yet
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), scratchPrefix) {
			continue
		}
		if left, err := hold(st.Path("tmp", entry.Name())); err == nil {
			_ = left.remove() // the next sweep tries again
		}
	}
}

// removeAll also removes read-only folders. It follows no symlink.
func removeAll(path string) error {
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
