package scan

import (
	"context"
	"slices"
	"sync"

	"timemachine/internal/base/parallel"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
)

// buildTrees stores the trees of the stale folders, deepest first.
func buildTrees(ctx context.Context, batch *object.Batch, top *folder) error {
	var levels [][]*folder
	for level := []*folder{top}; len(level) > 0; level = staleBelow(level) {
		levels = append(levels, level)
	}
	for _, level := range slices.Backward(levels) {
		if err := parallel.Each(ctx, level, func(_ context.Context, f *folder) error { return f.build(batch) }); err != nil {
			return err
		}
	}
	return nil
}

func staleBelow(level []*folder) (stale []*folder) {
	for _, f := range level {
		for i := range f.entries {
			if sub := f.entries[i].sub; sub != nil && sub.stale.Load() {
				stale = append(stale, sub)
			}
		}
	}
	return stale
}

// treeBuffers spares the collector a megabyte for each edit in a huge folder.
var treeBuffers = sync.Pool{New: func() any { return new([]byte) }}

func (f *folder) build(batch *object.Batch) (err error) {
	f.stale.Store(false)
	f.ignoredBelow = nil
	f.tree, f.holdsOthers = object.ID{}, f.hasGit || f.skip != fresh
	byName := make([]object.Entry, 0, len(f.entries))
	for i := range f.entries {
		switch e := &f.entries[i]; {
		case e.state == captured:
			byName = append(byName, object.Entry{Name: e.name, Mode: e.stat.gitMode(), ID: e.id})
		case e.sub == nil:
			f.holdsOthers = true
		case e.sub.tree.IsZero():
			f.holdsOthers = f.holdsOthers || e.sub.holdsOthers
		default:
			byName = append(byName, object.Entry{Name: e.name, Mode: object.Dir, ID: e.sub.tree})
		}
	}
	if len(byName) > 0 || f.parent == nil {
		buffer := treeBuffers.Get().(*[]byte)
		defer treeBuffers.Put(buffer)
		*buffer = appendTree((*buffer)[:0], byName)
		if f.tree, err = batch.Put(object.Tree, *buffer); len(*buffer) >= object.LargeTree {
			snapshot.RememberTree(f.tree, byName)
		}
	}
	f.described = f.describe()
	return err
}

// appendTree is object.EncodeTree for entries that are sorted by name, and stay so.
func appendTree(tree []byte, byName []object.Entry) []byte {
	// Git sorts a folder as if its name ended in a slash, so the folder a waits for a.go.
	var waiting []*object.Entry
	for i := range byName {
		next := &byName[i]
		for last := len(waiting) - 1; last >= 0 && object.CompareEntries(*waiting[last], *next) < 0; last-- {
			tree, waiting = object.AppendEntry(tree, waiting[last]), waiting[:last]
		}
		if next.Mode == object.Dir {
			waiting = append(waiting, next)
		} else {
			tree = object.AppendEntry(tree, next)
		}
	}
	for _, e := range slices.Backward(waiting) {
		tree = object.AppendEntry(tree, e)
	}
	return tree
}
