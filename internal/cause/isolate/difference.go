package isolate

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/checkout"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
)

const bytecodeFolder = "__pycache__"

// difference is what turns the project into a snapshot. As in a restore, a path
// goes only if the snapshot would have covered it and lacks it.
type difference struct {
	store     *store.Store
	now, past *snapshot.Snapshot
	files     map[string]snapshot.File // to be written
	hidden    map[string]bool
	folders   map[string]fs.FileMode // to be there: all above a change, and the root
}

// newDifference adds the files that it finds to rewritten, and writes those anew even
// when they no longer differ. A cache outside the project may hold what an
// earlier run built from other bytes, and only a new mtime tells it so.
func newDifference(st *store.Store, now, past *snapshot.Snapshot, rewritten map[string]bool) (*difference, error) {
	files, folders, err := snapshot.Compare(now, past)
	if err != nil {
		return nil, err
	}
	d := &difference{
		store: st, now: now, past: past,
		files: map[string]snapshot.File{}, hidden: map[string]bool{}, folders: map[string]fs.FileMode{},
	}
	coverage := past.Coverage()
	for _, c := range files {
		rewritten[c.Path] = true
		if c.New.IsZero() {
			if gap, err := coverage.Gap(c.Path, false); err != nil {
				return nil, err
			} else if gap == "" {
				d.hidden[c.Path] = true
			}
		}
	}
	for path := range rewritten {
		f, err := past.Lookup(path)
		if err != nil {
			return nil, err
		}
		if !f.IsZero() {
			d.files[path] = f
		}
	}
	d.hideBytecode(rewritten)
	wanted := []string{""}
	for _, c := range slices.Backward(folders) { // children first
		if c.New.Exists {
			wanted = append(wanted, c.Path)
		} else if gap, err := coverage.Gap(c.Path, true); err != nil {
			return nil, err
		} else if gap == "" && c.Path != "" && d.emptied(c.Path) {
			d.hidden[c.Path] = true
		}
	}
	maps.DeleteFunc(d.hidden, func(path string, _ bool) bool { return d.displacedAbove(path) })
	for path := range d.hidden {
		wanted = append(wanted, snapshot.Parent(path))
	}
	for path := range d.files {
		wanted = append(wanted, snapshot.Parent(path))
	}
	for _, dir := range wanted {
		if err := d.want(dir); err != nil {
			return nil, err
		}
	}
	maps.DeleteFunc(d.hidden, func(path string, _ bool) bool {
		_, folder := d.folders[path]
		return folder || !d.files[path].IsZero()
	})
	return d, nil
}

func (d *difference) projectPath(path string) string { return filepath.Join(d.store.Root, path) }

// hideBytecode is needed because Python trusts bytecode whose source has the
// same size and the same mtime in whole seconds.
func (d *difference) hideBytecode(changed map[string]bool) {
	for path := range changed {
		if filepath.Ext(path) != ".py" {
			continue
		}
		cache := snapshot.Join(snapshot.Parent(path), bytecodeFolder)
		if tracked, err := d.past.Folder(cache); err != nil || tracked.Exists {
			continue
		}
		if full := d.projectPath(cache); store.Resolve(full) == full && disk.Exists(full) {
			d.hidden[cache] = true
		}
	}
}

// emptied reports whether nothing in a folder of the project stays.
func (d *difference) emptied(dir string) bool {
	entries, err := os.ReadDir(d.projectPath(dir))
	return err == nil && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		return e.Name() != bytecodeFolder && !d.hidden[snapshot.Join(dir, e.Name())]
	})
}

// displaced reports whether the project's own path is out of sight.
func (d *difference) displaced(path string) bool { return d.hidden[path] || !d.files[path].IsZero() }

func (d *difference) displacedAbove(path string) bool {
	for dir := snapshot.Parent(path); dir != ""; dir = snapshot.Parent(dir) {
		if d.displaced(dir) {
			return true
		}
	}
	return false
}

func (d *difference) want(dir string) error {
	for ; ; dir = snapshot.Parent(dir) {
		if _, known := d.folders[dir]; known {
			return nil
		}
		folder, err := d.past.Folder(dir)
		if err == nil && !folder.Exists {
			folder, err = d.now.Folder(dir)
		}
		if err != nil {
			return err
		}
		if !folder.Exists {
			folder.Perm = fs.FileMode(snapshot.RootModes.Folder)
		}
		d.folders[dir] = folder.Perm
	}
}

// write puts the folders and files in dir. It leaves the folders writable, for setModes.
func (d *difference) write(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, path := range slices.Sorted(maps.Keys(d.folders))[1:] {
		if err := root.Mkdir(path, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	changes := make([]snapshot.Change, 0, len(d.files))
	for path, f := range d.files {
		changes = append(changes, snapshot.Change{Path: path, New: f})
	}
	if err := checkout.Files(d.store.DB, root, changes); err != nil {
		return err
	}
	// The file system's clock is coarse, and could tie with what was last built.
	fresh := time.Now()
	for path, f := range d.files {
		if f.Mode == object.Symlink {
			continue
		}
		if err := root.Chtimes(path, fresh, fresh); err != nil {
			return err
		}
	}
	return nil
}

// setModes goes through children first, since a folder's mode may shut us out of it.
func setModes(dir string, folders map[string]fs.FileMode) error {
	for _, path := range slices.Backward(slices.Sorted(maps.Keys(folders))) {
		if err := unix.Chmod(filepath.Join(dir, path), uint32(folders[path])); err != nil {
			return &fs.PathError{Op: "chmod", Path: path, Err: err}
		}
	}
	return nil
}
