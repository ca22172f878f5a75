// Package gc deletes old history and compacts the rest, safely beside
// recorders and at a kill. When in doubt, it keeps.
package gc

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/engine/capture"
	"timemachine/internal/engine/keep"
	"timemachine/internal/engine/settings"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
)

const (
	// grace is how long something that nothing names may still be in use.
	grace = time.Hour
	// trashPrefix begins the name of a folder in tmp that is being deleted.
	trashPrefix = "trash-"
	// manyLoose and manyPacks are the counts past which a repack is due.
	manyLoose = 200
	manyPacks = 8
)

// Projects opens the stores in dir that are ours and that this release may use.
// It also returns the refusal of each that is ours but newer.
func Projects(s settings.Settings, dir string) (stores []*store.Store, newer []error) {
	entries, _ := os.ReadDir(dir) // there may be none yet
	for _, entry := range entries {
		if st, err := Open(s, filepath.Join(dir, entry.Name())); err == nil && entry.IsDir() {
			stores = append(stores, st)
		} else if errors.Is(err, store.ErrNewer) {
			newer = append(newer, err)
		}
	}
	return stores, newer
}

// Open opens the store whose folder is dir, whether or not its project exists.
func Open(s settings.Settings, dir string) (*store.Store, error) {
	root, err := store.RootOf(dir)
	if err != nil {
		return nil, err
	}
	s.StoreDir = filepath.Dir(dir)
	st, err := store.Open(s, root)
	if err == nil && slices.Contains(st.Twins(), dir) {
		st.Dir, st.DB, st.Kept = dir, object.Open(filepath.Join(dir, "shadow.git")), object.Open(filepath.Join(dir, store.KeptName))
	} else if err == nil && st.Dir != dir {
		return nil, fail.Refused("%s is a copy of the store %s, so it is left alone", dir, st.Dir)
	}
	return st, err
}

// locked runs do while no snapshot or restore is under way.
func locked(ctx context.Context, st *store.Store, do func() error) error {
	lock, err := capture.Lock(ctx, st)
	if err != nil {
		return err
	}
	defer lock.Close()
	return do()
}

// Clean deletes the sessions whose last step is older than age, and what killed
// processes left; an age of 0 keeps every session. It compacts if that is due,
// or always is set, and returns the sessions that it deleted.
func Clean(ctx context.Context, st *store.Store, age time.Duration, always bool) ([]string, error) {
	upkeep, err := st.LockUpkeep(ctx)
	if err != nil {
		return nil, err
	}
	defer upkeep.Close()
	removeLeftovers(st)
	if SetAsideIsOld(st, age) {
		_ = os.RemoveAll(st.Path(store.DamagedName)) // else next time
	}
	deleted, err := deleteOld(ctx, st, age)
	if err != nil {
		return deleted, err
	}
	if disk.Exists(st.Path(purgeName)) && !disk.Locked(st.ProofLock()) {
		return deleted, purgeForgotten(ctx, st)
	}
	if left, err := SessionIDs(st); err == nil && len(left) == 0 && len(deleted) > 0 {
		// The cache would keep the project's last state for ever.
		if err := dropCaches(ctx, st); err != nil {
			return deleted, err
		}
	}
	if err := pruneKept(ctx, st, len(deleted) > 0 || st.Settings.KeepIgnored == 0); err != nil {
		return deleted, err
	}
	if always || len(deleted) > 0 || due(st) {
		err = compact(ctx, st, false)
	}
	return deleted, err
}

// pruneKept deletes the copies of ignored files that no step needs. Those of the
// present files stay, unless all is set: the next call then copies them again.
func pruneKept(ctx context.Context, st *store.Store, all bool) error {
	if !disk.Exists(st.Kept.Dir()) {
		return nil
	}
	return locked(ctx, st, func() error {
		if all {
			if err := disk.Remove(keep.LatestFile(st)); err != nil {
				return err
			}
		}
		return keep.Prune(st)
	})
}

func due(st *store.Store) bool {
	return disk.Exists(st.Path(store.OwedName)) || len(listPacks(st)) > manyPacks || len(listLoose(st)) > manyLoose
}

// SetAsideIsOld reports whether Clean would delete what repairs have set aside.
func SetAsideIsOld(st *store.Store, age time.Duration) bool {
	info, err := os.Lstat(st.Path(store.DamagedName))
	return err == nil && age > 0 && time.Since(info.ModTime()) > age
}
