package verify

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/scan"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
)

// mendObjects takes damaged copies out of use. A pack goes last, once all that
// it yields is durably stored again, so a kill leaves no less readable than before.
func mendObjects(ctx context.Context, st *store.Store, done *Repairs) (*Report, error) {
	if _, err := st.DB.DropDamaged(); err != nil {
		return nil, err
	}
	packs, err := st.DB.DamagedPacks()
	if err != nil {
		return nil, err
	}
	done.Packs = len(packs)
	defer st.DB.Shun(nil)
	if packs, err = salvage(ctx, st, packs); err != nil {
		return nil, fmt.Errorf("recover a damaged pack: %w", err)
	}
	report, err := recoverLost(ctx, st, append(packs, packsAside(st)...), done)
	if err != nil {
		return nil, err
	}
	if err := st.DB.Sync(); err != nil {
		return nil, err
	}
	if done.SetAside, err = retire(st, report.objects, len(packs) > 0); err != nil {
		return nil, fmt.Errorf("set the damage aside: %w", err)
	}
	return report, nil
}

// recoverLost goes round until nothing more comes back: a tree that does can
// reveal more losses below it, and a file can be the base of a pack's deltas.
func recoverLost(ctx context.Context, st *store.Store, packs []string, done *Repairs) (*Report, error) {
	dir := st.Path("tmp", store.RepairPrefix+"project")
	defer os.RemoveAll(dir)
	present := object.Open(dir)
	defer present.Close()
	readProject := sync.OnceValue(func() error { return snapshotInto(ctx, st, present) })
	for {
		report, err := checkWithRefs(st)
		if err != nil || len(report.objects.lost) == 0 {
			return report, err
		}
		if err := readProject(); err != nil {
			return nil, fmt.Errorf("store the project's files again: %w", err)
		}
		var wanted []object.ID
		for _, id := range report.objects.lost {
			if present.Has(id) && !st.DB.Has(id) {
				wanted = append(wanted, id)
			}
		}
		if err := copyObjects(present, st.DB, wanted); err != nil {
			return nil, err
		}
		done.Objects += len(wanted)
		recovered := len(wanted)
		for _, pack := range packs {
			n, err := st.DB.Salvage(pack)
			if err != nil {
				return nil, err
			}
			recovered += n
		}
		if recovered == 0 {
			return report, nil
		}
	}
}

// checkWithRefs also reads the snapshots that no step lists, such as that of a call still open.
func checkWithRefs(st *store.Store) (*Report, error) {
	report, err := check(st)
	if err != nil {
		return nil, err
	}
	refs, err := st.DB.Refs(store.RefPrefix)
	for _, id := range refs {
		report.objects.once(id, report.objects.snapshot)
	}
	return report, err
}

// snapshotInto fills a scratch database, if there is a project to read. A
// snapshot into the store itself would add files that no step asked for.
func snapshotInto(ctx context.Context, st *store.Store, scratch *object.DB) error {
	if st.Off != "" || !disk.Exists(st.Root) {
		return nil
	}
	if err := os.RemoveAll(scratch.Dir()); err != nil { // a killed repair's
		return err
	}
	if err := object.Init(scratch.Dir()); err != nil {
		return err
	}
	_, err := scan.Load(scratch, filepath.Join(scratch.Dir(), "scan")).Take(ctx, scan.Options{
		Root: st.Root, Home: st.Settings.Home, Ignored: st.Settings.Ignored, MaxFileSize: st.Settings.MaxFileSize, Thorough: true,
		ReposFile: st.ReposFile(),
	})
	return err
}

func copyObjects(from, to *object.DB, ids []object.ID) error {
	batch := to.NewBatch()
	defer batch.Abort()
	for _, id := range ids {
		kind, data, err := from.Read(id)
		if err != nil {
			return err
		}
		if _, err := batch.Put(kind, data); err != nil {
			return err
		}
	}
	return batch.Commit()
}
