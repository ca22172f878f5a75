package record

import (
	"context"
	"errors"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/capture"
	"timemachine/internal/engine/scan"
	"timemachine/internal/session/event"
	"timemachine/internal/session/ledger"
	"timemachine/internal/session/timeline"
)

// The end of a turn looks at every file. In a large project that is put off to a
// process of its own, so that the user does not wait. The session's state notes the
// moment, and the ledger leaves whatever changed after it to the next snapshot.

// turnTail is how long after a turn the store's lock is taken to be held for that turn's snapshot.
const turnTail = 5 * time.Second

// putOffTurnEnd does not put off a snapshot that closes a call: that one says what the agent did.
func (r *Recorder) putOffTurnEnd(state *timeline.State, e *event.Event, todo *work) {
	if e.Kind == event.TurnEnd && r.InHook && todo.snapshotDue && len(todo.ended) == 0 && !state.Overrun && capture.Large(r.Store) {
		state.TurnEnded, state.TurnUnseen = time.Now().UTC(), true
		todo.snapshotDue, todo.putOff = false, state.TurnEnded
	}
}

// startTurnEnd starts the process for a snapshot that was put off.
func (r *Recorder) startTurnEnd(ctx context.Context, todo *work) error {
	if todo.putOff.IsZero() {
		return nil
	}
	if _, err := r.inBackground("finish", "--turn", "--session", r.Session.ID); err != nil {
		return r.awaitTurnEnd(ctx)
	}
	scan.AwaitFileTime(todo.putOff)
	return nil
}

// FinishTurn takes the snapshot that the end of a turn has put off, unless another process has.
// Only ctx limits the wait for the store's lock, which a clean-up can hold for longer than timeoutSeconds.
func (r *Recorder) FinishTurn(ctx context.Context) error {
	l, err := ledger.Open(ctx, r.Store, r.Session)
	for errors.Is(err, disk.ErrBusy) && ctx.Err() == nil {
		l, err = ledger.Open(ctx, r.Store, r.Session)
	}
	if err != nil {
		return err
	}
	return l.Close()
}

// awaitTurnEnd is FinishTurn for an event, which gives the snapshot up rather than wait past timeoutSeconds.
func (r *Recorder) awaitTurnEnd(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, r.Store.Settings.Timeout)
	defer cancel()
	failure := r.FinishTurn(ctx)
	if failure == nil {
		return nil
	}
	return ledger.Write(r.Store, r.Session, func(b *ledger.Book) error {
		b.State.TurnUnseen, b.State.Overrun = false, true
		return r.accountFailure(b, &work{}, failure)
	})
}

// writeInOrder is ledger.Write for an event, after the last turn's snapshot. The events
// that follow the end of a turn at once, and add no step, do not wait for that.
func (r *Recorder) writeInOrder(ctx context.Context, e *event.Event, edit func(*ledger.Book) error) error {
	early := false
	err := ledger.Write(r.Store, r.Session, func(b *ledger.Book) error {
		if early = b.State.TurnUnseen && e.Kind != event.TurnCut && e.Kind != event.Alive; early {
			return nil
		}
		return edit(b)
	})
	if !early {
		return err
	}
	return errors.Join(err, r.awaitTurnEnd(ctx), ledger.Write(r.Store, r.Session, edit))
}
