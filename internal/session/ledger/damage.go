package ledger

import (
	"context"

	"timemachine/internal/engine/capture"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

// mending calls read, and calls it again if it ran into a lost object: a
// snapshot reuses stored objects unread, and the project's files can replace those.
func (b *Book) mending(read func() error) error {
	err := read()
	if !object.IsLoss(err) || b.mended {
		return err
	}
	b.mended = true
	ctx, cancel := context.WithTimeout(context.Background(), b.store.Settings.Timeout)
	defer cancel()
	if _, failure := capture.Take(ctx, b.store, capture.Options{Whole: true}); failure != nil {
		return failure
	}
	return read()
}

// settleUnlisted is settle for when the settled state is lost for good, which must
// not stop new snapshots. The step still begins there, so that an attempt to take it
// back is refused, and does not pass for one with nothing to do.
func (b *Book) settleUnlisted(taken capture.Result, step *timeline.Step, cause error) error {
	now, err := b.load(taken.Snapshot)
	if err != nil {
		return err
	}
	b.store.Report("changes before this point could not be listed: " + cause.Error())
	if step == nil {
		step = &timeline.Step{Kind: timeline.External}
	}
	step.Before, step.Snapshot, step.SnapshotError, step.Approximate = b.State.Settled, now.ID, "", true
	stamp(step, taken, now)
	return b.Append(step)
}

// Sync makes the session's steps so far survive a power loss, with all their snapshots.
func (l *Ledger) Sync() error {
	if err := l.Store.DB.Sync(); err != nil {
		return err
	}
	return l.Session.Sync()
}
