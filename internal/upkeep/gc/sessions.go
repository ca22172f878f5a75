package gc

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/capture"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

// lockedDeleting is how long recorders are kept waiting while old sessions are deleted.
const lockedDeleting = time.Second

// SessionIDs lists the project's sessions, also those without a step.
func SessionIDs(st *store.Store) ([]string, error) {
	entries, err := os.ReadDir(st.Path("sessions"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var ids []string
	for _, entry := range entries {
		if entry.IsDir() && timeline.CheckID(entry.Name()) == nil {
			ids = append(ids, entry.Name())
		}
	}
	return ids, nil
}

// Old lists the sessions that Clean would delete. There are none during a
// restore, which may draw on any session.
func Old(st *store.Store, age time.Duration) ([]string, error) {
	if age <= 0 || disk.Exists(st.JournalFile()) {
		return nil, nil
	}
	ids, err := SessionIDs(st)
	return slices.DeleteFunc(ids, func(id string) bool {
		state, err := timeline.At(st, id).State()
		return err != nil || !outlived(state, age)
	}), err
}

func outlived(state *timeline.State, age time.Duration) bool {
	last := state.LastStep
	if last.IsZero() {
		last = state.Active
	}
	return !last.IsZero() && !state.Live() && time.Since(last) > age
}

func deleteOld(ctx context.Context, st *store.Store, age time.Duration) (deleted []string, err error) {
	ids, err := Old(st, age)
	if err != nil {
		return nil, err
	}
	// Packing the refs costs as much for one session as for all, so each turn with the lock takes as many as it can.
	for len(ids) > 0 && err == nil {
		err = locked(ctx, st, func() (err error) {
			first := len(deleted)
			for start := time.Now(); len(ids) > 0 && err == nil && time.Since(start) < lockedDeleting; ids = ids[1:] {
				var gone bool
				// It may have been resumed since it was listed.
				gone, err = deleteSession(ctx, st, ids[0], func(state *timeline.State) bool {
					return outlived(state, age) && !disk.Exists(st.JournalFile())
				})
				if gone {
					deleted = append(deleted, ids[0])
				}
			}
			if len(deleted) == first {
				return err
			}
			return errors.Join(err, packRefs(st, deleted[first:]...))
		})
	}
	return deleted, err
}

// deleteSession takes the timeline away in one rename, so that no step outlives
// its snapshot. The caller holds the lock, and drops the refs before letting go.
func deleteSession(ctx context.Context, st *store.Store, id string, still func(*timeline.State) bool) (bool, error) {
	session := timeline.At(st, id)
	if !session.Pulled() { // which has no writer
		wait, cancel := context.WithTimeout(ctx, st.Settings.Timeout)
		defer cancel()
		w, err := session.Lock(wait)
		if err != nil {
			return false, fmt.Errorf("delete session %s: %w", id, err)
		}
		defer w.Close()
		if !still(w.State) {
			return false, nil
		}
	}
	// An empty file can be made on a full disk.
	if err := errors.Join(os.WriteFile(st.Path(store.OwedName), nil, disk.FilePerm), os.MkdirAll(st.Path("tmp"), disk.FolderPerm)); err != nil {
		return false, err
	}
	trash := st.Path("tmp", trashPrefix+id)
	if err := os.Rename(session.Dir, trash); err != nil {
		return false, err
	}
	return true, errors.Join(disk.Sync(filepath.Dir(session.Dir)), os.RemoveAll(trash))
}

// sessionOf returns the session that a ref of ours belongs to.
func sessionOf(ref string) string {
	session, _, _ := strings.Cut(strings.TrimPrefix(ref, store.RefPrefix), "/")
	return session
}

// packRefs drops the refs of sessions that are gone, and of those just deleted,
// whose agents may already have begun anew. The caller holds the lock.
func packRefs(st *store.Store, deleted ...string) error {
	missing := map[string]bool{}
	for _, session := range deleted {
		missing[session] = true
	}
	drop := func(name string, id object.ID) bool {
		session := sessionOf(name)
		if _, known := missing[session]; !known {
			_, err := os.Lstat(st.Path("sessions", session))
			missing[session] = errors.Is(err, fs.ErrNotExist)
		}
		gone := strings.HasPrefix(name, store.RefPrefix) && missing[session]
		if gone {
			// However new it is, this is no snapshot in passing use.
			_ = os.Chtimes(st.DB.LoosePath(id), time.Time{}, time.Now().Add(-2*grace)) // it may be packed
		}
		return gone
	}
	err := st.DB.PackRefs(drop)
	// On a disk without a free block, the scan's cache makes way.
	if errors.Is(err, syscall.ENOSPC) && os.Remove(st.Path("cache", capture.IndexName)) == nil {
		return st.DB.PackRefs(drop)
	}
	return err
}
