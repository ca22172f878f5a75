package snapshot

import (
	"maps"
	"slices"
	"strings"

	"timemachine/internal/git/object"
)

// With stores and returns the snapshot that is s with some files replaced; a
// zero File removes one. It is how changes made at the same time by different
// hands are told apart. A file displaces a folder of its name, and the reverse.
func (s *Snapshot) With(files map[string]File) (*Snapshot, error) {
	if len(files) == 0 {
		return s, nil
	}
	batch := s.db.NewBatch()
	defer batch.Abort()
	tree, err := s.editTree(batch, s.Tree, files)
	if err == nil && tree.IsZero() {
		tree, err = batch.Put(object.Tree, nil)
	}
	if err != nil {
		return nil, err
	}
	next, err := s.manifestWith(files)
	if err != nil {
		return nil, err
	}
	encoded, err := next.Encode()
	if err != nil {
		return nil, err
	}
	manifest, err := PutManifest(batch, encoded)
	if err != nil {
		return nil, err
	}
	id, err := Put(batch, tree, manifest)
	if err != nil {
		return nil, err
	}
	if err := batch.Commit(); err != nil {
		return nil, err
	}
	return Load(s.db, id)
}

// editTree returns the zero id for a tree that ends up empty.
func (s *Snapshot) editTree(batch *object.Batch, tree object.ID, files map[string]File) (object.ID, error) {
	old, err := s.tree(tree)
	if err != nil {
		return object.ID{}, err
	}
	entries := make(map[string]object.Entry, len(old))
	for _, e := range old {
		entries[e.Name] = e
	}
	below := map[string]map[string]File{}
	for path, f := range files {
		switch name, rest, deep := strings.Cut(path, "/"); {
		case deep:
			if below[name] == nil {
				below[name] = map[string]File{}
			}
			below[name][rest] = f
		case !f.IsZero():
			entries[name] = object.Entry{Name: name, Mode: f.Mode, ID: f.ID}
		case entries[name].Mode != object.Dir:
			delete(entries, name)
		}
	}
	for name, files := range below {
		var sub object.ID
		isDir := entries[name].Mode == object.Dir
		if isDir {
			sub = entries[name].ID
		}
		switch sub, err = s.editTree(batch, sub, files); {
		case err != nil:
			return object.ID{}, err
		case !sub.IsZero():
			entries[name] = object.Entry{Name: name, Mode: object.Dir, ID: sub}
		case isDir:
			delete(entries, name)
		}
	}
	if len(entries) == 0 {
		return object.ID{}, nil
	}
	return batch.Put(object.Tree, object.EncodeTree(slices.Collect(maps.Values(entries))))
}

func (s *Snapshot) manifestWith(files map[string]File) (*Manifest, error) {
	next := *s.manifest
	next.Folders, next.Perms, next.Skipped = notUnder(next.Folders, files), notUnder(next.Perms, files), notUnder(next.Skipped, files)
	next.Sides = next.sidesWith(files)
	for path, f := range files {
		if f.IsZero() {
			if err := s.forgetPerm(&next, path); err != nil {
				return nil, err
			}
			continue
		}
		for dir := Parent(path); dir != ""; dir = Parent(dir) {
			if err := s.forgetPerm(&next, dir); err != nil {
				return nil, err
			}
			if modes := next.Folders[Name(dir)].Modes; modes == (Modes{}) {
				delete(next.Folders, Name(dir))
			} else {
				next.Folders[Name(dir)] = Folder{Modes: modes}
			}
		}
		if f.Mode != object.Symlink && Perm(f.Perm) != next.defaults(Parent(path)).of(f.Mode) {
			next.Perms[Name(path)] = Perm(f.Perm)
		}
	}
	return &next, nil
}

// forgetPerm drops from m the record of the file that s has at path, but not that of a folder.
func (s *Snapshot) forgetPerm(m *Manifest, path string) error {
	if _, ok := m.Perms[Name(path)]; !ok {
		return nil
	}
	f, err := s.Lookup(path)
	if !f.IsZero() {
		delete(m.Perms, Name(path))
	}
	return err
}

// notUnder copies the records that none of the files displaces.
func notUnder[V any](records ByName[V], files map[string]File) ByName[V] {
	kept := ByName[V]{}
	for name, v := range records {
		if !underFile(string(name), files) {
			kept[name] = v
		}
	}
	return kept
}

func underFile(dir string, files map[string]File) bool {
	for ; dir != ""; dir = Parent(dir) {
		if !files[dir].IsZero() {
			return true
		}
	}
	return false
}
