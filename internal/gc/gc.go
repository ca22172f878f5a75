// Package gc deletes old history and compacts the rest, safely beside
// recorders and at a kill. When in doubt, it keeps.
package gc

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"timemachine/internal/disk"
	"timemachine/internal/fail"
	"timemachine/internal/isolate"
	"timemachine/internal/prove"
	"timemachine/internal/settings"
	"timemachine/internal/store"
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
	if err == nil && st.Dir != dir {
		return nil, fail.Refused("%s is a copy of the store %s, so it is left alone", dir, st.Dir)
	}
	return st, err
}

// claim keeps out other clean-ups, and no recorder, until the file is closed.
func claim(ctx context.Context, st *store.Store) (*os.File, error) {
	if err := st.CheckFolders(); err != nil {
		return nil, err
	}
	return disk.Lock(ctx, st.Path("gc.lock"))
}

// locked runs do while no snapshot or restore is under way.
func locked(ctx context.Context, st *store.Store, do func() error) error {
	wait, cancel := context.WithTimeout(ctx, st.Settings.Timeout)
	defer cancel()
	lock, err := st.Lock(wait)
	if errors.Is(err, disk.ErrBusy) {
		return fail.New("the store of %s is busy: %w", st.Root, err).Hint("try again when the snapshot or restore has ended")
	} else if err != nil {
		return err
	}
	defer lock.Close()
	return do()
}

// Clean deletes the sessions whose last step is older than age, and what killed
// processes left; an age of 0 keeps every session. It compacts if that is due,
// or always is set, and returns the sessions that it deleted.
func Clean(ctx context.Context, st *store.Store, age time.Duration, always bool) ([]string, error) {
	claimed, err := claim(ctx, st)
	if err != nil {
		return nil, err
	}
	defer claimed.Close()
	removeLeftovers(st)
	deleted, err := deleteOld(ctx, st, age)
	if err != nil {
		return deleted, err
	}
	if disk.Exists(st.Path(purgeName)) && !prove.JobOf(st).Running() {
		return deleted, purgeForgotten(ctx, st)
	}
	if left, err := SessionIDs(st); err == nil && len(left) == 0 && len(deleted) > 0 {
		// The cache would keep the project's last state for ever.
		if err := dropCaches(ctx, st); err != nil {
			return deleted, err
		}
	}
	if always || len(deleted) > 0 || due(st) {
		err = compact(ctx, st, false)
	}
	return deleted, err
}

func due(st *store.Store) bool {
	return disk.Exists(st.Path(owedName)) || len(listPacks(st)) > manyPacks || len(listLoose(st)) > manyLoose
}

// removeLeftovers reports nothing: what cannot go now is tried again next time.
func removeLeftovers(st *store.Store) {
	isolate.Sweep(st)
	st.DB.RemoveLeftovers()
	removeIf(st.Path("tmp"), func(name string, _ bool) bool {
		return strings.HasPrefix(name, trashPrefix) || strings.HasPrefix(name, store.RepairPrefix) && !st.Busy()
	})
	for _, dir := range []string{st.Dir, st.Path("cache"), st.Path("shadow.git")} {
		removeIf(dir, func(name string, stale bool) bool { return stale && strings.HasPrefix(name, disk.TempPrefix) })
	}
	removeIf(st.DB.Dir(), func(name string, stale bool) bool { return stale && strings.HasPrefix(name, "packed-refs.") })
	removeIf(packDir(st), func(name string, stale bool) bool { return stale && unfinishedPack(st, name) })
}

// unfinishedPack reports whether a file is git's temporary one, or half of a pack.
func unfinishedPack(st *store.Store, name string) bool {
	if stem, ok := strings.CutSuffix(name, ".idx"); ok {
		return !disk.Exists(filepath.Join(packDir(st), stem+".pack"))
	}
	return strings.HasPrefix(name, "tmp_") || strings.HasPrefix(name, disk.TempPrefix)
}

func removeIf(dir string, unwanted func(name string, stale bool) bool) {
	entries, _ := os.ReadDir(dir) // there may be no such folder
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && unwanted(entry.Name(), time.Since(info.ModTime()) > grace) {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}

func remove(name string) error {
	if err := os.Remove(name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
