package verify

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"timemachine/internal/capture"
	"timemachine/internal/disk"
	"timemachine/internal/object"
	"timemachine/internal/scan"
	"timemachine/internal/store"
	"timemachine/internal/timeline"
	"timemachine/internal/watch"
)

// Repairs counts what Repair did.
type Repairs struct {
	TornTails int `json:"torn_tails"`
	Objects   int `json:"objects"`
	Refs      int `json:"refs"`
}

// Repair drops caches and torn tails, stores again the lost objects that the
// project's files still yield, and reports what remains. It removes no step,
// and only reads the project.
func Repair(ctx context.Context, st *store.Store) (report *Report, done Repairs, err error) {
	if err := st.CheckFolders(); err != nil {
		return nil, done, err
	}
	lock, err := capture.Lock(ctx, st)
	if err != nil {
		return nil, done, err
	}
	defer lock.Close()
	if err := dropCaches(ctx, st); err != nil {
		return nil, done, fmt.Errorf("drop the caches: %w", err)
	}
	if done.TornTails, err = dropTornTails(ctx, st); err != nil {
		return nil, done, err
	}
	if err := object.Init(st.DB.Dir()); err != nil {
		return nil, done, err
	}
	if err := st.DB.DropDamagedRefs(); err != nil {
		return nil, done, err
	}
	if _, err := st.DB.DropDamaged(); err != nil {
		return nil, done, err
	}
	if report, err = check(st); err != nil {
		return nil, done, err
	}
	if len(report.lost) > 0 && st.Off == "" && disk.Exists(st.Root) {
		if report, done.Objects, err = storeAgain(ctx, st, report); err != nil {
			return nil, done, fmt.Errorf("store the project's files again: %w", err)
		}
	}
	for ref, id := range report.unkept {
		if err := st.DB.SetRef(ref, id); err != nil {
			return nil, done, err
		}
		done.Refs++
	}
	if done.Refs > 0 {
		report, err = check(st)
	}
	return report, done, err
}

// dropCaches makes the next snapshot read every file, rather than trust an object that is lost.
func dropCaches(ctx context.Context, st *store.Store) error {
	if _, err := watch.Stop(ctx, st); err != nil {
		return err
	}
	entries, err := os.ReadDir(st.Path("cache"))
	for _, e := range entries {
		// These are the locks and channels of processes, not caches.
		if !strings.HasPrefix(e.Name(), "watch.") && !strings.HasPrefix(e.Name(), "proof.") {
			err = errors.Join(err, os.RemoveAll(st.Path("cache", e.Name())))
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func dropTornTails(ctx context.Context, st *store.Store) (total int, err error) {
	sessions, err := timeline.Sessions(st)
	if err != nil {
		return 0, err
	}
	for _, s := range sessions {
		wait, cancel := context.WithTimeout(ctx, st.Settings.Timeout)
		w, err := s.Lock(wait)
		cancel()
		if err == nil {
			var cut int
			cut, err = w.DropTornTails()
			total, err = total+cut, errors.Join(err, w.Close())
		}
		if err != nil {
			return total, fmt.Errorf("repair session %s: %w", s.ID, err)
		}
	}
	return total, nil
}

// storeAgain snapshots the project into a scratch database and copies the lost
// objects from there. A snapshot into the store itself would take a damaged
// pack's word for them, and add files that no step asked for.
func storeAgain(ctx context.Context, st *store.Store, report *Report) (*Report, int, error) {
	if err := os.MkdirAll(st.Path("tmp"), disk.FolderPerm); err != nil {
		return nil, 0, err
	}
	dir, err := os.MkdirTemp(st.Path("tmp"), store.RepairPrefix)
	if err != nil {
		return nil, 0, err
	}
	defer os.RemoveAll(dir)
	if err := object.Init(dir); err != nil {
		return nil, 0, err
	}
	present := object.Open(dir)
	defer present.Close()
	_, err = scan.Load(present, filepath.Join(dir, "scan")).Take(ctx, scan.Options{
		Root: st.Root, Home: st.Settings.Home, Ignored: st.Settings.Ignored, MaxFileSize: st.Settings.MaxFileSize, Thorough: true,
	})
	if err != nil {
		return nil, 0, err
	}
	// A tree that comes back can reveal more losses below it.
	copied := map[object.ID]bool{}
	for {
		before := len(copied)
		for _, id := range report.lost {
			if copied[id] || !present.Has(id) {
				continue
			}
			if err := copyObject(present, st.DB, id); err != nil {
				return nil, 0, err
			}
			copied[id] = true
		}
		if len(copied) == before {
			return report, before, nil
		}
		if report, err = check(st); err != nil {
			return nil, 0, err
		}
	}
}

// copyObject uses a batch for one object, because only a small batch checks the packed copies.
func copyObject(from, to *object.DB, id object.ID) error {
	kind, data, err := from.Read(id)
	if err != nil {
		return err
	}
	batch := to.NewBatch()
	defer batch.Abort()
	if _, err := batch.Put(kind, data); err != nil {
		return err
	}
	return batch.Commit()
}
