package object

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// Sync makes the objects survive a power loss. It fails with ErrMissing if one
// is absent, but does not read them: that is Verify's job.
func (db *DB) Sync(ids ...ID) error {
	if len(ids) == 0 {
		return nil
	}
	err := db.syncHolders(ids)
	if errors.Is(err, ErrMissing) || errors.Is(err, fs.ErrNotExist) {
		return db.syncHolders(ids) // a repack may have moved them
	}
	return err
}

func (db *DB) syncHolders(ids []ID) error {
	db.Refresh()
	holders := map[string]bool{db.path("objects"): true}
	for _, id := range ids {
		packed, _ := db.packedCopies(id) // what cannot be opened is as good as absent
		for _, c := range packed {
			holders[c.pack.base+".pack"], holders[c.pack.base+".idx"], holders[db.path(packDir)] = true, true, true
		}
		releaseCopies(packed)
		if loose := db.LoosePath(id); hasContent(loose) {
			holders[loose], holders[filepath.Dir(loose)] = true, true
		} else if len(packed) == 0 && id != EmptyTree { // which is readable without being stored
			return about(id, ErrMissing)
		}
	}
	return syncPaths(slices.AppendSeq(db.skeleton(), maps.Keys(holders)))
}

// skeleton lists what Init made and did not sync.
func (db *DB) skeleton() []string {
	return []string{db.path(".."), db.dir, db.path("HEAD"), db.path("config")}
}

func fsyncEach(paths []string) error {
	for _, path := range paths {
		f, err := openFile(path, os.O_RDONLY)
		if err != nil {
			return err
		}
		for err = unix.EINTR; errors.Is(err, unix.EINTR); {
			err = unix.Fsync(int(f.Fd()))
		}
		// Some file systems cannot sync a folder, and need not.
		if errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
			if info, statErr := f.Stat(); statErr == nil && info.IsDir() {
				err = nil
			}
		}
		_ = f.Close()
		if err != nil {
			return &fs.PathError{Op: "sync", Path: path, Err: err}
		}
	}
	return nil
}
