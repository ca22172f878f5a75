package scan

import (
	"errors"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"timemachine/internal/base/vcs"
)

// doubtReported marks the entries that reports have named. A file system that ignores
// letter case reports the spelling that was used, so other spellings are marked too.
// It returns whether the reports say exactly which names may have come or gone.
func (f *folder) doubtReported() (exact bool) {
	if f.watched == nil || f.watched.all {
		return false
	}
	exact = !f.watched.relist
	for name := range f.watched.noticed {
		if e := f.find(name); e != nil {
			e.doubted = true
			continue
		}
		// Other letters may also be composed in two ways, or change length with their case.
		ascii := isASCII(name)
		exact = exact && ascii && !vcs.Reserves(name)
		for i := range f.entries {
			if e := &f.entries[i]; (!ascii || len(e.name) == len(name)) && strings.EqualFold(e.name, name) {
				e.doubted, exact = true, false
			}
		}
	}
	return exact
}

// amendListing brings the listing up to date by looking only at the reported names.
// If that fails, the folder is to be listed.
func (f *openFolder) amendListing() (ok bool) {
	var raw unix.Stat_t
	for name := range f.watched.noticed {
		if strings.HasPrefix(name, TempPrefix) {
			continue
		}
		err := statAt(f.fd, name, &raw)
		if err != nil && !errors.Is(err, unix.ENOENT) {
			return false
		}
		now := entry{name: name, isDir: raw.Mode&unix.S_IFMT == unix.S_IFDIR}
		switch i, known := f.search(name); {
		case err != nil && known:
			f.entries = slices.Delete(f.entries, i, i+1)
		case err == nil && !known:
			f.entries = slices.Insert(f.entries, i, now)
		case err == nil && f.entries[i].isDir != now.isDir:
			f.entries[i] = now
		default:
			continue
		}
		f.markStale()
	}
	return true
}
