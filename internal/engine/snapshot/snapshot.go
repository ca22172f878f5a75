// Package snapshot reads, compares and combines stored states of a project.
//
// A snapshot is a git commit whose tree is exactly the covered files. Its only
// parent holds the manifest: what a git tree cannot say. Both commits have a fixed
// date, so equal states have equal ids, whoever took them and however.
package snapshot

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"timemachine/internal/git/object"
)

const manifestName = "manifest.json"

// File is a covered file or symlink. The zero File stands for "absent".
type File struct {
	Mode object.Mode `json:"mode"`
	ID   object.ID   `json:"id"`
	// Perm is all twelve permission bits as chmod takes them; zero for a symlink.
	Perm fs.FileMode `json:"perm"`
}

// IsZero reports whether the file is absent.
func (f File) IsZero() bool { return f.Mode == 0 }

// Snapshot is one state of a project. It is not safe for concurrent use.
type Snapshot struct {
	ID   object.ID
	Tree object.ID

	db         *object.DB
	manifestID object.ID
	manifest   *Manifest
	trees      map[object.ID][]object.Entry
}

// Load opens a snapshot. The zero id is the project with no files.
func Load(db *object.DB, id object.ID) (*Snapshot, error) { return LoadBeside(db, id, nil) }

// LoadBeside is Load for a caller that has other snapshots open. It reads
// nothing that one of them already has: the snapshot itself, or its manifest.
func LoadBeside(db *object.DB, id object.ID, open []*Snapshot) (*Snapshot, error) {
	if i := slices.IndexFunc(open, func(o *Snapshot) bool { return o.ID == id }); i >= 0 {
		return open[i], nil
	}
	s := &Snapshot{ID: id, db: db}
	if id.IsZero() {
		s.manifest = &Manifest{}
		return s, nil
	}
	commit, err := db.ReadCommit(id)
	if err != nil {
		return nil, fmt.Errorf("read snapshot %s: %w", id.Short(), err)
	}
	s.Tree, s.manifestID = commit.Tree, commit.Parent
	if i := slices.IndexFunc(open, s.SameManifest); i >= 0 && !s.manifestID.IsZero() {
		s.manifest = open[i].manifest
	} else if s.manifest, err = readManifest(db, commit.Parent); err != nil {
		return nil, fmt.Errorf("read the manifest of snapshot %s: %w", id.Short(), err)
	}
	return s, nil
}

// Manifest returns what is kept beside the tree. Callers must not change it.
func (s *Snapshot) Manifest() *Manifest { return s.manifest }

// SameManifest reports whether two snapshots differ in their trees alone.
func (s *Snapshot) SameManifest(other *Snapshot) bool { return s.manifestID == other.manifestID }

// PutManifest stores a manifest and returns the commit that holds it.
func PutManifest(batch *object.Batch, encoded []byte) (object.ID, error) {
	blob, err := batch.Put(object.Blob, encoded)
	if err != nil {
		return object.ID{}, err
	}
	tree, err := batch.Put(object.Tree, object.EncodeTree([]object.Entry{{Name: manifestName, Mode: object.File, ID: blob}}))
	if err != nil {
		return object.ID{}, err
	}
	return batch.Put(object.Commit, object.EncodeCommit(object.CommitData{Tree: tree, Message: "manifest\n"}))
}

// Put stores the snapshot made of a tree and a manifest from PutManifest.
func Put(batch *object.Batch, tree, manifest object.ID) (object.ID, error) {
	return batch.Put(object.Commit, object.EncodeCommit(object.CommitData{Tree: tree, Parent: manifest, Message: "snapshot\n"}))
}

// Lookup returns the file at path, or the zero File if there is none or a folder.
func (s *Snapshot) Lookup(path string) (File, error) {
	entry, ok, err := s.entry(path)
	if err != nil || !ok || entry.Mode == object.Dir {
		return File{}, err
	}
	return s.file(path, entry, s.manifest.defaults(Parent(path))), nil
}

// Folder returns the folder at path; "" is the root.
func (s *Snapshot) Folder(path string) (Dir, error) {
	entry, ok, err := s.entry(path)
	if err != nil {
		return Dir{}, err
	}
	holds := s.manifest.Folders[Name(path)].Holds
	if holds == Files && (!ok || entry.Mode != object.Dir) {
		return Dir{}, nil
	}
	perm, ok := s.manifest.Perms[Name(path)]
	if !ok {
		perm = s.manifest.defaults(path).Folder
	}
	return Dir{Exists: true, Holds: holds, Perm: fs.FileMode(perm)}, nil
}

// Walk visits the files that match paths, in git's order.
func (s *Snapshot) Walk(paths Paths, visit func(path string, f File) error) error {
	return s.walk("", s.Tree, s.manifest.defaults(""), paths, visit)
}

func (s *Snapshot) walk(dir string, tree object.ID, modes Modes, paths Paths, visit func(string, File) error) error {
	entries, err := readTree(s.db, tree)
	if err != nil {
		return err
	}
	for _, e := range entries {
		switch path := Join(dir, e.Name); {
		case e.Mode != object.Dir && paths.Match(path):
			err = visit(path, s.file(path, e, modes))
		case e.Mode == object.Dir && paths.Enters(path):
			err = s.walk(path, e.ID, s.manifest.inherit(modes, path), paths, visit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Objects lists what the snapshot needs, apart from blobs, to reach these paths.
func (s *Snapshot) Objects(paths []string) ([]object.ID, error) {
	if s.ID.IsZero() {
		return nil, nil
	}
	commit, err := s.db.ReadCommit(s.manifestID)
	if err != nil {
		return nil, err
	}
	entries, err := s.db.ReadTree(commit.Tree)
	if err != nil {
		return nil, err
	}
	ids := []object.ID{s.ID, s.Tree, s.manifestID, commit.Tree}
	for _, e := range entries {
		ids = append(ids, e.ID)
	}
	seen := map[string]bool{"": true}
	for _, path := range paths {
		for dir := Parent(path); !seen[dir]; dir = Parent(dir) {
			seen[dir] = true
			e, ok, err := s.entry(dir)
			if err != nil {
				return nil, err
			}
			if ok {
				ids = append(ids, e.ID)
			}
		}
	}
	return ids, nil
}

func (s *Snapshot) file(path string, e object.Entry, modes Modes) File {
	f := File{Mode: e.Mode, ID: e.ID}
	if e.Mode != object.Symlink {
		perm, ok := s.manifest.Perms[Name(path)]
		if !ok {
			perm = modes.of(e.Mode)
		}
		f.Perm = fs.FileMode(perm)
	}
	return f
}

func (s *Snapshot) entry(path string) (object.Entry, bool, error) {
	entry := object.Entry{Mode: object.Dir, ID: s.Tree}
	if path == "" {
		return entry, true, nil
	}
	for name := range strings.SplitSeq(path, "/") {
		if entry.Mode != object.Dir {
			return entry, false, nil
		}
		entries, err := s.tree(entry.ID)
		if err != nil {
			return entry, false, err
		}
		var ok bool
		if entry, ok = find(entries, name); !ok {
			return entry, false, nil
		}
	}
	return entry, true, nil
}

// tree remembers what it read, since lookups come in runs under one folder.
func (s *Snapshot) tree(id object.ID) ([]object.Entry, error) {
	if entries, ok := s.trees[id]; ok {
		return entries, nil
	}
	entries, err := treeByName(s.db, id)
	if err != nil {
		return nil, err
	}
	if s.trees == nil {
		s.trees = map[object.ID][]object.Entry{}
	}
	s.trees[id] = entries
	return entries, nil
}

// Peek returns the file at path in a snapshot, or the zero File. It leaves Perm
// out and so needs no manifest, which suits following one path through many snapshots.
func Peek(db *object.DB, id object.ID, path string) (File, error) {
	if id.IsZero() {
		return File{}, nil
	}
	commit, err := db.ReadCommit(id)
	if err != nil {
		return File{}, err
	}
	entry := object.Entry{Mode: object.Dir, ID: commit.Tree}
	for name := range strings.SplitSeq(path, "/") {
		if entry.Mode != object.Dir {
			return File{}, nil
		}
		entries, err := readTree(db, entry.ID)
		i := slices.IndexFunc(entries, func(e object.Entry) bool { return e.Name == name })
		if i < 0 {
			return File{}, err
		}
		entry = entries[i]
	}
	if entry.Mode == object.Dir {
		return File{}, nil
	}
	return File{Mode: entry.Mode, ID: entry.ID}, nil
}
