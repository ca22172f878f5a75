package revert

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/ignoredfiles"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/gitrepo"
)

// noteDeleted names what the fork was given from outside the snapshot and no longer has, if the project still does.
func (f *Fork) noteDeleted(d *draft) {
	for _, g := range slices.Backward(f.line) {
		if g.made.NoIgnored { // what it was never given, it did not delete
			return
		}
		for _, name := range g.made.Copied {
			if path := string(name); !disk.Exists(filepath.Join(f.own().store.Root, path)) && disk.Exists(filepath.Join(d.Store.Root, path)) {
				d.keep(path, "was deleted in the fork, but is in no snapshot; delete it by hand if it should go")
			}
		}
	}
}

// noteCommits names the work in a repository of the fork that the project's lacks, and that would go with the fork's folder.
func (f *Fork) noteCommits(d *draft, dir string, theirs, ours *gitrepo.Repo) {
	// The fork's own HEAD has a note already.
	tips := slices.DeleteFunc(theirs.Tips(), func(tip gitrepo.Tip) bool { return dir == "" && tip.ID == f.head })
	if tip, lacks := ours.LacksAny(tips); lacks {
		d.keep(snapshot.Join(dir, ".git"), "has commits in the fork, as on "+tip.Name+", which are left out; to get them, run git fetch with that folder of the fork")
	}
}

// noteUncovered names what the fork made or changed below dir where no snapshot reaches.
func (f *Fork) noteUncovered(d *draft, coverage *snapshot.Coverage, dir string) error {
	entries, _ := os.ReadDir(filepath.Join(f.own().store.Root, dir)) // a folder that cannot be read was named as a gap
	for _, e := range entries {
		if e.Name() == ".git" {
			if theirs, ok := gitrepo.At(filepath.Join(f.own().store.Root, dir)); ok && dir != "" {
				ours, _ := gitrepo.At(filepath.Join(d.Store.Root, dir))
				f.noteCommits(d, dir, theirs, ours)
			}
			continue
		}
		path := snapshot.Join(dir, e.Name())
		gap, err := coverage.Gap(path, e.IsDir())
		switch {
		case err == nil && gap == "" && e.IsDir():
			err = f.noteUncovered(d, coverage, path)
		case gap != "" && (!disk.Exists(filepath.Join(d.Store.Root, path)) || f.wrote(path)):
			d.keep(path, "is new or changed in the fork, but in no snapshot ("+gap+"); copy it by hand if you need it")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// wrote reports whether anything at or below path was written, moved or deleted since the fork was made.
// A copied file keeps its modification time, so that also tells of a write in an earlier fork of the line.
func (f *Fork) wrote(path string) (written bool) {
	began := f.own().start.Time
	_ = filepath.Walk(filepath.Join(f.own().store.Root, path), func(name string, info fs.FileInfo, err error) error {
		switch {
		case err != nil:
		case info.IsDir():
			written = info.ModTime().After(began)
		default:
			changed := ignoredfiles.StatFile(filepath.Dir(name), info.Name()).Ctime > began.UnixNano()
			written = changed || info.Mode().IsRegular() && info.ModTime().After(f.first().start.Time) && info.ModTime().Before(began)
		}
		if written {
			return fs.SkipAll
		}
		return nil
	})
	return written
}
