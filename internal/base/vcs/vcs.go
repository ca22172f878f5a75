// Package vcs knows the names under which version control systems keep their
// state in a project. No snapshot holds them, and nothing writes there.
package vcs

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// System is one version control system.
type System struct {
	// Name is its folder, or for Fossil its file.
	Name string
	// Fixed is a file in there that is written once, with the repository.
	Fixed string
	// Ignores is where it keeps ignore rules that git would not read, from the top level.
	Ignores string
}

// Git is the name of git's folder.
const Git = ".git"

// Others lists every system but git. CVS is not among them: a folder of that
// name may be anything, and one of CVS's own holds no history.
var Others = []System{
	{".hg", "requires", ".hgignore"},
	{".jj", "working_copy/type", ""},
	{".svn", "format", ""},
	{".sl", "requires", ""},
	{".bzr", "branch-format", ".bzrignore"},
	{"_darcs", "format", "_darcs/prefs/boring"},
	{".pijul", "", ".ignore"},
	{".fslckout", "", ".fossil-settings/ignore-glob"},
	{"_FOSSIL_", "", ".fossil-settings/ignore-glob"},
}

// Owns reports whether name is exactly that of some system's state.
func Owns(name string) bool { return matches(name, func(a, b string) bool { return a == b }) }

// Reserves is Owns in any letter case, since a file system may not tell them apart.
func Reserves(name string) bool { return matches(name, strings.EqualFold) }

func matches(name string, equal func(a, b string) bool) bool {
	if name == "" || name[0] != '.' && name[0] != '_' {
		return false
	}
	// Fossil's file is an SQLite database, whose journals are part of it.
	if stem, rest, _ := strings.Cut(name, "-"); rest == "journal" || rest == "wal" || rest == "shm" {
		return equal(stem, ".fslckout") || equal(stem, "_FOSSIL_")
	}
	return equal(name, Git) || slices.ContainsFunc(Others, func(s System) bool { return equal(name, s.Name) })
}

// Within reports whether a relative path is, or lies below, a reserved name.
func Within(path string) bool {
	for name := range strings.SplitSeq(path, "/") {
		if Reserves(name) {
			return true
		}
	}
	return false
}

// At returns those of Others whose top level is dir. An empty folder is no repository.
func At(dir string) (found []System) {
	for _, s := range Others {
		if holdsSomething(filepath.Join(dir, s.Name)) {
			found = append(found, s)
		}
	}
	return found
}

// Find is At for the nearest folder at or above dir that has any. It stops short of home and of "/".
func Find(dir, home string) (top string, found []System) {
	for ; dir != home && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if found = At(dir); len(found) > 0 {
			return dir, found
		}
	}
	return "", nil
}

func holdsSomething(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() {
		return err == nil && info.Size() > 0
	}
	entries, err := os.ReadDir(path)
	return err != nil || len(entries) > 0
}
