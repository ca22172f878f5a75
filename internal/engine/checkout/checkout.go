// Package checkout writes a snapshot into a folder of its own.
package checkout

import (
	"crypto/rand"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync/atomic"
	"syscall"

	"timemachine/internal/base/fail"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
)

// markerPrefix begins the name of the file that stands in the folder until the export is whole.
const markerPrefix = ".tm-export-unfinished-"

// Result is what an export wrote.
type Result struct {
	// Dir is the folder, with symlinks resolved.
	Dir   string
	Files int
	Bytes int64
}

// IncompleteError says why a folder that was written to lacks something.
type IncompleteError struct{ Cause error }

func (e *IncompleteError) Error() string { return e.Cause.Error() }
func (e *IncompleteError) Unwrap() error { return e.Cause }

type writer struct {
	db   *object.DB
	root *os.Root
	// project, if set, is where a file may be read more quickly than from the store.
	project string
	bytes   atomic.Int64
}

// Write fills dir, which must be new or empty, with the snapshot's files. It
// replaces nothing. A file that cannot be written whole is left out, and the
// error names it; the others are still written, since this may be a rescue.
func Write(st *store.Store, snap *snapshot.Snapshot, dir string) (Result, error) {
	result := Result{Dir: store.Resolve(dir)}
	nothing, err := snapshot.Load(st.DB, object.ID{})
	if err != nil {
		return result, err
	}
	files, folders, err := snapshot.Compare(nothing, snap)
	if err != nil {
		return result, err
	}
	top, err := snap.Folder("")
	if err != nil {
		return result, err
	}
	created, err := claim(st, result.Dir)
	if err != nil {
		return result, err
	}
	root, err := os.OpenRoot(result.Dir)
	if err != nil {
		return result, err
	}
	defer root.Close()
	marker := markerPrefix + rand.Text()[:8]
	if err := root.WriteFile(marker, nil, 0o600); err != nil {
		return result, fail.New("cannot write in %q: %w", result.Dir, err).Hint("name another folder")
	}
	x := &writer{db: st.DB, root: root, project: st.Root}
	err = x.fill(files, slices.DeleteFunc(folders, func(d snapshot.DirChange) bool { return d.Path == "" }))
	if err == nil {
		err = root.Remove(marker)
	}
	if err == nil && created {
		err = x.setFolderMode(".", top.Perm)
	}
	if err != nil {
		return result, fail.New("the export in %q is incomplete: %w", result.Dir, &IncompleteError{err}).
			Hint("the files there are whole; try again into another folder, or from another step")
	}
	result.Files, result.Bytes = len(files), x.bytes.Load()
	return result, nil
}

// fill makes the symlinks after all else, so that nothing is written through
// one, even where two names differ only in case.
func (x *writer) fill(changes []snapshot.Change, folders []snapshot.DirChange) error {
	slices.SortFunc(folders, func(a, b snapshot.DirChange) int { return len(a.Path) - len(b.Path) })
	for _, folder := range folders {
		if err := x.root.Mkdir(folder.Path, 0o700); err != nil {
			return err
		}
	}
	var files, links []snapshot.Change
	for _, c := range changes {
		if c.New.Mode == object.Symlink {
			links = append(links, c)
		} else {
			files = append(files, c)
		}
	}
	failed := slices.Concat(x.writeAll(files, x.writeFile), x.writeAll(links, x.writeLink))
	// Children first, since a folder's mode may shut us out of it.
	for _, folder := range slices.Backward(folders) {
		if err := x.setFolderMode(folder.Path, folder.New.Perm); err != nil {
			failed = append(failed, err)
		}
	}
	switch len(failed) {
	case 0:
		return nil
	case 1:
		return failed[0]
	}
	return fmt.Errorf("%w; %d more failed", failed[0], len(failed)-1)
}

func (x *writer) setFolderMode(path string, perm fs.FileMode) error {
	folder, err := x.root.Open(path)
	if err != nil {
		return err
	}
	defer folder.Close()
	return chmod(folder, perm)
}

// chmod takes the twelve bits as the system spells them, which File.Chmod does not.
func chmod(f *os.File, perm fs.FileMode) error {
	if err := syscall.Fchmod(int(f.Fd()), uint32(perm)); err != nil {
		return &fs.PathError{Op: "chmod", Path: f.Name(), Err: err}
	}
	return nil
}

// Files writes the new side of each change into root. Their folders must be
// there and their names free.
func Files(db *object.DB, root *os.Root, changes []snapshot.Change) error {
	return (&writer{db: db, root: root}).fill(changes, nil)
}
