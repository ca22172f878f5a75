package gc

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/gitcmd"
	"timemachine/internal/git/object"
	"timemachine/internal/upkeep/quota"
)

// maxHint is how much of a path's end git is given, since it refuses a long line.
const maxHint = 200

// roomToCopy reports whether a pack of the objects, which may be as large as they are now, would spare the disk's reserve.
func roomToCopy(ctx context.Context, st *store.Store, objects []keptObject) (bool, error) {
	var ids []object.ID
	for _, o := range objects {
		ids = append(ids, o.id)
	}
	size, err := quota.OnDisk(ctx, st, ids)
	if err != nil {
		return false, explain(st, objects, err)
	}
	return disk.CheckReserve(st.Dir, size) == nil, nil
}

// writePack returns the name, without its ending, of a checked and durable pack of the objects.
func writePack(ctx context.Context, st *store.Store, objects []keptObject) (string, error) {
	if len(objects) == 0 {
		return "", nil
	}
	var list bytes.Buffer
	for _, o := range objects {
		fmt.Fprintf(&list, "%s %s\n", o.id, strings.ReplaceAll(o.path[max(0, len(o.path)-maxHint):], "\n", " "))
	}
	// A pack is named after its bytes, so it may replace the only copy of its objects.
	// It is made elsewhere and takes that name last: git's own sync is no barrier on macOS.
	scratch, err := st.NewScratch()
	if err != nil {
		return "", err
	}
	defer func() { _ = scratch.Remove() }() // else the next clean-up does
	made, err := packWithGit(ctx, st, &list, scratch.Dir)
	if err != nil {
		return "", explain(st, objects, err)
	}
	pack := filepath.Join(st.DB.PackDir(), filepath.Base(made))
	endings := []string{".pack", ".idx"}
	for _, ending := range endings {
		if err := errors.Join(os.Chmod(made+ending, disk.FilePerm), disk.Sync(made+ending)); err != nil {
			return "", err
		}
	}
	for _, ending := range endings {
		if err := os.Rename(made+ending, pack+ending); err != nil {
			return "", err
		}
	}
	return pack, disk.Sync(st.DB.PackDir())
}

// packWithGit makes a pack in dir and checks it. It leaves nothing elsewhere.
func packWithGit(ctx context.Context, st *store.Store, list *bytes.Buffer, dir string) (string, error) {
	pack := filepath.Join(dir, "pack")
	out, err := gitcmd.Run(ctx, st.DB.Dir(), list, "--git-dir=.", "-c", "pack.writeReverseIndex=false",
		"pack-objects", "-q", "--delta-base-offset", "--threads=1", "--window-memory=128m", pack)
	if err != nil {
		removeIf(st.DB.PackDir(), func(name string, _ bool) bool { return strings.HasPrefix(name, "tmp_") })
		return "", err
	}
	pack += "-" + strings.TrimSpace(string(out))
	_, err = gitcmd.Run(ctx, st.DB.Dir(), nil, "--git-dir=.", "verify-pack", pack+".idx")
	return pack, err
}

// explain says why git failed, in its words only if the store is sound.
func explain(st *store.Store, objects []keptObject, cause error) error {
	if _, ran := errors.AsType[*gitcmd.ExitError](cause); ran {
		if err := findDamage(st, objects); err != nil {
			return err
		}
	}
	return fail.New("cannot compact, so no object was deleted: %w", cause).Hint("check that git runs and that the disk has room")
}

// findDamage reports the first of the objects, or else of the packs, that is damaged.
func findDamage(st *store.Store, objects []keptObject) error {
	for _, o := range objects {
		if errors.Is(st.DB.Verify(o.id), object.ErrCorrupt) {
			return damaged(fmt.Sprintf("a stored version of %q", cmp.Or(o.path, ".")))
		}
	}
	packs, err := st.DB.DamagedPacks()
	if len(packs) > 0 {
		return damaged(filepath.Base(packs[0]))
	}
	return err
}

// ErrDamaged means that the store needs a repair before it can be compacted.
var ErrDamaged = errors.New("damaged")

func damaged(what string) error {
	return fail.New("%s is %w, so nothing was compacted", what, ErrDamaged).Hint("run: %s", store.Repair())
}
