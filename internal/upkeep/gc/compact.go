package gc

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
)

// Compact packs what is still needed, with deltas, and deletes every other
// object. It returns by how many bytes the store shrank.
func Compact(ctx context.Context, st *store.Store) (freed int64, err error) {
	upkeep, err := st.LockUpkeep(ctx)
	if err != nil {
		return 0, err
	}
	defer upkeep.Close()
	before := store.Size(st)
	err = errors.Join(pruneKept(ctx, st, false), compact(ctx, st, false))
	return max(0, before-store.Size(st)), err
}

// compact does the slow part without the lock. It then takes the lock to keep
// what recorders have come to need meanwhile, and to delete the rest.
func compact(ctx context.Context, st *store.Store, purge bool) error {
	defer st.DB.Close()
	if err := locked(ctx, st, func() error { return packRefs(st) }); err != nil {
		return err
	}
	old := listPacks(st)
	r, err := newReachable(st)
	if err != nil {
		return err
	}
	objects, err := r.extend(purge)
	if err != nil {
		return err
	}
	if r.lacking {
		// What seems lost may be in a pack that cannot be read, and is about to be deleted.
		if err := findDamage(st, nil); err != nil {
			return err
		}
	}
	if room, err := roomToCopy(ctx, st, objects); err != nil {
		return err
	} else if !room {
		if err := prune(ctx, r, purge); err != nil {
			return err
		}
		return disk.Remove(st.Path(store.OwedName))
	}
	objects = slices.DeleteFunc(objects, func(o keptObject) bool { return r.passing[o.id] })
	pack, err := writePack(ctx, st, objects)
	if err != nil {
		return err
	}
	err = locked(ctx, st, func() error {
		if purge {
			old = listPacks(st)
		}
		late, err := r.extend(purge)
		if err != nil {
			return err
		}
		late = slices.DeleteFunc(late, func(o keptObject) bool { return disk.Exists(st.DB.LoosePath(o.id)) })
		second, err := writePack(ctx, st, late)
		if err != nil {
			return err
		}
		return sweep(st, r.seen, slices.DeleteFunc(old, func(p string) bool { return p == pack || p == second }))
	})
	if err != nil {
		return err
	}
	for _, o := range objects {
		if err := disk.Remove(st.DB.LoosePath(o.id)); err != nil {
			return err
		}
	}
	folders, _ := os.ReadDir(st.Path("shadow.git", "objects")) // an empty folder only takes a block
	for _, folder := range folders {
		if folder.IsDir() && len(folder.Name()) == 2 {
			_ = os.Remove(st.Path("shadow.git", "objects", folder.Name())) // only if empty
		}
	}
	return disk.Remove(st.Path(store.OwedName))
}

// sweep deletes packs, and the loose objects that are not kept. A watcher takes
// a commit as proof of all below it, so commits go before what they name.
func sweep(st *store.Store, kept map[object.ID]bool, packs []string) error {
	var commits, rest []string
	for _, id := range listLoose(st) {
		switch {
		case kept[id]:
		case isSnapshot(st, id):
			commits = append(commits, st.DB.LoosePath(id))
		default:
			rest = append(rest, st.DB.LoosePath(id))
		}
	}
	files := append(st.DB.Summaries(), commits...)
	for _, base := range packs {
		files = append(files, object.PackFiles(base)...)
	}
	for _, file := range append(files, rest...) {
		if err := disk.Remove(file); err != nil {
			return err
		}
	}
	return nil
}

// listPacks names the packs without their endings, newest first: a pack may draw on older ones.
func listPacks(st *store.Store) []string {
	entries, _ := os.ReadDir(st.DB.PackDir()) // what is not listed is not deleted
	var packs []string
	written := map[string]time.Time{}
	for _, entry := range entries {
		stem, ok := strings.CutSuffix(entry.Name(), ".pack")
		if info, err := entry.Info(); err == nil && ok && strings.HasPrefix(stem, "pack-") {
			base := filepath.Join(st.DB.PackDir(), stem)
			// One without an index may be about to get it.
			if disk.Exists(base+".idx") || time.Since(info.ModTime()) > grace {
				packs, written[base] = append(packs, base), info.ModTime()
			}
		}
	}
	slices.SortFunc(packs, func(a, b string) int { return written[b].Compare(written[a]) })
	return packs
}

func listLoose(st *store.Store) []object.ID {
	ids, _ := st.DB.LooseIDs() // what is not listed is not deleted
	return ids
}
