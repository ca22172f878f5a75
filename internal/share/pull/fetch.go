package pull

import (
	"context"
	"errors"
	"strings"
	"syscall"
	"time"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/words"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
	"timemachine/internal/share/remote"
)

// maxDownload is for one pull. Tests lower it.
var maxDownload int64 = 2 << 30

// fetch ends git once the scratch repository has outgrown the limit.
func fetch(ctx context.Context, r *remote.Remote, ref string) (object.ID, error) {
	over := func() bool { return store.SizeUnder(r.Dir) > maxDownload }
	watched, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		for !over() {
			select {
			case <-watched.Done():
				return
			case <-time.After(100 * time.Millisecond):
			}
		}
		stop()
	}()
	err := withFileLimit(uint64(maxDownload)+1, func() error { return r.Fetch(watched, ref) })
	switch {
	case ctx.Err() != nil:
		return object.ID{}, fail.New("the pull was interrupted")
	case watched.Err() != nil || over():
		return object.ID{}, fail.Refused("%s sent more than %s", r.Name, words.Size(maxDownload)).Hint("fetch the project's own commits with git first, or name one session with --session ID")
	case err != nil && strings.Contains(err.Error(), "fsck error"):
		return object.ID{}, refuse("%v", err)
	case err != nil:
		return object.ID{}, err
	}
	fetched, err := r.DB.Refs(ref) // it may have moved since it was listed
	return fetched[ref], err
}

// withFileLimit holds the programs that run starts to files of that size. A child of git writes the pack, and outlives git's kill.
func withFileLimit(size uint64, run func() error) error {
	var was syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &was); err != nil {
		return err
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: min(size, was.Cur), Max: was.Max}); err != nil {
		return err
	}
	return errors.Join(run(), syscall.Setrlimit(syscall.RLIMIT_FSIZE, &was))
}
