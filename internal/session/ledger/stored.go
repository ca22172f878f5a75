package ledger

import (
	"io/fs"
	"os"
	"slices"
	"syscall"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
)

// maxCompared bounds the reading that is done under the session's lock.
const maxCompared = 1 << 20

// Stored reports whether the session's latest snapshot has the bytes and the
// modes that the files at these resolved paths have now. When in doubt it says no.
func (b *Book) Stored(files []string) bool {
	return len(files) > 0 && !slices.ContainsFunc(files, func(file string) bool { return !b.stored(file) })
}

func (b *Book) stored(file string) bool {
	state := b.State
	path, ok := b.store.Rel(file)
	if !ok || snapshot.IsRuleFile(path) || state.Settled.IsZero() || state.Settled != state.Snapshot {
		return false
	}
	if b.store.Off != "" || !b.store.Settings.AutoSnapshot || b.store.Busy() {
		return false
	}
	snap, err := b.load(state.Settled)
	if err != nil {
		return false
	}
	held, err := snap.Lookup(path)
	if err != nil || held.IsZero() {
		return false
	}
	f, err := os.OpenFile(file, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil || info.Mode()&^fs.ModePerm != 0 || info.Mode() != held.Perm || info.Size() > maxCompared {
		return false
	}
	// With a second name, the edit could change another file of the project too.
	if raw, ok := info.Sys().(*syscall.Stat_t); !ok || raw.Nlink > 1 {
		return false
	}
	id, err := object.HashStream(f, info.Size())
	return err == nil && id == held.ID && b.store.DB.Has(id)
}
