// Package keep holds the local copies of ignored files that keepIgnored asks for.
// They have an object database of their own, so nothing that reads snapshots can reach them.
package keep

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/sqlite"
	"timemachine/internal/engine/ignoredfiles"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
)

// Copy is a path at one moment. Its Stat is zero if nothing was there, and its File if the bytes are not known.
type Copy struct {
	Path snapshot.Name     `json:"path"`
	Stat ignoredfiles.Stat `json:"stat,omitzero"`
	File snapshot.File     `json:"file,omitzero"`
	// Covered says that snapshots hold this part of a database, so it was only hashed.
	Covered bool `json:"covered,omitempty"`
	// Folders has the permissions of the folders above, nearest first.
	Folders []fs.FileMode `json:"folders,omitempty"`
}

// Absent reports whether nothing was there.
func (c Copy) Absent() bool { return c.Stat == ignoredfiles.Stat{} }

// Set is the paths that are copied and come back as one: a file alone, or a SQLite database and then its side files.
type Set []Copy

// Path is that of the file, or of the database.
func (s Set) Path() string { return string(s[0].Path) }

// Paths lists them all.
func (s Set) Paths() (paths []string) {
	for _, c := range s {
		paths = append(paths, string(c.Path))
	}
	return paths
}

// Whole reports whether something was there, and all its bytes are known.
func (s Set) Whole() bool {
	return !s.Absent() && !slices.ContainsFunc(s, func(c Copy) bool { return !c.Absent() && c.File.IsZero() })
}

// Absent reports whether none of the files was there.
func (s Set) Absent() bool { return !slices.ContainsFunc(s, func(c Copy) bool { return !c.Absent() }) }

// Same reports whether two states of the same paths are known to hold the same.
// What a mere reader of a database leaves beside it makes no difference.
func (s Set) Same(other Set) bool {
	return slices.EqualFunc(s, other, func(a, b Copy) bool {
		side := a.Path != s[0].Path
		return a.Stat == b.Stat || a.File == b.File && !a.File.IsZero() ||
			side && (a.Stat.Size+b.Stat.Size == 0 || strings.HasSuffix(string(a.Path), sqlite.Index))
	})
}

func (s Set) size() (size int64) {
	for _, c := range s {
		size += c.Stat.Size
	}
	return size
}

// Look reads the paths as they are now, and hashes those of up to limit bytes. It stores nothing.
func Look(root string, paths []string, limit int64) Set {
	set := stat(root, paths)
	for i, c := range set {
		if c.Stat.Size <= limit {
			set[i].File, _ = read(root, c, hash) // the stat then stands for the bytes
		}
	}
	return set
}

func stat(root string, paths []string) (set Set) {
	for _, path := range paths {
		set = append(set, Copy{Path: snapshot.Name(path), Stat: ignoredfiles.StatFile(root, path)})
	}
	return set
}

// Digest hashes a file's bytes, and may store them.
type Digest = func(r io.ReadSeeker, size int64) (object.ID, error)

func hash(r io.ReadSeeker, size int64) (object.ID, error) { return object.HashStream(r, size) }

// read gives the zero File for one that is absent, unreadable or no longer as c.Stat says. Only digest's failure is an error.
func read(root string, c Copy, digest Digest) (snapshot.File, error) {
	full := filepath.Join(root, string(c.Path))
	file := snapshot.File{Mode: object.File, Perm: fs.FileMode(c.Stat.Mode & 0o7777)}
	var content io.ReadSeeker
	switch {
	case c.Absent():
		return snapshot.File{}, nil
	case c.Stat.Mode&unix.S_IFMT == unix.S_IFLNK:
		target, _ := os.Readlink(full) // the stat below tells a failure
		file, content = snapshot.File{Mode: object.Symlink}, strings.NewReader(target)
	default:
		f, err := open(full)
		if err != nil {
			return snapshot.File{}, nil //nolint:nilerr // such a file is one without a copy
		}
		defer f.Close()
		if content = f; file.Perm&0o100 != 0 {
			file.Mode = object.Executable
		}
	}
	var err error
	if file.ID, err = digest(content, c.Stat.Size); ignoredfiles.StatFile(root, string(c.Path)) != c.Stat || errors.Is(err, object.ErrSizeChanged) {
		return snapshot.File{}, nil
	} else if err != nil {
		return snapshot.File{}, err
	}
	return file, nil
}

// open does not wait at a name that has become a FIFO.
func open(name string) (*os.File, error) {
	return os.OpenFile(name, os.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
}

// members returns the paths of the set that path belongs to.
func members(root, path string, known Index) []string {
	main := sqlite.Main(path)
	if set := known[main]; len(set) > 0 && set[0].Stat == ignoredfiles.StatFile(root, main) {
		if len(set) > 1 {
			return sqlite.Files(main)
		}
	} else if f, err := open(filepath.Join(root, main)); err == nil {
		defer f.Close()
		if sqlite.IsDatabase(f) {
			return sqlite.Files(main)
		}
	}
	return []string{path}
}

// Index finds a set by any of its paths.
type Index map[string]Set

// LoadIndex reads a saved index. One that is missing or damaged is empty, so its files are copied again.
func LoadIndex(file string) Index {
	var sets []Set
	data, _ := os.ReadFile(file)
	_ = json.Unmarshal(data, &sets)
	index := Index{}
	for _, set := range sets {
		index.add(set)
	}
	return index
}

func (x Index) add(set Set) {
	for _, c := range set {
		x[string(c.Path)] = set
	}
}

// Save writes each set once.
func (x Index) Save(file string) error {
	var sets []Set
	for path, set := range x {
		if path == set.Path() {
			sets = append(sets, set)
		}
	}
	return save(file, sets, disk.Publish)
}

// Find returns the set that has e's file as e lists it, or nil.
func (x Index) Find(e ignoredfiles.Entry) Set {
	if set := x[e.Path]; slices.ContainsFunc(set, func(c Copy) bool { return string(c.Path) == e.Path && c.Stat == e.Stat }) {
		return set
	}
	return nil
}

// LatestFile is the index of the newest copies, which spares reading a file that has not changed.
func LatestFile(st *store.Store) string { return st.Path(store.KeptName, "latest.json") }

// Take makes sure of a copy of each listed file that may have one, and returns them, also with an error.
// If the list is that of all the ignored files, copies of others are let go. The caller holds the store's lock.
func Take(ctx context.Context, st *store.Store, list ignoredfiles.List, all bool, rules *Rules, ignores ignoredfiles.Ignores) (Index, error) {
	known, taken := LoadIndex(LatestFile(st)), Index{}
	sets, _ := choose(st.Root, list, st.Settings.KeepIgnored, room(st), rules, known)
	folders, digest := folderPerms{}, Storer(st)
	var copied int64
	var failure error
	for _, set := range sets {
		if old := known[set.Path()]; sameStats(old, set) && holds(st, old, ignores) {
			set = slices.Clone(old)
		} else if failure = cmp.Or(failure, ctx.Err()); failure == nil {
			failure, copied = put(st, set, ignores, digest), copied+set.size()
		}
		if set.Whole() {
			set[0].Folders = folders.above(st.Root, set.Path())
			taken.add(set)
		}
	}
	if copied > 0 {
		store.Charge(st, copied)
	}
	latest := taken
	if !all {
		latest = maps.Clone(known)
		maps.Copy(latest, taken)
	}
	if !reflect.DeepEqual(latest, known) {
		failure = errors.Join(failure, latest.Save(LatestFile(st)))
	}
	return taken, failure
}

type folderPerms map[string][]fs.FileMode

func (known folderPerms) above(root, path string) []fs.FileMode {
	dir := snapshot.Parent(path)
	if _, ok := known[dir]; !ok && dir != "" {
		st := unix.Stat_t{Mode: 0o700}
		_ = unix.Lstat(filepath.Join(root, dir), &st) // one that is gone comes back private
		known[dir] = append([]fs.FileMode{fs.FileMode(st.Mode & 0o7777)}, known.above(root, dir)...)
	}
	return known[dir]
}

func sameStats(a, b Set) bool {
	return slices.EqualFunc(a, b, func(a, b Copy) bool { return a.Path == b.Path && a.Stat == b.Stat })
}

func holds(st *store.Store, set Set, ignores ignoredfiles.Ignores) bool {
	return !slices.ContainsFunc(set, func(c Copy) bool {
		return c.Covered && ignores(string(c.Path)) || !c.Covered && !c.Absent() && !st.Kept.Has(c.File.ID)
	})
}

// put fills in the set's files, unless one of them changes before the last is read.
func put(st *store.Store, set Set, ignores ignoredfiles.Ignores, storer Digest) (err error) {
	if _, tight := store.Tight(st); tight && set.size() > store.TightFileSize {
		return nil
	}
	if err := disk.CheckReserve(st.Dir, set.size()); err != nil {
		return err
	}
	for i, c := range set {
		digest := storer
		if set[i].Covered = !ignores(string(c.Path)); set[i].Covered {
			digest = hash
		}
		if set[i].File, err = read(st.Root, c, digest); err != nil {
			return err
		}
	}
	if !sameStats(set, stat(st.Root, set.Paths())) {
		clear(set)
	}
	return nil
}

// Storer returns the function that stores a copy. Each is a loose object, which can be deleted alone.
func Storer(st *store.Store) Digest {
	create := sync.OnceValue(func() error { return object.Init(st.Kept.Dir()) })
	return func(r io.ReadSeeker, size int64) (object.ID, error) {
		if err := create(); err != nil {
			return object.ID{}, err
		}
		batch := st.Kept.NewBatch()
		defer batch.Abort()
		id, err := batch.PutStream(r, size)
		if err != nil {
			return id, err
		}
		return id, batch.Commit()
	}
}
