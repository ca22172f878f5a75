package watch

import (
	"context"
	"fmt"
	"path/filepath"

	"timemachine/internal/engine/scan"
	"timemachine/internal/engine/settings"
	"timemachine/internal/engine/watchman"
	"timemachine/internal/git/object"
)

// The sources of reports, as the watchWith setting and State.Source name them.
const (
	FromInotify  = "inotify"
	FromWatchman = "watchman"
)

// source reports what changes in a project.
type source interface {
	scan.Notifier
	// catchUp passes on every change made so far, or says that anything may have changed.
	catchUp(ctx context.Context, to *scan.Follower)
	// drain passes on the reports that would be lost if they piled up.
	drain(to *scan.Follower)
	status() notifierStatus
	close()
}

// notifierStatus is what a source has to say of itself.
type notifierStatus struct {
	name               string
	folders, overflows int
	trouble            string // why it reports nothing
}

func (s *notifierStatus) status() notifierStatus { return *s }

// tracker is a project's index and the reports that keep it current. It loads
// the cache for its first snapshot, and again after one that failed.
type tracker struct {
	db         *object.DB
	cacheFile  string
	maxWatches int

	index     *scan.Index
	source    source         // nil if every snapshot scans
	whyScans  string         // in that case
	follower  *scan.Follower // of the source
	snapshots int
}

func (t *tracker) take(ctx context.Context, o scan.Options) (result scan.Result, err error) {
	if t.index == nil {
		t.index = scan.Load(t.db, t.cacheFile)
		if t.source, t.whyScans = t.openSource(o.Root, settings.Load().WatchWith); t.source != nil {
			t.follower = scan.Follow(t.index, t.source)
		}
	}
	if t.source == nil {
		result, err = t.index.Take(ctx, o)
	} else {
		t.source.catchUp(ctx, t.follower)
		result, err = t.follower.Take(ctx, o)
	}
	if err != nil {
		t.forget()
		return result, err
	}
	t.snapshots++
	return result, nil
}

// openSource returns the best source that the choice allows, or else why there is none.
func (t *tracker) openSource(root, choice string) (source, string) {
	if choice == ByScan {
		return nil, scanChosen
	}
	why := ""
	if choice != FromWatchman {
		s, trouble := openInotify(root, t.maxWatches)
		if s != nil || choice == FromInotify {
			return s, trouble
		}
		why = trouble + ", and "
	}
	program, err := watchman.Find()
	if err != nil {
		return nil, why + NoWatchman
	}
	return newWatchmanSource(program, root, filepath.Join(filepath.Dir(t.cacheFile), cookiesName), choice == FromWatchman), ""
}

func (t *tracker) drain() {
	if t.source != nil {
		t.source.drain(t.follower)
	}
}

// save needs no lock: the cache is replaced whole, and any whole one is right.
func (t *tracker) save() {
	if t.index != nil {
		_ = t.index.Save() // without it, a later scan just reads more
	}
}

func (t *tracker) forget() {
	if t.source != nil {
		t.source.close()
	}
	t.index, t.follower, t.source = nil, nil, nil
}

func (t *tracker) state() State {
	state := State{Method: ByWatch, Running: true, Snapshots: t.snapshots}
	if t.index == nil {
		return state
	}
	if t.source == nil {
		state.Method, state.Reason = ByScan, t.whyScans
		return state
	}
	status := t.source.status()
	state.Folders, state.Overflows = status.folders, status.overflows
	switch unwatched := t.follower.Unwatched(); {
	case status.trouble != "":
		state.Method, state.Reason = ByScan, status.trouble
	case unwatched > 0 && state.Folders == 0:
		state.Method, state.Reason = ByScan, "the project's file system does not report every change"
	case unwatched > 0:
		state.Reason = fmt.Sprintf("%d of the folders cannot be watched and are scanned", unwatched)
	}
	if state.Method == ByWatch {
		state.Source = status.name
	}
	return state
}
