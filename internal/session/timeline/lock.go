package timeline

import (
	"context"
	"errors"
	"os"
	"time"

	"timemachine/internal/base/disk"
)

const (
	stuckName = "stuck"
	// patience is how long a hurried writer lets one process hold the lock.
	patience = 3 * time.Second
	// glance is how long it waits once another writer has given up.
	glance = 20 * time.Millisecond
)

// ErrStuck means that a hurried writer gave up on the session's lock.
var ErrStuck = errors.New("a stopped or hung process holds the session's lock")

func (s *Session) lock(ctx context.Context) (file *os.File, err error) {
	if s.Hurried {
		file, err = s.lockSoon(ctx)
	} else {
		file, err = disk.Lock(ctx, s.path(stateName))
	}
	if err == nil && disk.Exists(s.path(stuckName)) {
		_ = os.Remove(s.path(stuckName)) // else the next holder does
	}
	return file, err
}

// lockSoon waits on while the lock changes hands, which shows because each holder saves the state.
func (s *Session) lockSoon(ctx context.Context) (*os.File, error) {
	for wait := glance; ; wait = patience {
		touched := s.Touched()
		brief, cancel := context.WithTimeout(ctx, wait)
		file, err := disk.Lock(brief, s.path(stateName))
		cancel()
		switch {
		case !errors.Is(err, disk.ErrBusy) || ctx.Err() != nil:
			return file, err
		case !s.Touched().Equal(touched):
		case wait == patience || disk.Exists(s.path(stuckName)):
			return nil, errors.Join(ErrStuck, os.WriteFile(s.path(stuckName), nil, disk.FilePerm))
		}
	}
}

// Stuck returns the session's lock file, and whether hooks are giving up on it.
func (s *Session) Stuck() (file string, stuck bool) {
	return s.path(stateName), disk.Exists(s.path(stuckName)) && disk.Locked(s.path(stateName))
}
