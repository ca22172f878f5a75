package scan

import (
	"strings"

	"golang.org/x/sys/unix"

	"timemachine/internal/git/ignore"
)

// maxNoticed bounds the names kept for one folder; past it, all are looked at.
const maxNoticed = 256

// watchState is what a Follower knows of a folder.
type watchState struct {
	id      int
	visited bool // by the scan under way

	due     bool            // it, or a folder below, needs a visit
	all     bool            // any of its names may have changed
	noticed map[string]bool // in lower case, since a file system may report any spelling

	linked, wasLinked map[string]uint64 // the inodes of its files that have other names too
	rules, tracked    digest            // as it inherited them

	// These include the folders below.
	asksIndex       bool // git's index decides on some entry
	files, captured int64
	unwatched       int
}

func (f *folder) notice(name string) {
	switch t := f.watched; {
	case t.all:
	case name == "" || len(t.noticed) >= maxNoticed:
		t.all, t.noticed = true, nil
	case t.noticed == nil:
		t.noticed = map[string]bool{strings.ToLower(name): true}
	default:
		t.noticed[strings.ToLower(name)] = true
	}
	for ; f != nil; f = f.parent {
		f.watched.due = true
	}
}

// mayHaveChanged reports whether name may have changed.
func (t *watchState) mayHaveChanged(name string) bool {
	return t.all || len(t.noticed) > 0 && t.noticed[strings.ToLower(name)]
}

// vouchesFor reports whether a file is known to be as the index has it.
func (t *watchState) vouchesFor(e *entry) bool {
	if t == nil || e.state != captured || t.mayHaveChanged(e.name) {
		return false
	}
	_, linked := t.wasLinked[e.name]
	return !linked
}

// needsNoVisit reports whether a visit under this scope would change nothing at or below the folder.
func (t *watchState) needsNoVisit(in scope) bool {
	return t != nil && !t.due && t.rules == in.rulesDigest && (!t.asksIndex || t.tracked == in.trackedDigest)
}

// clearReports clears the reports that a scan has dealt with, and leaves due whatever
// can change without one: a skipped path, a linked file, a nested repository's
// index and rules, and a folder that is not watched.
func (f *folder) clearReports() {
	t := f.watched
	*t = watchState{id: t.id, linked: t.linked, rules: t.rules, tracked: t.tracked}
	if t.id == 0 && f.skip == fresh {
		t.unwatched = 1
	}
	t.due = t.id == 0 || f.skip != fresh || f.hasGit || len(t.linked) > 0
	for i := range f.entries {
		e := &f.entries[i]
		t.asksIndex = t.asksIndex || e.verdict == ignore.ByGit
		switch {
		case e.sub != nil:
			below := e.sub.watched
			if below.visited {
				e.sub.clearReports()
			}
			t.due, t.asksIndex = t.due || below.due, t.asksIndex || below.asksIndex
			t.files, t.captured, t.unwatched = t.files+below.files, t.captured+below.captured, t.unwatched+below.unwatched
		case e.state == captured:
			t.files++
			t.captured++
		case e.state.admitted():
			t.files++
			t.due = true
		case e.state == noIndex:
			t.due = true
		}
	}
}

// reportsChanges is false on NFS, 9p, FUSE and the like, where files change behind the kernel's back.
func (s *scan) reportsChanges(fd int) bool {
	var raw unix.Stat_t
	return statOpen(fd, &raw) == nil && s.isLocal(fd, &raw)
}
