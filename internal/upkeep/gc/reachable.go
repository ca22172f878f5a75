package gc

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/engine/capture"
	"timemachine/internal/engine/scan"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

// keptObject is an object to keep, with a path under which git finds its other versions.
type keptObject struct {
	id   object.ID
	path string
}

// reachable works out what is to be kept.
type reachable struct {
	st   *store.Store
	seen map[object.ID]bool
	// passing holds the commits that only their youth keeps. They stay loose, to keep their age.
	passing map[object.ID]bool
	// recorded holds the ids that the timelines name, and history lists them in order.
	recorded map[object.ID]bool
	history  []object.ID
	// listed holds the snapshots that steps still promise, which a lost ref must not doom.
	listed map[object.ID]bool
	fresh  []keptObject
	// lacking is set once something that a snapshot names has not been found.
	lacking bool
}

func newReachable(st *store.Store) (*reachable, error) {
	r := &reachable{st: st, seen: map[object.ID]bool{}, passing: map[object.ID]bool{}, recorded: map[object.ID]bool{}, listed: map[object.ID]bool{}}
	sessions, err := SessionIDs(st)
	for _, session := range sessions {
		for _, id := range idsIn(st.Path("sessions", session, "steps.jsonl")) {
			if !r.recorded[id] {
				r.recorded[id], r.history = true, append(r.history, id)
			}
		}
		if err := timeline.At(st, session).Backward(r.list); err != nil {
			return nil, fail.New("session %s cannot be read, so nothing was compacted: %w", session, err).Hint("check the permissions of its folder")
		}
	}
	return r, err
}

func (r *reachable) list(step *timeline.Step) bool {
	if !step.Expired {
		r.listed[step.Before], r.listed[step.Snapshot] = true, true
		if step.Restore != nil {
			r.listed[step.Restore.Safety] = true
		}
	}
	return true
}

// idsIn returns every string of a JSON file that has the form of an id.
func idsIn(file string) (ids []object.ID) {
	_, _ = disk.ReadLines(file, 0, func(line []byte) bool { // refs keep all that a restore needs
		for word := range bytes.SplitSeq(line, []byte{'"'}) {
			if len(word) == 2*len(object.ID{}) {
				if id, err := object.ParseID(string(word)); err == nil {
					ids = append(ids, id)
				}
			}
		}
		return true
	})
	return ids
}

// extend returns the objects to keep that no earlier call returned. With purge,
// neither the cache nor youth keeps a snapshot.
func (r *reachable) extend(purge bool) ([]keptObject, error) {
	r.fresh = nil
	r.st.DB.Refresh()
	refs, err := r.st.DB.Refs("")
	if err != nil {
		return nil, err
	}
	kept := map[object.ID]bool{}
	var roots []object.ID
	for _, id := range refs {
		kept[id], roots = true, append(roots, id)
	}
	// Versions that follow one another make the smallest deltas.
	var ordered []object.ID
	for _, id := range r.history {
		if kept[id] {
			ordered = append(ordered, id)
		}
	}
	for _, id := range append(ordered, roots...) {
		if err := r.commit(id); object.IsLoss(err) {
			return nil, damaged("snapshot " + id.Short())
		} else if err != nil {
			return nil, fmt.Errorf("snapshot %s cannot be read, so nothing was compacted: %w", id.Short(), err)
		}
	}
	others := slices.AppendSeq(idsIn(r.st.JournalFile()), maps.Keys(r.listed))
	if !purge {
		others = append(others, scan.CachedSnapshot(r.st.Path("cache", capture.IndexName)))
		for _, id := range listLoose(r.st) {
			if r.mayBeInUse(id) {
				r.passing[id], others = true, append(others, id)
			}
		}
	}
	for _, id := range others {
		if r.seen[id] || id.IsZero() {
			continue
		}
		// No ref vouches for it: keep as much as there is.
		if isSnapshot(r.st, id) && r.commit(id) != nil || r.listed[id] && !r.seen[id] {
			r.lacking = true
		}
	}
	return r.fresh, nil
}

// mayBeInUse reports whether a loose object may be the snapshot of a preview or a proof.
func (r *reachable) mayBeInUse(id object.ID) bool {
	if r.seen[id] || r.recorded[id] {
		return false
	}
	info, err := os.Lstat(r.st.DB.LoosePath(id))
	return err == nil && time.Since(info.ModTime()) < grace && isSnapshot(r.st, id)
}

// maxCommitSize is far above that of any commit, and saves reading large files.
const maxCommitSize = 4 << 10

func isSnapshot(st *store.Store, id object.ID) bool {
	if size, err := st.DB.Size(id); err != nil || size > maxCommitSize {
		return false
	}
	commit, err := st.DB.ReadCommit(id)
	return err == nil && !commit.Parent.IsZero() // a manifest has no parent
}

func (r *reachable) add(id object.ID, name string) {
	r.seen[id], r.fresh = true, append(r.fresh, keptObject{id, name})
}

// commit and tree go on past a failure, and return the first.
func (r *reachable) commit(id object.ID) error {
	if r.seen[id] || id.IsZero() {
		return nil
	}
	commit, err := r.st.DB.ReadCommit(id)
	if err != nil {
		return err
	}
	r.add(id, "")
	return cmp.Or(r.commit(commit.Parent), r.tree(commit.Tree, ""))
}

func (r *reachable) tree(id object.ID, dir string) error {
	if r.seen[id] {
		return nil
	}
	entries, err := r.st.DB.ReadTree(id)
	if err != nil {
		return err
	}
	r.add(id, dir)
	for _, entry := range entries {
		switch {
		case r.seen[entry.ID]:
		case entry.Mode == object.Dir:
			err = cmp.Or(err, r.tree(entry.ID, path.Join(dir, entry.Name)))
		case r.st.DB.Has(entry.ID):
			r.add(entry.ID, path.Join(dir, entry.Name))
		default: // no failure, since a lost file hides nothing else
			r.lacking = true
		}
	}
	return err
}
