package gc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"timemachine/internal/disk"
	"timemachine/internal/fail"
	"timemachine/internal/gitcmd"
	"timemachine/internal/object"
	"timemachine/internal/room"
	"timemachine/internal/store"
)

// maxHint is how much of a path's end git is given, since it refuses a long line.
const maxHint = 200

// Compact packs what is still needed, with deltas, and deletes every other
// object. It returns by how many bytes the store shrank.
func Compact(ctx context.Context, st *store.Store) (freed int64, err error) {
	claimed, err := claim(ctx, st)
	if err != nil {
		return 0, err
	}
	defer claimed.Close()
	before := room.Size(st)
	err = compact(ctx, st, false)
	return max(0, before-room.Size(st)), err
}

// compact does the slow part without the lock. It then takes the lock to keep
// what recorders have come to need meanwhile, and to delete the rest.
func compact(ctx context.Context, st *store.Store, purge bool) error {
	defer st.DB.Close()
	if err := locked(ctx, st, func() error { return packRefs(st) }); err != nil {
		return err
	}
	old := listPacks(st)
	r, err := newReach(st)
	if err != nil {
		return err
	}
	objects, err := r.extend(purge)
	if err != nil {
		return err
	}
	objects = slices.DeleteFunc(objects, func(o found) bool { return r.passing[o.id] })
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
		late = slices.DeleteFunc(late, func(o found) bool { return disk.Exists(loosePath(st, o.id)) })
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
		if err := remove(loosePath(st, o.id)); err != nil {
			return err
		}
	}
	folders, _ := os.ReadDir(st.Path("shadow.git", "objects")) // an empty folder only takes a block
	for _, folder := range folders {
		if folder.IsDir() && len(folder.Name()) == 2 {
			_ = os.Remove(st.Path("shadow.git", "objects", folder.Name())) // only if empty
		}
	}
	return remove(st.Path(owedName))
}

// sweep deletes packs, and the loose objects that are not kept. A watcher takes
// a commit as proof of all below it, so commits go before what they name.
func sweep(st *store.Store, kept map[object.ID]bool, packs []string) error {
	var commits, rest []string
	for _, id := range listLoose(st) {
		switch {
		case kept[id]:
		case isSnapshot(st, id):
			commits = append(commits, loosePath(st, id))
		default:
			rest = append(rest, loosePath(st, id))
		}
	}
	// Stock git may have left indexes that name what is about to go.
	files := append([]string{filepath.Join(packDir(st), "multi-pack-index"), st.Path("shadow.git", "objects", "info", "commit-graph"), st.Path("shadow.git", "objects", "info", "packs")}, commits...)
	for _, base := range packs {
		files = append(files, base+".pack", base+".idx", base+".rev", base+".bitmap", base+".mtimes")
	}
	for _, file := range append(files, rest...) {
		if err := remove(file); err != nil {
			return err
		}
	}
	return nil
}

// writePack returns the name, without its ending, of a checked and durable pack of the objects.
func writePack(ctx context.Context, st *store.Store, objects []found) (string, error) {
	if len(objects) == 0 {
		return "", nil
	}
	if err := checkRoom(ctx, st, objects); err != nil {
		return "", fmt.Errorf("cannot repack: %w", err)
	}
	var list bytes.Buffer
	for _, o := range objects {
		fmt.Fprintf(&list, "%s %s\n", o.id, strings.ReplaceAll(o.path[max(0, len(o.path)-maxHint):], "\n", " "))
	}
	base := filepath.Join(packDir(st), "pack")
	out, err := gitcmd.Run(ctx, st.DB.Dir(), &list, "--git-dir=.", "-c", "pack.writeReverseIndex=false",
		"pack-objects", "-q", "--delta-base-offset", "--threads=1", "--window-memory=128m", base)
	if err == nil {
		base += "-" + strings.TrimSpace(string(out))
		_, err = gitcmd.Run(ctx, st.DB.Dir(), nil, "--git-dir=.", "verify-pack", base+".idx")
	}
	if err != nil {
		removeIf(packDir(st), func(name string, _ bool) bool { return strings.HasPrefix(name, "tmp_") })
		return "", fail.New("cannot repack, so no object was deleted: %w", err).Hint("check the disk for room, and the store with: tm verify")
	}
	for _, file := range []string{base + ".pack", base + ".idx"} {
		err = errors.Join(err, os.Chmod(file, disk.FilePerm), disk.Sync(file))
	}
	return base, errors.Join(err, disk.Sync(packDir(st)))
}

// checkRoom refuses a pack that could take the last of the disk: it may be as large as its objects are now.
func checkRoom(ctx context.Context, st *store.Store, objects []found) error {
	var ids bytes.Buffer
	for _, o := range objects {
		fmt.Fprintln(&ids, o.id)
	}
	sizes, err := gitcmd.Run(ctx, st.DB.Dir(), &ids, "--git-dir=.", "cat-file", "--buffer", "--batch-check=%(objectsize:disk)")
	if err != nil {
		return err
	}
	var total int64
	for line := range strings.Lines(string(sizes)) {
		size, _ := strconv.ParseInt(strings.TrimSpace(line), 10, 64) // packing names a missing object
		total += size
	}
	return disk.CheckReserve(st.Dir, total)
}

func packDir(st *store.Store) string { return st.Path("shadow.git", "objects", "pack") }

// listPacks names the packs without their endings, newest first: a pack may draw on older ones.
func listPacks(st *store.Store) []string {
	entries, _ := os.ReadDir(packDir(st)) // what is not listed is not deleted
	var packs []string
	written := map[string]time.Time{}
	for _, entry := range entries {
		stem, ok := strings.CutSuffix(entry.Name(), ".pack")
		if info, err := entry.Info(); err == nil && ok && strings.HasPrefix(stem, "pack-") {
			base := filepath.Join(packDir(st), stem)
			// One without an index may be about to get it.
			if disk.Exists(base+".idx") || time.Since(info.ModTime()) > grace {
				packs, written[base] = append(packs, base), info.ModTime()
			}
		}
	}
	slices.SortFunc(packs, func(a, b string) int { return written[b].Compare(written[a]) })
	return packs
}

func loosePath(st *store.Store, id object.ID) string {
	digits := id.String()
	return st.Path("shadow.git", "objects", digits[:2], digits[2:])
}

func listLoose(st *store.Store) (ids []object.ID) {
	folders, _ := os.ReadDir(st.Path("shadow.git", "objects")) // what is not listed is not deleted
	for _, folder := range folders {
		if !folder.IsDir() || len(folder.Name()) != 2 {
			continue
		}
		files, _ := os.ReadDir(st.Path("shadow.git", "objects", folder.Name()))
		for _, file := range files {
			if id, err := object.ParseID(folder.Name() + file.Name()); err == nil {
				ids = append(ids, id)
			}
		}
	}
	return ids
}
