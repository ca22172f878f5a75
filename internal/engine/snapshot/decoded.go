package snapshot

import (
	"encoding/json"
	"unsafe"

	"timemachine/internal/base/memo"
	"timemachine/internal/git/object"
)

// One call after another opens the same trees and the same manifest, so the
// process remembers the latest ones, whichever store they came from.
var (
	trees     = memo.New[object.ID, []object.Entry](128, 12<<20)
	manifests = memo.New[object.ID, *Manifest](4, 4<<20)
)

// decoded returns what decode makes of an object, with its size in memory. Only the decoding
// is ever spared. The stored copy is checked each time, so an object that was pruned
// or damaged fails just as it would in a process that had never seen it.
func decoded[V any](db *object.DB, cache *memo.Cache[object.ID, V], id object.ID, decode func() (V, int, error)) (V, error) {
	if value, ok := cache.Get(id); ok && db.Verify(id) == nil {
		return value, nil
	}
	value, size, err := decode()
	if err == nil {
		cache.Add(id, value, size)
	}
	return value, err
}

// treeByName returns a tree's entries, sorted by name. They are shared.
func treeByName(db *object.DB, id object.ID) ([]object.Entry, error) {
	if id.IsZero() || id == object.EmptyTree {
		return nil, nil
	}
	return decoded(db, trees, id, func() ([]object.Entry, int, error) {
		entries, err := readTree(db, id)
		sortByName(entries)
		// The names point into the tree's own bytes.
		size := cap(entries) * int(unsafe.Sizeof(object.Entry{}))
		for _, e := range entries {
			size += len("100644 \x00") + len(e.Name) + len(e.ID)
		}
		return entries, size, err
	})
}

// RememberTree spares this process decoding a tree that it has just made. The
// entries are sorted by name, and must not change afterwards.
func RememberTree(id object.ID, entries []object.Entry) {
	trees.Add(id, entries, cap(entries)*int(unsafe.Sizeof(object.Entry{})))
}

func readManifest(db *object.DB, id object.ID) (*Manifest, error) {
	commit, err := db.ReadCommit(id)
	if err != nil {
		return nil, err
	}
	entries, err := db.ReadTree(commit.Tree)
	if err != nil {
		return nil, err
	}
	entry, ok := find(entries, manifestName)
	if !ok {
		return nil, object.ErrCorrupt
	}
	return decoded(db, manifests, entry.ID, func() (*Manifest, int, error) {
		_, data, err := db.Read(entry.ID)
		if err != nil {
			return nil, 0, err
		}
		var m Manifest
		err = json.Unmarshal(data, &m)
		m.hideVersionControl()
		return &m, 2 * len(data), err
	})
}
