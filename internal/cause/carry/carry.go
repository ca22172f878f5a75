// Package carry takes a failing test back to states that lack it or have an older version.
//
// Only the test and what it needs go back: imports, helpers, tables and the
// fixtures that it names. Its neighbours stay as the older state has them, since
// a test of a function that did not exist yet would keep that state from building.
package carry

import (
	"maps"
	"path"
	"slices"
	"strings"

	"timemachine/internal/base/linediff"
	"timemachine/internal/cause/outline"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
)

// Wanted says what to carry. Paths are from the project's root.
type Wanted struct {
	// Tests are names as their runner prints them, and Files those that their failures name.
	Tests, Files []string
	// Lines has where the failures are, by file. They find a test whose runner names only its assertions.
	Lines map[string][]int
	// Whole is files and folders that go back as they are.
	Whole []string
}

// Set is the parts of one state that make up a check.
type Set struct {
	db    *object.DB
	bad   *snapshot.Snapshot
	files map[string]snapshot.File
	whole map[string]bool
	parts map[string]*part
	tests []string
}

// part is a file of which some units are needed.
type part struct {
	*source
	needed map[*unit]bool
	// uses has the names that those use.
	uses map[string]bool
}

// maxText is the largest file that is taken apart.
const maxText = 8 << 20

// Plan finds the wanted tests in bad, and what they need.
func Plan(db *object.DB, bad *snapshot.Snapshot, w Wanted) (*Set, error) {
	s := &Set{db: db, bad: bad, tests: w.Tests, files: map[string]snapshot.File{}, whole: map[string]bool{}, parts: map[string]*part{}}
	none, err := snapshot.Load(db, object.ID{})
	if err != nil {
		return nil, err
	}
	all, _, err := snapshot.Compare(none, bad)
	if err != nil {
		return nil, err
	}
	for _, c := range all {
		if s.files[c.Path] = c.New; len(w.Whole) > 0 && snapshot.Paths(w.Whole).Match(c.Path) {
			s.whole[c.Path] = true
		}
	}
	holders, err := s.findTests(w)
	for _, p := range holders {
		if err == nil {
			err = s.follow(p, w.Tests)
		}
	}
	return s, err
}

// Onto returns state with the check as the bad state has it: state itself, if it has that already.
func (s *Set) Onto(state *snapshot.Snapshot) (*snapshot.Snapshot, error) {
	files, err := s.changes(state)
	if err != nil || len(files) == 0 {
		return state, err
	}
	return state.With(files)
}

// Paths lists the files that Onto changes in state.
func (s *Set) Paths(state *snapshot.Snapshot) ([]string, error) {
	files, err := s.changes(state)
	return slices.Sorted(maps.Keys(files)), err
}

func (s *Set) changes(state *snapshot.Snapshot) (map[string]snapshot.File, error) {
	differing, _, err := snapshot.Compare(state, s.bad)
	if err != nil {
		return nil, err
	}
	files, batch := map[string]snapshot.File{}, s.db.NewBatch()
	defer batch.Abort()
	for _, c := range differing {
		p, moved := s.parts[c.Path], s.movedFrom(c.Path)
		if s.whole[c.Path] {
			files[c.Path] = c.New
			continue
		} else if p == nil && len(moved) == 0 {
			continue
		}
		text, ok, err := s.read(c.Old)
		if err != nil {
			return nil, err
		} else if !ok && !c.Old.IsZero() {
			continue
		}
		old := parse(c.Path, text)
		if merged := graft(old, p, moved); merged != old.text(0, len(old.lines)) {
			f := c.Old
			if f.IsZero() {
				f = c.New
			}
			if f.ID, err = batch.Put(object.Blob, []byte(merged)); err != nil {
				return nil, err
			}
			files[c.Path] = f
		}
	}
	return files, batch.Commit()
}

// movedFrom has the keys of what other files bring to a Go test file's package, where it must not be declared twice.
func (s *Set) movedFrom(file string) map[string]bool {
	keys := map[string]bool{}
	for other, p := range s.parts {
		if other != file && p.language == outline.Go && strings.HasSuffix(file, "_test.go") && path.Dir(other) == path.Dir(file) {
			for u := range p.needed {
				if u.kind == test || u.kind == definition {
					keys[p.root.members[0].key+u.key] = true
				}
			}
		}
	}
	return keys
}

// read reports false for what is no text file of a size to take apart.
func (s *Set) read(f snapshot.File) (text string, ok bool, err error) {
	if f.IsZero() || f.Mode == object.Symlink {
		return "", false, nil
	}
	if size, err := s.db.Size(f.ID); err != nil || size > maxText {
		return "", false, err
	}
	_, data, err := s.db.Read(f.ID)
	if err != nil || linediff.IsBinary(data) {
		return "", false, err
	}
	return string(data), true, nil
}

func (s *Set) sorted(keep func(file string) bool) (files []string) {
	for file := range s.files {
		if keep(file) {
			files = append(files, file)
		}
	}
	slices.Sort(files)
	return files
}

func newPart(file, text string) *part {
	return &part{source: parse(file, text), needed: map[*unit]bool{}, uses: map[string]bool{}}
}

// IsNew reports whether state lacks one of the tests altogether.
func (s *Set) IsNew(state *snapshot.Snapshot) (bool, error) {
	for file := range s.files {
		p := s.parts[file]
		if p == nil && (!s.whole[file] || !outline.IsTest(file)) {
			continue
		}
		f, err := state.Lookup(file)
		if err != nil || p == nil && f.IsZero() {
			return err == nil, err
		}
		text, _, err := s.read(f)
		if err != nil {
			return false, err
		}
		if p == nil {
			now, _, err := s.read(s.files[file])
			if err != nil || slices.ContainsFunc(s.tests, func(name string) bool {
				return strings.Contains(now, titleOf(name)) && !strings.Contains(text, titleOf(name))
			}) {
				return err == nil, err
			}
			continue
		}
		old := parse(file, text)
		for u := range p.needed {
			if (u.kind == test || u.hasSubtests) && !slices.ContainsFunc(old.all, func(o *unit) bool { return o.key == u.key }) {
				return true, nil
			}
		}
	}
	return false, nil
}
