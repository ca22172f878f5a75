package store

import (
	"path/filepath"
	"slices"
	"strings"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/snapshot"
)

// folderIn returns the place of root's store among those in parent. A store is
// named after its project's path, and may date from another spelling of that.
func folderIn(parent, root string) string {
	dir := filepath.Join(parent, folderName(root))
	if !disk.Exists(dir) {
		if others := twins(dir, root); len(others) > 0 {
			return others[0]
		}
	}
	return dir
}

// Twins lists the project's other stores, which were made under other spellings of its path.
func (st *Store) Twins() []string { return twins(st.Dir, st.Root) }

func twins(dir, root string) []string {
	label := func(dir string) string { return dir[:max(0, strings.LastIndexByte(dir, '-'))] }
	return slices.DeleteFunc(disk.List(filepath.Dir(dir)), func(other string) bool {
		if other == dir || !disk.SameName(label(other), label(dir)) {
			return true
		}
		m, err := readMarker(other)
		return err != nil || filepath.Base(other) != folderName(m.root()) || disk.Spell(m.root()) != root
	})
}

// Spell returns a path of the project as a snapshot spells it.
func (st *Store) Spell(path string, snap *snapshot.Snapshot) string {
	if same := disk.Folding(st.Root); same != nil {
		return snap.Spell(path, same)
	}
	return path
}

// Spellings returns paths under every name that they have on disk, in the snapshots or among
// the other paths known. A path that is nowhere stays as it is. So do all where the disk tells spellings apart.
func (st *Store) Spellings(paths snapshot.Paths, known []string, snaps ...*snapshot.Snapshot) snapshot.Paths {
	if len(paths) == 0 {
		return paths
	}
	same := disk.Folding(st.Root)
	if same == nil {
		return paths
	}
	var all snapshot.Paths
	for _, path := range paths {
		var found []string
		for _, snap := range snaps {
			if spelled := snap.Spell(path, same); snap.Has(spelled) {
				found = append(found, spelled)
			}
		}
		depth := strings.Count(path, "/") + 1
		for _, other := range known {
			if names := strings.SplitN(other, "/", depth+1); len(names) >= depth {
				if start := strings.Join(names[:depth], "/"); same(start, path) {
					found = append(found, start)
				}
			}
		}
		if len(found) == 0 || disk.Exists(filepath.Join(st.Root, path)) {
			found = append(found, path)
		}
		all = append(all, found...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}
