package gc

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/settings"
	"timemachine/internal/engine/store"
)

// removeLeftovers deletes what killed processes left. It reports nothing: what
// cannot go now is tried again next time. The caller holds the upkeep lock.
func removeLeftovers(st *store.Store) {
	st.SweepScratch()
	st.DB.RemoveLeftovers()
	removeIf(st.Path("tmp"), func(name string, _ bool) bool {
		return strings.HasPrefix(name, trashPrefix) || strings.HasPrefix(name, store.RepairPrefix)
	})
	removeIf(st.DB.PackDir(), func(name string, stale bool) bool { return stale && unfinishedPack(st, name) })
	removeStale(st.DB.Dir(), "packed-refs.") // git's own
	removeStale(filepath.Dir(st.Dir), store.NewPrefix)
	// Other tools may write beside the settings, so only these names are ours.
	for _, name := range []string{settings.MirrorFile, settings.KeptOptionsFile} {
		removeStale(st.Settings.Dir, disk.TempPrefixOf(name))
	}
	folders := []string{st.Dir, st.Path("cache"), st.DB.Dir()}
	sessions, _ := SessionIDs(st)
	for _, id := range sessions {
		folders = append(folders, st.Path("sessions", id))
	}
	for _, dir := range folders {
		removeStale(dir, disk.TempPrefix)
	}
}

// unfinishedPack reports whether a file is git's temporary one, or an index without its pack.
func unfinishedPack(st *store.Store, name string) bool {
	if stem, ok := strings.CutSuffix(name, ".idx"); ok {
		return !disk.Exists(filepath.Join(st.DB.PackDir(), stem+".pack"))
	}
	return strings.HasPrefix(name, "tmp_") || strings.HasPrefix(name, disk.TempPrefix)
}

func removeStale(dir, prefix string) {
	removeIf(dir, func(name string, stale bool) bool { return stale && strings.HasPrefix(name, prefix) })
}

func removeIf(dir string, unwanted func(name string, stale bool) bool) {
	entries, _ := os.ReadDir(dir) // there may be no such folder
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && unwanted(entry.Name(), time.Since(info.ModTime()) > grace) {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}
