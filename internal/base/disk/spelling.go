package disk

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/sys/unix"
	"golang.org/x/text/unicode/norm"
)

// RealPath resolves the symlinks in a path that exists, and spells it as the disk does.
func RealPath(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	return Spell(resolved), nil
}

// Spell gives each name in a clean path the letter case and Unicode form that it has on
// disk, as far as the path exists. It leaves symlinks in place. A disk that tells
// spellings apart pays one failed lookup for a name; only on another is a folder read.
func Spell(path string) string {
	dir, name := filepath.Dir(path), filepath.Base(path)
	if dir == path {
		return path
	}
	dir = Spell(dir)
	answers := func(other string) bool { return other != name && Exists(filepath.Join(dir, other)) }
	if answers(otherCase(name)) || answers(norm.NFC.String(name)) || answers(norm.NFD.String(name)) {
		if listed := names(dir); !slices.Contains(listed, name) && Exists(filepath.Join(dir, name)) {
			// A disk may ignore the form alone, and so hold a name in two letter cases.
			for _, same := range []func(a, b string) bool{sameLetters, SameName} {
				if i := slices.IndexFunc(listed, func(other string) bool { return same(name, other) }); i >= 0 {
					return filepath.Join(dir, listed[i])
				}
			}
		}
	}
	return filepath.Join(dir, name)
}

// SameName reports whether two names or paths differ only in letter case and Unicode form.
func SameName(a, b string) bool { return strings.EqualFold(norm.NFD.String(a), norm.NFD.String(b)) }

func sameLetters(a, b string) bool { return norm.NFD.String(a) == norm.NFD.String(b) }

// Folding returns the test by which the disk takes two names in dir for one,
// or nil if it tells all spellings apart. It writes nothing to find out.
func Folding(dir string) func(a, b string) bool {
	listed := names(dir)
	switch i := slices.IndexFunc(listed, func(name string) bool { return otherCase(name) != name }); {
	case i < 0 && dir != filepath.Dir(dir):
		return Folding(filepath.Dir(dir))
	case i >= 0 && !slices.Contains(listed, otherCase(listed[i])) && Exists(filepath.Join(dir, otherCase(listed[i]))):
		return SameName
	case runtime.GOOS == "darwin": // its case-sensitive disks still ignore the form
		return sameLetters
	}
	return nil
}

func otherCase(name string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.SimpleFold(r) == r:
			return r
		case unicode.IsUpper(r):
			return unicode.ToLower(r)
		}
		return unicode.ToUpper(r)
	}, name)
}

// names lists a folder unsorted. One that cannot be read holds nothing.
func names(dir string) []string {
	f, err := os.OpenFile(dir, os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return nil
	}
	defer f.Close()
	listed, _ := f.Readdirnames(-1)
	return listed
}
