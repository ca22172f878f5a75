package push

import (
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"timemachine/internal/engine/patch"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
)

// Echo is a place that has content of the excluded file Of.
type Echo struct {
	// Name is a path, "step:N" or "turn:N".
	Name string `json:"name"`
	Of   string `json:"of"`
}

// pathSet holds files and folders.
type pathSet map[string]bool

func setOf(paths []string) pathSet {
	s := pathSet{}
	for _, path := range paths {
		s[path] = true
	}
	return s
}

func (s pathSet) covers(path string) bool {
	for path != "" && !s[path] {
		path = snapshot.Parent(path)
	}
	return path != ""
}

// trivialSize is that of files, such as "{}\n", which are equal by chance.
const trivialSize = 3

// lineage knows under which names the session had each content.
type lineage struct {
	db *object.DB
	// versions has each path's contents, and holders each content's paths with the first state that has it there.
	versions map[string][]object.ID
	holders  map[object.ID]map[string]int
	// renames has each name's earlier and later ones.
	renames map[string][]string
}

func newLineage(db *object.DB, changes [][]snapshot.Change) (*lineage, error) {
	l := &lineage{db, map[string][]object.ID{}, map[object.ID]map[string]int{}, map[string][]string{}}
	for at, list := range changes {
		list = snapshot.PairRenames(slices.Clone(list))
		if alike, err := patch.FindRenames(db, list); err == nil {
			list = alike
		} else if !object.IsLoss(err) { // building the parcel says so, if that file goes
			return nil, err
		}
		for _, c := range list {
			if c.New.IsZero() {
				continue
			}
			if c.From != "" && !l.trivial(c.Old.ID) {
				l.renames[c.From], l.renames[c.Path] = append(l.renames[c.From], c.Path), append(l.renames[c.Path], c.From)
			}
			l.add(c.Path, c.New.ID, at)
		}
	}
	return l, nil
}

func (l *lineage) add(path string, id object.ID, at int) {
	if l.holders[id] == nil {
		l.holders[id] = map[string]int{}
	}
	if _, known := l.holders[id][path]; !known {
		l.holders[id][path], l.versions[path] = at, append(l.versions[path], id)
	}
}

// addUnrecorded reads the ignored files in these paths from the disk, since one may be a copy of a recorded file,
// or its source. The store is only lent them, in memory.
func (l *lineage) addUnrecorded(root string, paths []string, now *snapshot.Snapshot) error {
	const maxFiles, maxSize = 1000, 1 << 20
	l.db.KeepInMemory()
	batch := l.db.NewBatch()
	defer batch.Abort()
	for _, top := range paths {
		left := maxFiles
		_ = filepath.WalkDir(filepath.Join(root, top), func(name string, _ fs.DirEntry, _ error) error { // what is gone has no content
			path := strings.TrimPrefix(name, root+"/")
			if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() || info.Size() > maxSize || now.Has(path) {
				return nil //nolint:nilerr // as above
			}
			if data, err := os.ReadFile(name); err == nil {
				id, _ := batch.Put(object.Blob, data) // Commit fails if any write did
				l.add(path, id, math.MaxInt)
			}
			if left--; left == 0 {
				return fs.SkipAll
			}
			return nil
		})
	}
	return batch.Commit()
}

func (l *lineage) trivial(id object.ID) bool {
	size, err := l.db.Size(id)
	return err == nil && size <= trivialSize
}

// filesIn lists the session's files that lie in these paths.
func (l *lineage) filesIn(paths []string) []string {
	set := setOf(paths)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(l.versions)), func(path string) bool { return !set.covers(path) })
}

// follow finds the other names of the files that the user chose to exclude, and of those that are ignored:
// through renames, and through copies of any content that is not public already.
// What an ignored file was copied from still goes, since a build's output is often a copy of its source.
func (l *lineage) follow(chosen, ignored []string, public map[object.ID]bool) []Echo {
	found, excluded := []Echo{}, setOf(slices.Concat(chosen, ignored))
	for i, queue := range [][]string{l.filesIn(chosen), l.filesIn(ignored)} {
		for ; len(queue) > 0; queue = queue[1:] {
			path := queue[0]
			others := slices.Clone(l.renames[path])
			for _, id := range l.versions[path] {
				holders := l.holders[id]
				if len(holders) == 1 || public[id] || l.trivial(id) {
					continue
				}
				first := slices.Min(slices.Collect(maps.Values(holders)))
				for other, at := range holders {
					if i == 0 || holders[path] == first && at > first {
						others = append(others, other)
					}
				}
			}
			slices.Sort(others)
			for _, other := range others {
				if !excluded.covers(other) {
					excluded[other], queue, found = true, append(queue, other), append(found, Echo{other, path})
				}
			}
		}
	}
	return found
}
