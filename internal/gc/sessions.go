package gc

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"timemachine/internal/disk"
	"timemachine/internal/store"
	"timemachine/internal/timeline"
)

// owedName exists from the deletion of a session until its content is gone, so
// that the next clean-up finishes one that was killed.
const owedName = "gc.owed"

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
	for _, id := range ids {
		err := locked(ctx, st, func() error {
			// It may have been resumed since it was listed.
			gone, err := deleteSession(ctx, st, id, func(state *timeline.State) bool {
				return outlived(state, age) && !disk.Exists(st.JournalFile())
			})
			if gone {
				deleted = append(deleted, id)
				err = errors.Join(err, packRefs(st, id))
			}
			return err
		})
		if err != nil {
			return deleted, err
		}
	}
	return deleted, nil
}

// deleteSession takes the timeline away in one rename, so that no step outlives
// its snapshot. The caller holds the lock, and drops the refs before letting go.
func deleteSession(ctx context.Context, st *store.Store, id string, still func(*timeline.State) bool) (bool, error) {
	wait, cancel := context.WithTimeout(ctx, st.Settings.Timeout)
	defer cancel()
	w, err := timeline.At(st, id).Lock(wait)
	if err != nil {
		return false, fmt.Errorf("delete session %s: %w", id, err)
	}
	defer w.Close()
	if !still(w.State) {
		return false, nil
	}
	// An empty file can be made on a full disk.
	if err := errors.Join(os.WriteFile(st.Path(owedName), nil, disk.FilePerm), os.MkdirAll(st.Path("tmp"), disk.FolderPerm)); err != nil {
		return false, err
	}
	trash := st.Path("tmp", trashPrefix+id)
	if err := os.Rename(w.Dir, trash); err != nil {
		return false, err
	}
	return true, errors.Join(disk.Sync(st.Path("sessions")), os.RemoveAll(trash))
}

// packRefs moves the refs into one file. It drops those of sessions that are
// gone, and of those just deleted, whose agents may already have begun anew.
// Unlike git pack-refs, it leaves no lock file at a kill. The caller holds the lock.
func packRefs(st *store.Store, deleted ...string) error {
	refs, err := st.DB.Refs("")
	if err != nil {
		return err
	}
	names := slices.Sorted(maps.Keys(refs))
	var packed strings.Builder
	packed.WriteString("# pack-refs with: sorted \n")
	for _, name := range names {
		if rest, ours := strings.CutPrefix(name, "refs/tm/"); ours {
			session, _, _ := strings.Cut(rest, "/")
			if _, err := os.Lstat(st.Path("sessions", session)); errors.Is(err, fs.ErrNotExist) || slices.Contains(deleted, session) {
				// However new it is, this is no snapshot in passing use.
				_ = os.Chtimes(loosePath(st, refs[name]), time.Time{}, time.Now().Add(-2*grace)) // it may be packed
				continue
			}
		}
		fmt.Fprintf(&packed, "%s %s\n", refs[name], name)
	}
	if err := disk.PublishDurably(st.Path("shadow.git", "packed-refs"), []byte(packed.String())); err != nil {
		return err
	}
	for _, name := range names {
		if err := remove(st.Path("shadow.git", name)); err != nil {
			return err
		}
	}
	folders, _ := os.ReadDir(st.Path("shadow.git", "refs", "tm")) // there may be none
	for _, folder := range folders {
		if folder.IsDir() {
			_ = os.Remove(filepath.Join(st.DB.Dir(), "refs", "tm", folder.Name())) // only if empty
		}
	}
	return nil
}
