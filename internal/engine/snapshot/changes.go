package snapshot

import (
	"maps"
	"slices"
	"strings"

	"timemachine/internal/git/object"
)

// Change is one path that differs between two snapshots.
type Change struct {
	Path string
	// From is the old path of a rename.
	From     string
	Old, New File
}

// Letter returns A, M, D or R.
func (c Change) Letter() string {
	switch {
	case c.From != "":
		return "R"
	case c.Old.IsZero():
		return "A"
	case c.New.IsZero():
		return "D"
	}
	return "M"
}

// DirChange is one folder that differs between two snapshots.
type DirChange struct {
	Path     string
	Old, New Dir
}

// Changes lists the files that differ, by path, with exact renames paired.
func Changes(from, to *Snapshot) ([]Change, error) {
	changes, _, err := Compare(from, to)
	return PairRenames(changes), err
}

// Compare lists the files and the folders that differ, each by path and with no
// renames. It reads only the trees that lead to a difference.
func Compare(from, to *Snapshot) ([]Change, []DirChange, error) {
	if from.ID == to.ID {
		return nil, nil, nil
	}
	c := comparison{from: from, to: to, noted: map[string]bool{}, dirs: map[string]bool{}}
	if from.manifestID != to.manifestID {
		for path := range differing(from.manifest.Perms, to.manifest.Perms) {
			c.note(Parent(path))
			c.dirs[path] = true
		}
		for path := range differing(from.manifest.Folders, to.manifest.Folders) {
			c.note(path)
		}
		// A folder outside the tree can change mode by inheritance alone.
		for path, folder := range to.manifest.Folders {
			if folder.Holds != Files {
				c.dirs[string(path)] = true
			}
		}
	}
	if err := c.walk("", from.Tree, to.Tree, RootModes, RootModes); err != nil {
		return nil, nil, err
	}
	slices.SortFunc(c.changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	maps.Copy(c.dirs, c.noted)
	var dirs []DirChange
	for _, path := range slices.Sorted(maps.Keys(c.dirs)) {
		old, err := from.Folder(path)
		if err != nil {
			return nil, nil, err
		}
		now, err := to.Folder(path)
		if err != nil {
			return nil, nil, err
		}
		if old != now {
			dirs = append(dirs, DirChange{path, old, now})
		}
	}
	return c.changes, dirs, nil
}

type comparison struct {
	from, to *Snapshot
	noted    map[string]bool // folders at or above a difference between the manifests
	dirs     map[string]bool // folders that may differ
	changes  []Change
}

func (c *comparison) note(dir string) {
	for ; !c.noted[dir]; dir = Parent(dir) {
		c.noted[dir] = true
	}
}

func (c *comparison) walk(dir string, oldTree, newTree object.ID, oldModes, newModes Modes) error {
	oldModes, newModes = c.from.manifest.inherit(oldModes, dir), c.to.manifest.inherit(newModes, dir)
	if oldTree == newTree && oldModes == newModes && !c.noted[dir] {
		return nil
	}
	c.dirs[dir] = true
	olds, err := c.from.tree(oldTree)
	if err != nil {
		return err
	}
	news, err := c.to.tree(newTree)
	if err != nil {
		return err
	}
	sameModes := oldModes == newModes && !c.noted[dir]
	for len(olds) > 0 || len(news) > 0 {
		if sameModes && len(olds) > 0 && len(news) > 0 && olds[0] == news[0] {
			olds, news = olds[1:], news[1:]
			continue
		}
		var old, now object.Entry
		takeOld := len(news) == 0 || len(olds) > 0 && olds[0].Name <= news[0].Name
		takeNew := len(olds) == 0 || len(news) > 0 && news[0].Name <= olds[0].Name
		if takeOld {
			old, olds = olds[0], olds[1:]
		}
		if takeNew {
			now, news = news[0], news[1:]
		}
		path := Join(dir, max(old.Name, now.Name))
		oldFile, oldSub := c.from.split(path, old, oldModes)
		newFile, newSub := c.to.split(path, now, newModes)
		if oldFile != newFile {
			c.changes = append(c.changes, Change{Path: path, Old: oldFile, New: newFile})
		}
		if old.Mode == object.Dir || now.Mode == object.Dir {
			if err := c.walk(path, oldSub, newSub, oldModes, newModes); err != nil {
				return err
			}
		}
	}
	return nil
}

// split returns an entry as a file or as a tree, and the other as zero.
func (s *Snapshot) split(path string, e object.Entry, modes Modes) (File, object.ID) {
	if e.Mode == 0 || e.Mode == object.Dir {
		return File{}, e.ID
	}
	return s.file(path, e, modes), object.ID{}
}

func differing[V comparable](a, b ByName[V]) map[string]bool {
	paths := map[string]bool{}
	for _, pair := range [][2]ByName[V]{{a, b}, {b, a}} {
		for path, v := range pair[0] {
			if other, ok := pair[1][path]; !ok || other != v {
				paths[string(path)] = true
			}
		}
	}
	return paths
}

// PairRenames joins each deleted file with an added one of the same bytes,
// preferring one of the same name. Empty files say nothing about where they came from.
func PairRenames(changes []Change) []Change {
	type key struct {
		id   object.ID
		link bool
		name string
	}
	empty := object.Hash(object.Blob, nil)
	paired := slices.Clone(changes)
	for _, byName := range []bool{true, false} {
		keyOf := func(path string, f File) key {
			k := key{id: f.ID, link: f.Mode == object.Symlink}
			if byName {
				k.name = Base(path)
			}
			return k
		}
		gone := map[key][]int{}
		for i, c := range paired {
			if c.Path != "" && c.New.IsZero() && c.Old.ID != empty {
				k := keyOf(c.Path, c.Old)
				gone[k] = append(gone[k], i)
			}
		}
		for i, c := range paired {
			if k := keyOf(c.Path, c.New); c.Path != "" && c.Old.IsZero() && len(gone[k]) > 0 {
				source := gone[k][0]
				gone[k] = gone[k][1:]
				paired[i].From, paired[i].Old = paired[source].Path, paired[source].Old
				paired[source] = Change{}
			}
		}
	}
	return slices.DeleteFunc(paired, func(c Change) bool { return c.Path == "" })
}
