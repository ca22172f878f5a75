package record

import (
	"context"
	"errors"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/vcs"
	"timemachine/internal/engine/capture"
	"timemachine/internal/engine/store"
	"timemachine/internal/engine/watch"
	"timemachine/internal/session/event"
)

// warm gets the first snapshot, or else the watcher, under way while the user is still typing.
// Outside version control it waits for a call that needs one, since any folder at all may have been opened.
func (r *Recorder) warm(e *event.Event) {
	st := r.Store
	if e.Kind != event.SessionStart || !r.InHook || r.outer != nil || st.Off != "" || !st.Settings.AutoSnapshot {
		return
	}
	_, inGit := st.Repo()
	if _, others := vcs.Find(st.Root, st.Settings.Home); !inGit && len(others) == 0 || capture.Refused(st) != nil {
		return
	}
	if !capture.Cold(st) {
		// A scan here would hold the lock, and a prompt that met it would go without its snapshot.
		watch.Summon(st)
		return
	}
	_, _ = r.inBackground("warm") // else the first call does the work
}

// Warm reads a project into its store and cache, unless that is done or being
// done. It records no baseline: that is how the first call finds the files.
func Warm(ctx context.Context, st *store.Store) error {
	now, cancel := context.WithCancel(ctx)
	cancel()
	lock, err := st.Lock(now)
	if errors.Is(err, disk.ErrBusy) {
		return nil
	} else if err != nil {
		return err
	}
	defer lock.Close()
	if capture.Cold(st) {
		_, err = capture.Take(ctx, st, capture.Options{Summon: true})
	}
	return err
}
