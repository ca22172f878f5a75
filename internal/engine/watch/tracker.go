package watch

import (
	"context"
	"fmt"

	"timemachine/internal/engine/scan"
	"timemachine/internal/git/object"
)

// notifierStatus is what a notifier has to say of itself.
type notifierStatus struct {
	folders, overflows int
	trouble            string // why it has given up
}

// tracker is a project's index and the reports that keep it current. It loads
// the cache for its first snapshot, and again after one that failed.
type tracker struct {
	db         *object.DB
	cacheFile  string
	maxWatches int

	index     *scan.Index
	follower  *scan.Follower
	notifier  *notifier
	snapshots int
}

func (t *tracker) take(ctx context.Context, o scan.Options) (scan.Result, error) {
	if t.index == nil {
		t.index, t.notifier = scan.Load(t.db, t.cacheFile), newNotifier(o.Root, t.maxWatches)
		t.follower = scan.Follow(t.index, t.notifier)
	}
	t.drain()
	result, err := t.follower.Take(ctx, o)
	if err != nil {
		t.forget()
		return result, err
	}
	t.snapshots++
	return result, nil
}

func (t *tracker) drain() {
	if t.index != nil {
		t.notifier.drain(t.follower)
	}
}

// save needs no lock: the cache is replaced whole, and any whole one is right.
func (t *tracker) save() {
	if t.index != nil {
		_ = t.index.Save() // without it, a later scan just reads more
	}
}

func (t *tracker) forget() {
	if t.index != nil {
		t.notifier.close()
	}
	t.index, t.follower, t.notifier = nil, nil, nil
}

func (t *tracker) state() State {
	state := State{Method: ByWatch, Running: true, Snapshots: t.snapshots}
	if t.index == nil {
		return state
	}
	state.Folders, state.Overflows = t.notifier.folders, t.notifier.overflows
	switch unwatched := t.follower.Unwatched(); {
	case t.notifier.trouble != "":
		state.Method, state.Reason = ByScan, t.notifier.trouble
	case unwatched > 0 && state.Folders == 0:
		state.Method, state.Reason = ByScan, "the project's file system does not report every change"
	case unwatched > 0:
		state.Reason = fmt.Sprintf("%d of the folders cannot be watched and are scanned", unwatched)
	}
	return state
}
