package commits

import (
	"context"
	"slices"

	"timemachine/internal/base/fail"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
)

// staged returns, for the paths that the commits change and that also have something
// staged, what the index holds and what it should hold once the commits are taken in.
func (m *maker) staged(ctx context.Context) (is, next tree, err error) {
	index, err := m.git.readIndex(ctx)
	if err != nil {
		return nil, nil, err
	}
	paths := slices.DeleteFunc(sortedPaths(m.edits), func(path string) bool {
		return index[path] == m.git.entries[path] || !slices.ContainsFunc(m.edits[path], func(e *edit) bool { return e.made })
	})
	if is, err = m.git.load(ctx, index, paths); err != nil {
		return nil, nil, err
	}
	next = tree{}
	for _, path := range paths {
		staged := is[path]
		f, ok := m.restage(path, staged)
		if !ok {
			return nil, nil, fail.Refused("what is staged in %q conflicts with the commits; none were made", path).
				Hint("commit what is staged first, or unstage that file with git reset")
		}
		is[path], next[path] = staged, f // an absent file is listed too
	}
	return is, next, m.err
}

// restage returns a staged file with the commits' changes in it.
func (m *maker) restage(path string, staged snapshot.File) (snapshot.File, bool) {
	if m.head[path].IsZero() && staged.ID == object.Hash(object.Blob, nil) {
		return m.tip[path], true // only announced, by git add -N
	}
	// A file that was staged whole has the edits up to then.
	edits := m.edits[path]
	for i := len(edits); i >= 0; i-- {
		if i == len(edits) && staged == m.disk[path] || i > 0 && staged == edits[i-1].new || i < len(edits) && staged == edits[i].old && !staged.IsZero() {
			f, ok := staged, true
			for _, e := range edits[i:] {
				if e.made && ok {
					f, ok = m.apply(mergeBeside, e, f)
				}
			}
			if ok {
				return f, true
			}
		}
	}
	return m.mergeBy(mergeBeside, m.head[path], staged, m.tip[path])
}
