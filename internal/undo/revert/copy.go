package revert

import (
	"cmp"

	"timemachine/internal/git/object"
)

// copySnapshot stores all that a database lacks of a snapshot in another.
func copySnapshot(from, to *object.DB, id object.ID) error {
	batch := to.NewBatch()
	defer batch.Abort()
	seen := map[object.ID]bool{{}: true, object.EmptyTree: true}
	var fetch func(id object.ID) error
	fetch = func(id object.ID) error {
		if seen[id] || to.Has(id) {
			return nil
		}
		seen[id] = true
		kind, data, err := from.Read(id)
		var entries []object.Entry
		if err == nil && kind == object.Commit {
			var c object.CommitData
			c, err = object.DecodeCommit(data)
			entries = []object.Entry{{ID: c.Tree}, {ID: c.Parent}}
		} else if err == nil && kind == object.Tree {
			entries, err = object.DecodeTree(data)
		}
		// What an object names is stored first, so a kill leaves no tree that lacks its files.
		for i := 0; i < len(entries) && err == nil; i++ {
			err = fetch(entries[i].ID)
		}
		if err == nil {
			_, err = batch.Put(kind, data)
		}
		return err
	}
	_, err := batch.Put(object.Tree, nil)
	if err = cmp.Or(err, fetch(id)); err != nil {
		return err
	}
	return batch.Commit()
}
