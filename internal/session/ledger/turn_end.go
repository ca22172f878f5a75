package ledger

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"timemachine/internal/engine/capture"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
)

// finishTurn takes the snapshot that the end of a turn has put off, if it is still due.
// Whoever opens the ledger first does, so no later step can come before what it finds.
func (l *Ledger) finishTurn(ctx context.Context) error {
	if !l.Session.TurnUnseen() || l.Store.DB.InMemory() {
		return nil
	}
	taken, failure := l.Capture(ctx, capture.Options{Thorough: true})
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return Write(l.Store, l.Session, func(b *Book) error {
		if b.State.TurnUnseen = false; failure == nil {
			failure = b.lookAsOf(b.State.TurnEnded, taken)
		}
		if failure != nil { // it must not stand in the way of a restore
			b.State.Snapshot, b.State.SnapshotError = object.ID{}, failure.Error()
		}
		return nil
	})
}

// lookAsOf is Look as it would have been at an earlier moment. It leaves later changes to the next look.
func (b *Book) lookAsOf(moment time.Time, taken capture.Result) error {
	runs := b.State.Hooks
	b.State.Hooks = slices.Clone(runs)
	for i := range runs {
		if run := &b.State.Hooks[i]; run.Until.After(moment) { // it had not ended yet
			run.Exact, run.Brief = false, false
		}
	}
	err := b.settle(taken, nil, func(path string) claim {
		if b.changedAfter(moment, path) {
			return pending
		}
		return b.unlessOpen(path, "", nobodys)
	})
	b.State.Hooks, b.State.Looked = runs, moment
	return errors.Join(err, b.noteBackground())
}

// changedAfter goes by the time of the last change of status, which no program can set.
// For a path that is gone, it is that of the nearest folder that is left.
func (b *Book) changedAfter(moment time.Time, path string) bool {
	for nearest := true; ; path = snapshot.Parent(path) {
		var st unix.Stat_t
		if unix.Lstat(filepath.Join(b.store.Root, path), &st) == nil {
			// Further up, a new status with no new entry means that the folder was moved here.
			if st.Ctim.Nano() > moment.UnixNano() && (nearest || st.Mtim.Nano() <= moment.UnixNano()) {
				return true
			}
			nearest = false
		}
		if path == "" {
			return false
		}
	}
}
