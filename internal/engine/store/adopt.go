package store

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/git/gitrepo"
	"timemachine/internal/git/object"
)

// Orphan is a history whose folder is no longer at its path.
type Orphan struct {
	Root     string   `json:"root"`
	Sessions []string `json:"sessions"`

	share
}

// Command is the one that adopts it.
func (o Orphan) Command() fail.Command { return fail.TM("adopt", o.Root) }

func orphanIn(m *marker) (Orphan, bool) {
	o := Orphan{Root: m.root(), share: share{m, whole}}
	if !disk.IsFolder(o.Root) || m.replaced() || !disk.SameName(Resolve(o.Root), o.Root) {
		o.Sessions = m.sessions()
	} else if len(m.Earlier) > 0 {
		o.earlier = len(m.Earlier) - 1
		o.Sessions = slices.DeleteFunc(m.sessions(), func(id string) bool { return !slices.Contains(m.Earlier[o.earlier].Sessions, id) })
	}
	return o, len(o.Sessions) > 0
}

// Orphans lists the histories that this project could adopt.
func (st *Store) Orphans() (orphans []Orphan) {
	for _, m := range markers(filepath.Dir(st.Dir)) {
		if m.dir == st.Dir {
			continue
		}
		if o, ok := orphanIn(m); ok {
			orphans = append(orphans, o)
		}
	}
	return orphans
}

// LikelyOrphans lists those that may be this project's own, from before a move that
// could not be followed: they look like it, and were last written before its store was made.
func (st *Store) LikelyOrphans() []Orphan {
	if repo, ok := gitrepo.At(st.Root); st.Dir == "" || ok && repo.Linked() {
		return nil // worktrees come and go, and all look alike
	}
	made := disk.Identify(st.Dir)
	return slices.DeleteFunc(st.Orphans(), func(o Orphan) bool {
		return inside(o.Root, st.Root) || made.Known() && disk.Identify(filepath.Join(o.dir, "sessions", o.Sessions[0])).Born > made.Born ||
			!o.resembles(st.Root)
	})
}

// resembles reports whether root has most of the top-level names of a few of the orphan's snapshots.
func (o Orphan) resembles(root string) bool {
	const tried = 8
	db := object.Open(filepath.Join(o.dir, "shadow.git"))
	defer db.Close()
	refs, _ := db.Refs(RefPrefix) // a damaged history resembles nothing
	names := slices.Sorted(maps.Keys(refs))
	for i := 0; i < len(names); i += 1 + len(names)/tried {
		commit, err := db.ReadCommit(refs[names[i]])
		if err != nil {
			continue
		}
		entries, _ := db.ReadTree(commit.Tree)
		found := 0
		for _, e := range entries {
			if disk.Exists(filepath.Join(root, e.Name)) {
				found++
			}
		}
		if 2*found > len(entries) {
			return true
		}
	}
	return false
}

// FindOrphan returns the history that was recorded at the resolved path root.
func (st *Store) FindOrphan(root string) (Orphan, error) {
	for _, o := range st.Orphans() {
		if o.Root == root {
			return o, nil
		}
	}
	switch {
	case root == st.Root:
		return Orphan{}, fail.Usage("%s is this project", root).Hint("give the path that it had before; %s lists them", fail.TM("adopt"))
	case disk.IsFolder(root) && disk.Exists(At(st.Settings, root).Dir):
		return Orphan{}, fail.Refused("the project %s is still there, and keeps its history", root).
			Hint("a copy starts a history of its own; if this one replaces it, remove the old folder first")
	}
	return Orphan{}, fail.New("no history was left at %s", root).Hint("list those that can be adopted with: %s", fail.TM("adopt"))
}

// Adopt makes the history that was recorded at root this project's, beside any that it has.
func (st *Store) Adopt(root string) error {
	return st.moving(st.Settings.Timeout, func(ctx context.Context) error {
		o, err := st.FindOrphan(root)
		if err != nil {
			return err
		}
		return st.gather(ctx, []share{o.share})
	})
}

// none is the error for a project with no store. It names the history that may be its own.
func (st *Store) none() error {
	err := fail.New("%w for %s", ErrNone, st.Root)
	for _, o := range st.LikelyOrphans() {
		err = err.Hint("if this project was at %s, take over that history with: %s", o.Root, o.Command())
	}
	for _, m := range markers(filepath.Dir(st.Dir)) {
		if m.cameFrom(st.Root) {
			err = err.Hint("the project that was here is now at %s, with its history", m.root())
		}
	}
	return err.Hint("start your agent there, or take a checkpoint with: %s", fail.TM("snap"))
}
