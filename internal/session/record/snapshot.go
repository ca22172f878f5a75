package record

import (
	"context"
	"errors"
	"fmt"
	"os/exec"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/program"
	"timemachine/internal/engine/capture"
	"timemachine/internal/git/object"
	"timemachine/internal/session/ledger"
	"timemachine/internal/session/timeline"
)

var (
	errManual  = errors.New("autoSnapshot is off")
	errRunning = errors.New("an earlier snapshot is still being taken in the background")
)

// snapshot takes the one snapshot that an event needs and closes its calls,
// with the reason in place of the snapshot if it fails.
func (r *Recorder) snapshot(ctx context.Context, todo *work) error {
	if todo.begun == "" && len(todo.ended) == 0 && !todo.snapshotDue {
		return nil
	}
	if r.InHook {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, r.Store.Settings.Timeout)
		defer cancel()
	}
	taken, release, failure := r.take(ctx, todo)
	defer release()
	late := errors.Is(failure, context.DeadlineExceeded) || errors.Is(failure, disk.ErrBusy)
	if late {
		failure = fmt.Errorf("the snapshot took longer than timeoutSeconds (%v); it goes on in the background", r.Store.Settings.Timeout)
	}
	var begun *timeline.Call
	err := ledger.Write(r.Store, r.Session, func(b *ledger.Book) error {
		if failure == nil {
			if failure = r.account(b, todo, taken); failure == nil {
				begun = findCall(b.State, todo.begun)
				return nil
			}
		}
		b.State.Overrun = b.State.Overrun || late
		return r.accountFailure(b, todo, failure)
	})
	if begun != nil {
		ledger.KeepIgnored(ctx, r.Store, r.Session, *begun)
	}
	if late && !todo.finishing && r.InHook {
		_, _ = r.startFinisher() // the step already says that it has no snapshot
	}
	return err
}

// take returns with the store locked until release is called.
func (r *Recorder) take(ctx context.Context, todo *work) (taken capture.Result, release func(), err error) {
	release = func() {}
	switch {
	case r.Store.Off != "":
		return taken, release, errors.New("snapshots are off: " + r.Store.Off)
	case !r.Store.Settings.AutoSnapshot:
		return taken, release, errManual
	case todo.overrun && r.Store.Busy():
		return taken, release, errRunning
	}
	if err := capture.Refused(r.Store); err != nil {
		return taken, release, err
	}
	if r.InHook && todo.begun != "" && capture.Cold(r.Store) {
		// Reading every file may outlast the timeout, and that work should not be lost.
		if done, err := r.startFinisher(); err == nil {
			todo.finishing = true
			select {
			case <-done:
			case <-ctx.Done():
				return taken, release, ctx.Err()
			}
			if err := capture.Refused(r.Store); err != nil {
				return taken, release, err
			}
		}
	}
	l, err := ledger.Open(ctx, r.Store, r.Session)
	if err != nil {
		return taken, release, err
	}
	taken, err = l.Capture(ctx, capture.Options{Thorough: todo.thorough, Summon: true, ListIgnored: todo.unbounded})
	return taken, func() { l.Close() }, err
}

func (r *Recorder) account(b *ledger.Book, todo *work, taken capture.Result) error {
	// The call that is about to begin has changed nothing yet, so it has no claim.
	begun := findCall(b.State, todo.begun)
	if begun != nil && !begun.Step.Before.IsZero() {
		begun = nil // another attempt at this event was here first, and the call may be running
	}
	if begun != nil {
		begun.Writes = false
		defer func() { findCall(b.State, todo.begun).Writes = true }()
	}
	for {
		if err := r.closeReads(b, todo); err != nil {
			return err
		}
		if len(todo.ended) == 0 {
			break
		}
		if dropIdleSkill(b.State, todo, taken.Snapshot) {
			continue
		}
		step, err := b.CloseWrite(*findCall(b.State, todo.ended[0]), taken)
		if err != nil {
			return err
		}
		todo.ended, todo.closed = todo.ended[1:], append(todo.closed, step)
	}
	if begun == nil && !todo.snapshotDue {
		return nil
	}
	if err := b.Look(taken); err != nil {
		return err
	}
	if begun != nil {
		step := &findCall(b.State, todo.begun).Step
		step.Before, step.Head = taken.Snapshot, taken.Head
		b.NoteStashes(*findCall(b.State, todo.begun))
		b.ListIgnored(*findCall(b.State, todo.begun), taken)
	}
	return nil
}

func (r *Recorder) accountFailure(b *ledger.Book, todo *work, failure error) error {
	reason := head(failure.Error(), timeline.MaxResult)
	b.State.Snapshot, b.State.SnapshotError = object.ID{}, reason
	for _, id := range todo.ended {
		call := findCall(b.State, id)
		if call == nil {
			continue
		}
		call.Step.SnapshotError = reason
		step, err := b.Close(*call)
		if err != nil {
			return errors.Join(failure, err)
		}
		todo.closed = append(todo.closed, step)
	}
	return nil
}

// inBackground runs a verb of tm-record on the project.
func (r *Recorder) inBackground(verb string, flags ...string) (ended <-chan struct{}, err error) {
	recorder, err := program.Sibling("tm-record")
	if err != nil {
		return nil, err
	}
	return program.Detach(exec.Command(recorder, append([]string{verb, "-C", r.Store.Root}, flags...)...))
}

// startFinisher has another process run FinishSnapshot.
func (r *Recorder) startFinisher() (ended <-chan struct{}, err error) {
	return r.inBackground("finish", "--session", r.Session.ID)
}

// FinishSnapshot takes a snapshot however long that takes, so that later ones
// are quick. It becomes the session's baseline if there is none.
func (r *Recorder) FinishSnapshot(ctx context.Context) error {
	lock, err := r.Store.Lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	taken, err := capture.Take(ctx, r.Store, capture.Options{Summon: true})
	if err != nil {
		return err
	}
	return ledger.Write(r.Store, r.Session, func(b *ledger.Book) error {
		torn := b.State.Overrun
		b.State.Overrun = false
		return b.Baseline(taken, torn)
	})
}
