package verify

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/gitcmd"
	"timemachine/internal/git/object"
)

// orphansName is the repository, among what is set aside, of sound objects that no step reaches.
const orphansName = "orphans.git"

// salvage gives a new index to each damaged pack that needs no more. It shuns
// and returns the others, once their sound objects are stored again.
func salvage(ctx context.Context, st *store.Store, damaged []string) (rest []string, err error) {
	for _, pack := range damaged {
		if object.CheckSum(pack+".pack") != nil {
			rest = append(rest, pack)
			continue
		}
		err := reindex(ctx, st, pack)
		if _, refused := errors.AsType[*gitcmd.ExitError](err); refused && object.CheckSum(pack+".idx") == nil {
			rest = append(rest, pack)
		} else if err != nil {
			return nil, err
		}
	}
	st.DB.Shun(rest)
	for _, pack := range rest {
		if err := disk.CheckReserve(st.Dir, store.SizeUnder(pack+".pack")); err != nil {
			return nil, err
		}
		if _, err := st.DB.Salvage(pack); err != nil {
			return nil, err
		}
	}
	return rest, nil
}

func reindex(ctx context.Context, st *store.Store, pack string) error {
	index := filepath.Join(st.DB.PackDir(), disk.TempPrefix+"index")
	_ = os.Remove(index) // a killed repair's, which git has made read-only
	defer os.Remove(index)
	if _, err := gitcmd.Run(ctx, st.DB.Dir(), nil, "--git-dir=.", "-c", "pack.writeReverseIndex=false", "index-pack", "-o", index, pack+".pack"); err != nil {
		return err
	}
	if err := errors.Join(os.Chmod(index, disk.FilePerm), disk.Sync(index)); err != nil {
		return err
	}
	return os.Rename(index, pack+".idx")
}

// packsAside names the packs of earlier repairs, whose deltas may have found their bases since.
func packsAside(st *store.Store) (packs []string) {
	entries, _ := os.ReadDir(st.Path(store.DamagedName)) // there are none as a rule
	for _, e := range entries {
		if stem, ok := strings.CutSuffix(e.Name(), ".pack"); ok {
			packs = append(packs, st.Path(store.DamagedName, stem))
		}
	}
	return packs
}

// retire takes the damaged packs out of the repository. While anything is lost
// they are set aside, with the objects that a loss has cut off and that a clean-up
// would delete. It returns the folder if that holds anything.
func retire(st *store.Store, objects *checker, anyPacks bool) (string, error) {
	aside := st.Path(store.DamagedName)
	if anyPacks {
		if err := movePacks(st, aside); err != nil {
			return "", err
		}
	}
	if len(objects.lost) == 0 {
		return "", os.RemoveAll(aside)
	}
	if objects.hiding {
		if err := copyOrphans(st, objects, filepath.Join(aside, orphansName)); err != nil {
			return "", err
		}
	}
	if !disk.Exists(aside) {
		return "", nil
	}
	// A clean-up goes by the folder's time, which more orphans do not change.
	return aside, os.Chtimes(aside, time.Time{}, time.Now())
}

func movePacks(st *store.Store, to string) error {
	// They are listed afresh because a pack of salvage may have taken a damaged one's name.
	packs, err := st.DB.DamagedPacks()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(to, disk.FolderPerm); err != nil {
		return err
	}
	files := st.DB.Summaries()
	for _, pack := range packs {
		files = append(files, object.PackFiles(pack)...)
	}
	for _, file := range files {
		if err := os.Rename(file, filepath.Join(to, filepath.Base(file))); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func copyOrphans(st *store.Store, objects *checker, dir string) error {
	ids, err := st.DB.IDs()
	if err != nil {
		return err
	}
	ids = slices.DeleteFunc(ids, func(id object.ID) bool {
		_, reached := objects.seen[id]
		return reached
	})
	if len(ids) == 0 {
		return nil
	}
	if err := object.Init(dir); err != nil {
		return err
	}
	orphans := object.Open(dir)
	defer orphans.Close()
	return copyObjects(st.DB, orphans, ids)
}
