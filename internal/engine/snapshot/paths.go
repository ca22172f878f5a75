package snapshot

import (
	"slices"
	"strings"

	"timemachine/internal/git/object"
)

// Paths selects files by literal path from the project's root. A folder selects
// all below it, "" is the root, and no paths at all select everything.
type Paths []string

// Match reports whether path is selected.
func (p Paths) Match(path string) bool {
	return len(p) == 0 || slices.ContainsFunc(p, func(dir string) bool { return Within(path, dir) })
}

// Enters reports whether anything at or below dir may be selected.
func (p Paths) Enters(dir string) bool {
	return p.Match(dir) || slices.ContainsFunc(p, func(path string) bool { return Within(path, dir) })
}

// Within reports whether path is dir or lies below it.
func Within(path, dir string) bool {
	return dir == "" || strings.HasPrefix(path, dir) && (len(path) == len(dir) || path[len(dir)] == '/')
}

// Join adds a name to a folder's path.
func Join(dir, name string) string {
	if dir == "" {
		return name
	}
	return dir + "/" + name
}

// Parent returns the folder that holds path; that of the root is the root.
func Parent(path string) string {
	return path[:max(strings.LastIndexByte(path, '/'), 0)]
}

// Base returns the last name in path.
func Base(path string) string {
	return path[strings.LastIndexByte(path, '/')+1:]
}

// sortByName undoes git's order, in which a folder sorts as if it ended in "/".
func sortByName(entries []object.Entry) {
	slices.SortFunc(entries, func(a, b object.Entry) int { return strings.Compare(a.Name, b.Name) })
}

func find(sorted []object.Entry, name string) (object.Entry, bool) {
	i, ok := slices.BinarySearchFunc(sorted, name, func(e object.Entry, name string) int { return strings.Compare(e.Name, name) })
	if !ok {
		return object.Entry{}, false
	}
	return sorted[i], true
}
