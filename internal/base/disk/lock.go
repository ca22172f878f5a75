package disk

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// ErrBusy means that another process held a lock for as long as we could wait.
var ErrBusy = errors.New("another process holds the lock")

// Lock opens name, creating it if need be, and takes an exclusive flock that
// lasts until the file is closed or the process dies. It tries at least once,
// so a context that has already ended asks without waiting.
func Lock(ctx context.Context, name string) (*os.File, error) {
	return lock(ctx, name, os.O_RDWR|os.O_CREATE)
}

// LockReadOnly is Lock for a file that exists, and that this process may not write to.
func LockReadOnly(ctx context.Context, name string) (*os.File, error) {
	return lock(ctx, name, os.O_RDONLY)
}

// ReadOnly reports whether err says that writing is not allowed.
func ReadOnly(err error) bool { return errors.Is(err, unix.EROFS) || errors.Is(err, fs.ErrPermission) }

func lock(ctx context.Context, name string, flag int) (*os.File, error) {
	for {
		f, err := Open(name, flag)
		if err != nil {
			return nil, err
		}
		if err := await(ctx, f); err != nil {
			f.Close()
			return nil, err
		}
		// A lock on a file that was deleted while we waited excludes nobody.
		var st unix.Stat_t
		if err := unix.Fstat(int(f.Fd()), &st); err != nil || st.Nlink > 0 {
			return f, nil
		}
		f.Close()
	}
}

// await polls, because a blocking flock cannot be given up at a deadline.
func await(ctx context.Context, f *os.File) error {
	for pause := 200 * time.Microsecond; ; pause = min(2*pause, 5*time.Millisecond) {
		err := unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB)
		if err == nil {
			return nil
		}
		if !errors.Is(err, unix.EWOULDBLOCK) && !errors.Is(err, unix.EINTR) {
			return &os.PathError{Op: "lock", Path: f.Name(), Err: err}
		}
		if ctx.Err() != nil {
			return ErrBusy
		}
		time.Sleep(pause)
	}
}

// Locked reports whether some process holds the lock on name just now.
func Locked(name string) bool {
	f, err := Open(name, os.O_RDONLY)
	if err != nil {
		return false
	}
	defer f.Close()
	return errors.Is(unix.Flock(int(f.Fd()), unix.LOCK_SH|unix.LOCK_NB), unix.EWOULDBLOCK)
}

// Unlock ends a lock at once, and closes its file. Closing alone leaves the lock to any child
// that another goroutine has just forked, until that child execs.
func Unlock(f *os.File) error {
	return errors.Join(unix.Flock(int(f.Fd()), unix.LOCK_UN), f.Close())
}
