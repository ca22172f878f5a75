package store

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
)

const scratchPrefix = "isolate-"

// Scratch is a folder under the store's tmp. A flock on the folder itself says that it is in use.
type Scratch struct {
	Dir  string
	Lock *os.File
}

// NewScratch makes a folder that is swept away once nothing holds it.
func (st *Store) NewScratch() (*Scratch, error) {
	err := os.MkdirAll(st.Path("tmp"), disk.FolderPerm)
	for err == nil {
		var dir string
		if dir, err = os.MkdirTemp(Resolve(st.Path("tmp")), scratchPrefix); err != nil {
			break
		}
		var held *Scratch
		if held, err = hold(dir); err == nil {
			return held, nil
		}
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.EWOULDBLOCK) {
			err = nil // a sweep took it before we had the lock
		}
	}
	return nil, fail.New("cannot make a temporary folder: %w", err).Hint("check the store's disk for room and permissions")
}

func hold(dir string) (*Scratch, error) {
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
	return &Scratch{Dir: dir, Lock: lock}, nil
}

// Remove deletes the folder and lets go of it.
func (s *Scratch) Remove() error {
	defer s.Lock.Close()
	return disk.RemoveAll(s.Dir)
}

// SweepScratch removes the folders of runs that were killed.
func (st *Store) SweepScratch() {
	entries, _ := os.ReadDir(st.Path("tmp")) // there may be none yet
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), scratchPrefix) {
			continue
		}
		if left, err := hold(st.Path("tmp", entry.Name())); err == nil {
			_ = left.Remove() // the next sweep tries again
		}
	}
}
