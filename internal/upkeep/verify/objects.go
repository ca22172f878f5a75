package verify

import (
	"cmp"
	"errors"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
)

// flaw is the first unreadable object below a tree or a snapshot.
type flaw struct {
	path string // from that tree; "" for the tree or the snapshot itself
	err  error
}

func (f *flaw) reason() string {
	switch {
	case errors.Is(f.err, object.ErrMissing):
		return object.ErrMissing.Error()
	case errors.Is(f.err, object.ErrCorrupt):
		return object.ErrCorrupt.Error()
	}
	return f.err.Error()
}

// checker reads each object once, however many snapshots share it.
type checker struct {
	db   *object.DB
	seen map[object.ID]*flaw
	lost []object.ID // those that could not be read
	// hiding is set if a tree or a commit is among them, so that what it named cannot be reached.
	hiding bool
}

func newChecker(db *object.DB) *checker {
	db.Refresh()
	return &checker{db: db, seen: map[object.ID]*flaw{}}
}

func (c *checker) once(id object.ID, check func(object.ID) *flaw) *flaw {
	found, ok := c.seen[id]
	if !ok {
		found = check(id)
		c.seen[id] = found
	}
	return found
}

func (c *checker) lose(id object.ID, kind object.Kind, err error) *flaw {
	c.lost, c.hiding = append(c.lost, id), c.hiding || kind != object.Blob
	return &flaw{err: err}
}

func (c *checker) snapshot(id object.ID) *flaw {
	commit, err := c.db.ReadCommit(id)
	if err != nil {
		return c.lose(id, object.Commit, err)
	}
	files := c.once(commit.Tree, c.tree)
	manifest := c.once(commit.Parent, func(holder object.ID) *flaw {
		commit, err := c.db.ReadCommit(holder)
		if err != nil {
			return c.lose(holder, object.Commit, err)
		}
		if found := c.once(commit.Tree, c.tree); found != nil {
			return &flaw{err: found.err}
		}
		if _, err := snapshot.Load(c.db, id); err != nil {
			return &flaw{err: err}
		}
		return nil
	})
	return cmp.Or(files, manifest)
}

func (c *checker) tree(id object.ID) (first *flaw) {
	entries, err := c.db.ReadTree(id)
	if err != nil {
		return c.lose(id, object.Tree, err)
	}
	// It goes on past a flaw, so that a repair learns of every lost object.
	for _, e := range entries {
		check := c.blob
		if e.Mode == object.Dir {
			check = c.tree
		}
		if found := c.once(e.ID, check); found != nil && first == nil {
			first = &flaw{path: e.Name, err: found.err}
			if found.path != "" {
				first.path += "/" + found.path
			}
		}
	}
	return first
}

func (c *checker) blob(id object.ID) *flaw {
	if err := c.db.Verify(id); err != nil {
		return c.lose(id, object.Blob, err)
	}
	return nil
}
