package scan

import (
	"context"
	"slices"
	"sync"

	"timemachine/internal/base/parallel"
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
	buffer := treeBuffers.Get().(*[]byte)
	defer treeBuffers.Put(buffer)
	*buffer, f.tree = f.appendTree((*buffer)[:0]), object.ID{}
	if len(*buffer) > 0 || f.parent == nil {
		f.tree, err = batch.Put(object.Tree, *buffer)
	}
	f.described = f.describe()
	return err
}

// appendTree encodes the folder's tree, and finds out whether it holds others.
func (f *folder) appendTree(tree []byte) []byte {
	f.holdsOthers = f.hasGit || f.skip != fresh
	// Git sorts a folder as if its name ended in a slash, so the folder a waits for a.go.
	var waiting []object.Entry
	for i := range f.entries {
		e := &f.entries[i]
		next := object.Entry{Name: e.name}
		switch {
		case e.state == captured:
			next.Mode = e.stat.gitMode()
		case e.sub == nil || e.sub.tree.IsZero():
			f.holdsOthers = f.holdsOthers || e.sub == nil || e.sub.holdsOthers
			continue
		default:
			next.Mode = object.Dir
		}
		for last := len(waiting) - 1; last >= 0 && object.CompareEntries(waiting[last], next) < 0; last-- {
			tree, waiting = object.AppendEntry(tree, waiting[last].Mode, waiting[last].Name, &waiting[last].ID), waiting[:last]
		}
		if next.Mode == object.Dir {
			next.ID = e.sub.tree
			waiting = append(waiting, next)
		} else {
			tree = object.AppendEntry(tree, next.Mode, e.name, &e.id)
		}
	}
	for _, e := range slices.Backward(waiting) {
		tree = object.AppendEntry(tree, e.Mode, e.Name, &e.ID)
	}
	return tree
}
