// Package ledger turns snapshots into steps, so that every change to the
// project's files is owned by exactly one step of a session.
//
// It writes in the order that keeps a killed writer harmless: objects, then
// the ref, then the timeline line.
package ledger

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/secret"
	"timemachine/internal/engine/capture"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

const (
	maxDescription = 1024
	// minWait keeps a short timeoutSeconds, which is about snapshots, from losing steps.
	minWait = 10 * time.Second
)

// Ledger is a session while no other snapshot or restore of its project can run.
type Ledger struct {
	Store   *store.Store
	Session *timeline.Session
	lock    *os.File
}

// Open takes the store's lock, waiting no longer than timeoutSeconds.
func Open(ctx context.Context, st *store.Store, session *timeline.Session) (*Ledger, error) {
	lock, err := capture.Lock(ctx, st)
	if err != nil {
		return nil, err
	}
	return opened(ctx, st, session, lock)
}

// OpenToLook is Open for a preview, which adds no step and so needs no store that it can write to.
func OpenToLook(ctx context.Context, st *store.Store, session *timeline.Session) (*Ledger, error) {
	lock, err := capture.LockToLook(ctx, st)
	if err != nil {
		return nil, err
	}
	return opened(ctx, st, session, lock)
}

func opened(ctx context.Context, st *store.Store, session *timeline.Session, lock *os.File) (*Ledger, error) {
	l := &Ledger{Store: st, Session: session, lock: lock}
	if err := l.finishTurn(ctx); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// Close releases the lock, and starts a clean-up if the store has outgrown maxStoreSize.
func (l *Ledger) Close() error {
	err := disk.Unlock(l.lock)
	if !l.Store.DB.InMemory() && store.NeedsCleanUp(l.Store) {
		l.Store.StartCleanup()
	}
	return err
}

// Capture takes a snapshot. Nothing keeps it until a step does.
func (l *Ledger) Capture(ctx context.Context, o capture.Options) (capture.Result, error) {
	return capture.Take(ctx, l.Store, o)
}

// CatchUp records what changed since the session last looked as external, or
// as its baseline if it has none. Afterwards a ref keeps the snapshot.
func (l *Ledger) CatchUp(taken capture.Result) error {
	return Write(l.Store, l.Session, func(b *Book) error { return b.catchUp(taken, true) })
}

// Add appends a step that owns the changes since CatchUp to the paths that it
// wrote. Others were somebody else's. It fills in the step's number, snapshots and files.
func (l *Ledger) Add(step *timeline.Step, taken capture.Result, wrote func(path string) bool) error {
	return Write(l.Store, l.Session, func(b *Book) error {
		b.acceptInBackground(wrote)
		return b.settle(taken, step, func(path string) claim {
			if wrote(path) {
				return mine
			}
			return b.unlessOpen(path, "", nobodys)
		})
	})
}

// Checkpoint takes a snapshot by hand, and makes it durable. Its step owns what changed since the last one.
func Checkpoint(ctx context.Context, st *store.Store, session *timeline.Session, text string) (*timeline.Step, error) {
	l, err := Open(ctx, st, session)
	if err != nil {
		return nil, err
	}
	defer l.Close()
	taken, err := l.Capture(ctx, capture.Options{Thorough: true, Whole: true})
	if err != nil {
		return nil, err
	}
	step := &timeline.Step{Kind: timeline.Checkpoint}
	step.Target, _, _ = secret.MaskHead(text, maxDescription)
	// The session's state may vouch for a ref that a power loss took.
	if err := st.DB.SetRef(session.Ref(taken.Snapshot), taken.Snapshot); err != nil {
		return nil, err
	}
	err = Write(st, session, func(b *Book) error {
		return b.settle(taken, step, func(path string) claim { return b.unlessOpen(path, "", mine) })
	})
	if err != nil {
		return nil, err
	}
	return step, l.Sync()
}

// Book is a session under its own lock. The methods that take a snapshot also
// need the store's lock to have been held since it was taken.
type Book struct {
	*timeline.Writer
	store *store.Store
	kept  []object.ID
	// mended says that the project has been read for lost objects.
	mended bool
	// loaded has the last few snapshots that were opened. Closing one call asks for the same ones again and again.
	loaded []*snapshot.Snapshot
}

const maxLoaded = 4

func (b *Book) load(id object.ID) (*snapshot.Snapshot, error) {
	snap, err := snapshot.LoadBeside(b.store.DB, id, b.loaded)
	if err == nil && !slices.Contains(b.loaded, snap) {
		b.loaded = slices.Insert(b.loaded[:min(len(b.loaded), maxLoaded-1)], 0, snap)
	}
	return snap, err
}

// Write calls edit with the session locked, and saves its state afterwards.
func Write(st *store.Store, session *timeline.Session, edit func(*Book) error) (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), max(st.Settings.Timeout, minWait))
	defer cancel()
	w, err := session.Lock(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.Close()) }()
	return edit(&Book{Writer: w, store: st})
}
