package lost

import (
	"os"
	"path/filepath"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/sqlite"
	"timemachine/internal/engine/keep"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/undo/plan"
	"timemachine/internal/undo/restore"
)

// Goal is the present files with these brought back. No other file makes way for one.
func Goal(st *store.Store, now *snapshot.Snapshot, files []*File) (goal restore.Derived, err error) {
	r := &goal.Replay
	r.Sources = map[string]*snapshot.Snapshot{}
	writes, folders, names := map[string]snapshot.File{}, map[string]bool{}, map[string]bool{}
	leave := func(f *File, reason string) { goal.Kept = append(goal.Kept, plan.Note{Path: f.Path, Reason: reason}) }
	for _, f := range files {
		switch {
		case !f.Recorded() && f.Ignored:
			leave(f, "is ignored, and has no kept copy")
		case !f.Recorded():
			leave(f, "is only in snapshots that have expired or are damaged")
		case blocked(st.Root, f.Path, names):
			leave(f, "has lost its place to a file that is named as its folder was; move that away first")
		case f.copy != nil:
			if why := restore.PutBack(st, r, now, keep.Look(st.Root, f.copy.Paths(), st.Settings.KeepIgnored), f.copy); why != "" {
				leave(f, why)
			}
		default:
			writes[f.Path] = f.file
			r.Files = append(r.Files, plan.File{Path: snapshot.Name(f.Path), New: f.file})
			if f.from.IsDatabase(f.file) {
				r.Sources[sqlite.Main(f.Path)] = f.from
			}
			for dir := snapshot.Parent(f.Path); !folders[dir] && !disk.Exists(filepath.Join(st.Root, dir)); dir = snapshot.Parent(dir) {
				was, err := f.from.Folder(dir)
				if err != nil {
					return goal, err
				}
				folders[dir] = true
				r.Folders = append(r.Folders, plan.Folder{Path: snapshot.Name(dir), New: snapshot.Dir{Exists: true, Perm: was.Perm}})
			}
		}
		names[f.Path] = f.Recorded()
	}
	r.Base, err = now.With(writes)
	return goal, err
}

// blocked reports whether a file stands, or is coming, where path needs a folder.
func blocked(root, path string, coming map[string]bool) bool {
	for dir := snapshot.Parent(path); dir != ""; dir = snapshot.Parent(dir) {
		if info, err := os.Lstat(filepath.Join(root, dir)); coming[dir] || err == nil && !info.IsDir() {
			return true
		}
	}
	return false
}
