package keep

import (
	"cmp"
	"path/filepath"
	"slices"

	"timemachine/internal/engine/ignoredfiles"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/ignore"
)

// maxRoom bounds the wait of the first call, which copies everything.
const maxRoom = 256 << 20

// room is how many bytes the newest copies may take together.
func room(st *store.Store) int64 {
	return min(max(maxRoom, st.Settings.KeepIgnored), st.Settings.MaxStoreSize/2)
}

// choose divides the listed files that the rules allow into those to copy and the
// rest. The smallest have the room first, and logs last.
func choose(root string, list ignoredfiles.List, limit, room int64, rules *Rules, known Index) (chosen, rest []Set) {
	var sets []Set
	seen := Index{}
	for _, e := range list {
		if e.Kind != ignoredfiles.File || seen[e.Path] != nil || rules.Forbid(e.Path) {
			continue
		}
		set := stat(root, members(root, e.Path, known))
		if seen.add(set); !set.Absent() && !slices.ContainsFunc(set, func(c Copy) bool { return !c.Absent() && rules.Forbid(string(c.Path)) }) {
			sets = append(sets, set)
		}
	}
	rank := func(s Set) int64 {
		if ignoredfiles.IsRestless(s.Path()) {
			return s.size() + maxRoom
		}
		return s.size()
	}
	slices.SortStableFunc(sets, func(a, b Set) int { return cmp.Compare(rank(a), rank(b)) })
	for _, set := range sets {
		if limit > 0 && set.Largest() <= limit && set.size() <= room {
			chosen, room = append(chosen, set), room-set.size()
		} else {
			rest = append(rest, set)
		}
	}
	return chosen, rest
}

// Largest is the size that keepIgnored must reach for the set to be copied.
func (s Set) Largest() (size int64) {
	for _, c := range s {
		size = max(size, c.Stat.Size)
	}
	return size
}

// Choose divides the listed files into those that would get a copy if keepIgnored were limit, and
// those that would not, smallest first. What the rules forbid is in neither.
func Choose(st *store.Store, list ignoredfiles.List, limit int64, rules *Rules) (chosen, rest []Set) {
	trial := *st
	trial.Settings.KeepIgnored = limit
	return choose(st.Root, list, limit, room(&trial), rules, nil)
}

// Rules knows what .tmignore and the ignored setting name. It reads the disk,
// since no snapshot has a .tmignore that lies in an ignored folder.
type Rules struct {
	root string
	base ignore.Base
	in   map[string]*ignore.Rules // by folder; nil for one that is named itself
}

// NewRules takes the setting from base.
func NewRules(root string, base ignore.Base) *Rules {
	return &Rules{root, base, map[string]*ignore.Rules{}}
}

// Forbid reports whether the file at path must never be copied.
func (r *Rules) Forbid(path string) bool { return r.names(path, false) }

func (r *Rules) names(path string, isDir bool) bool {
	rules := r.folder(snapshot.Parent(path))
	return rules == nil || rules.Match(path, isDir) == ignore.ByOwn
}

func (r *Rules) folder(dir string) *ignore.Rules {
	rules, ok := r.in[dir]
	switch {
	case ok:
		return rules
	case dir == "":
		rules = ignore.New(r.base)
	case !r.names(dir, true):
		rules = r.folder(snapshot.Parent(dir))
	}
	if text, err := ignore.ReadFile(ignore.Own, filepath.Join(r.root, dir, ".tmignore")); err != nil {
		rules = nil // it may name anything
	} else if rules != nil {
		rules = rules.With(ignore.Source{Kind: ignore.Own, Dir: dir, Text: text})
	}
	r.in[dir] = rules
	return rules
}
