package scan

import (
	"context"
	"slices"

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

func (f *folder) build(batch *object.Batch) (err error) {
	f.stale.Store(false)
	f.ignoredBelow = nil
	f.tree, f.holdsOthers = object.ID{}, f.hasGit || f.skip != fresh
	entries := make([]object.Entry, 0, len(f.entries))
	for i := range f.entries {
		switch e := &f.entries[i]; {
		case e.state == captured:
			entries = append(entries, object.Entry{Name: e.name, Mode: e.stat.gitMode(), ID: e.id})
		case e.sub == nil:
			f.holdsOthers = true
		case e.sub.tree.IsZero():
			f.holdsOthers = f.holdsOthers || e.sub.holdsOthers
		default:
			entries = append(entries, object.Entry{Name: e.name, Mode: object.Dir, ID: e.sub.tree})
		}
	}
	if len(entries) > 0 || f.parent == nil {
		f.tree, err = batch.Put(object.Tree, object.EncodeTree(entries))
	}
	f.described = f.describe()
	return err
}
