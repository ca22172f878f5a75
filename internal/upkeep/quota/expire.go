package quota

import (
	"context"
	"maps"
	"os"
	"slices"
	"sort"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/keep"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

type idSet map[object.ID]bool

// snapshotList is a store's snapshots, and which of them may go.
type snapshotList struct {
	store *store.Store
	// held are the snapshots that a clean-up keeps: those of refs, and of steps that have not expired.
	held idSet
	idle []idleSession
	// oldest are the unprotected snapshots, in the order of their last use.
	oldest []object.ID
}

// idleSession is a session that was not live when its steps file had this size.
type idleSession struct {
	*timeline.Session
	size  int64
	steps []stepUse
}

type stepUse struct {
	n                int
	before, snapshot object.ID
	expired          bool
	// keptRecord names the step's list of copies of ignored files, if it has one.
	keptRecord string
}

func list(st *store.Store) (*snapshotList, error) {
	refs, err := st.DB.Refs("refs/")
	if err != nil {
		return nil, err
	}
	sessions, err := timeline.Sessions(st)
	if err != nil {
		return nil, err
	}
	l := &snapshotList{store: st, held: idSet{}}
	for _, id := range refs {
		l.held[id] = true
	}
	used, protected := map[object.ID]time.Time{}, idSet{}
	for _, session := range sessions {
		if err := l.add(session, used, protected); err != nil {
			return nil, err
		}
	}
	maps.DeleteFunc(used, func(id object.ID, _ time.Time) bool { return protected[id] || !l.held[id] })
	l.oldest = slices.SortedFunc(maps.Keys(used), func(a, b object.ID) int { return used[a].Compare(used[b]) })
	return l, nil
}

func (l *snapshotList) add(session *timeline.Session, used map[object.ID]time.Time, protected idSet) error {
	state, err := session.State()
	if err != nil {
		return err
	}
	// A session that is resumed carries on from these without setting their refs again.
	protected[state.Snapshot], protected[state.Settled] = true, true
	for _, call := range state.Open {
		protected[call.Step.Before] = true
	}
	idle, live := idleSession{Session: session, size: state.Size}, state.Live()
	err = session.Backward(func(step *timeline.Step) bool {
		idle.steps = append(idle.steps, stepUse{step.N, step.Before, step.Snapshot, step.Expired, step.KeptRecord})
		for _, id := range []object.ID{step.Before, step.Snapshot} {
			if !step.Expired && !l.held[id] && hasBothCommits(l.store, id) {
				l.held[id] = true
			}
			if live || step.Kind != timeline.Tool && step.Kind != timeline.External && step.Kind != timeline.Rerun {
				protected[id] = true
			} else if step.Time.After(used[id]) {
				used[id] = step.Time
			}
		}
		if step.Restore != nil {
			protected[step.Restore.Safety], protected[step.Restore.Goal] = true, true
		}
		return true
	})
	if !live {
		l.idle = append(l.idle, idle)
	}
	return err
}

// hasBothCommits reports whether a snapshot that may be damaged has both its commits, which git insists on.
func hasBothCommits(st *store.Store, id object.ID) bool {
	commit, err := st.DB.ReadCommit(id)
	return err == nil && st.DB.Has(commit.Parent)
}

// fewestToExpire returns the fewest of the oldest snapshots without which the store fits
// in target, or all. It asks what the rest would take rather than watch the
// store shrink, since compacting spares recent objects for a while.
func (l *snapshotList) fewestToExpire(ctx context.Context, target int64) (doomed idSet, err error) {
	first := func(n int) idSet {
		set := idSet{}
		for _, id := range l.oldest[:n] {
			set[id] = true
		}
		return set
	}
	rest := store.Size(l.store) - store.SizeUnder(l.store.Path("shadow.git", "objects"))
	n := sort.Search(len(l.oldest), func(n int) bool {
		if err != nil {
			return true
		}
		gone := first(n)
		var size int64
		size, err = bytesKeptBy(ctx, l.store, slices.DeleteFunc(slices.Collect(maps.Keys(l.held)), func(id object.ID) bool { return gone[id] }))
		return rest+size-l.copiesFreedBy(gone) <= target
	})
	return first(n), err
}

// copiesFreedBy returns the bytes of the copies of ignored files that go with these snapshots' steps.
func (l *snapshotList) copiesFreedBy(gone idSet) int64 {
	var records []string
	for _, session := range l.idle {
		records = append(records, session.keptRecords(gone)...)
	}
	if len(records) == 0 {
		return 0
	}
	before, _ := keep.NeededIn(l.store, nil) // what cannot be read is not pruned
	after, err := keep.NeededIn(l.store, records)
	if err != nil {
		return 0
	}
	return keep.Size(l.store, before) - keep.Size(l.store, after)
}

func (s idleSession) keptRecords(gone idSet) (files []string) {
	for _, step := range s.steps {
		if step.keptRecord != "" && (gone[step.before] || gone[step.snapshot]) {
			files = append(files, s.KeptFile(step.keptRecord))
		}
	}
	return files
}

// expire marks the steps before it removes their refs, so a kill leaves no step that promises what is gone.
func (l *snapshotList) expire(ctx context.Context, doomed idSet) (expired int, err error) {
	lock, err := l.store.Lock(ctx)
	if err != nil {
		return 0, err
	}
	defer lock.Close()
	if disk.Exists(l.store.JournalFile()) {
		return 0, nil
	}
	refs := map[string]bool{}
	for _, session := range l.idle {
		state, err := session.State()
		if err != nil {
			return expired, err
		}
		if state.Live() || state.Size != session.size {
			continue
		}
		var numbers []int
		for _, step := range session.steps {
			for _, id := range []object.ID{step.before, step.snapshot} {
				if doomed[id] {
					refs[session.Ref(id)] = true
				}
			}
			if !step.expired && (doomed[step.before] || doomed[step.snapshot]) {
				numbers = append(numbers, step.n)
			}
		}
		if err := session.Expire(numbers); err != nil {
			return expired, err
		}
		expired += len(numbers)
		for _, file := range session.keptRecords(doomed) {
			_ = os.Remove(file) // else it goes with the session
		}
	}
	return expired, l.store.DB.PackRefs(func(name string, _ object.ID) bool { return refs[name] })
}
