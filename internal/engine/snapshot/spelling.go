package snapshot

import (
	"slices"

	"timemachine/internal/git/object"
)

// Spell gives each name in path the spelling that it has here, as far as the snapshot holds the
// path. A tree that cannot be read is reported by the lookup that follows.
func (s *Snapshot) Spell(path string, same func(a, b string) bool) string {
	if path == "" {
		return path
	}
	dir, name := s.Spell(Parent(path), same), Base(path)
	if folder, ok, _ := s.entry(dir); ok && folder.Mode == object.Dir && !s.Has(Join(dir, name)) {
		entries, _ := s.tree(folder.ID)
		if i := slices.IndexFunc(entries, func(e object.Entry) bool { return same(e.Name, name) }); i >= 0 {
			name = entries[i].Name
		}
	}
	return Join(dir, name)
}

// Has reports whether the snapshot's tree is known to have a file or a folder at path.
func (s *Snapshot) Has(path string) bool {
	_, ok, _ := s.entry(path)
	return ok
}
