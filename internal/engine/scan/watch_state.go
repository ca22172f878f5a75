package scan

import "timemachine/internal/git/ignore"

// maxNoticed bounds the names kept for one folder; past it, all are looked at.
const maxNoticed = 256

// watchState is what a Follower knows of a folder.
type watchState struct {
	id      int
	visited bool // by the scan under way

	due     bool // it, or a folder below, needs a visit
	all     bool // any of its names may have changed
	relist  bool // names may have come or gone without a report
	noticed map[string]bool

	rules, tracked digest // as it inherited them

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
		t.noticed = map[string]bool{name: true}
	default:
		t.noticed[name] = true
	}
	for ; f != nil; f = f.parent {
		f.watched.due = true
	}
}

// vouchesFor reports whether a file is known to be as the index has it.
func (t *watchState) vouchesFor(e *entry) bool {
	return t != nil && !t.all && e.state == captured && !e.doubted
}

// needsNoVisit reports whether a visit under this scope would change nothing at or below the folder.
func (t *watchState) needsNoVisit(in scope) bool {
	return t != nil && !t.due && t.rules == in.rulesDigest && (!t.asksIndex || t.tracked == in.trackedDigest)
}

// clearReports clears the reports that a scan has dealt with, and leaves due whatever
// can change without one: a skipped path, a linked file with no watch, a nested
// repository's index and rules, and a folder that is not watched.
func (f *folder) clearReports() {
	t := f.watched
	*t = watchState{id: t.id, rules: t.rules, tracked: t.tracked}
	if t.id == 0 && f.skip == fresh {
		t.unwatched = 1
	}
	t.due = t.id == 0 || f.skip != fresh || f.hasGit
	for i := range f.entries {
		e := &f.entries[i]
		t.asksIndex = t.asksIndex || e.verdict == ignore.ByGit
		switch {
		case e.sub != nil:
			e.doubted = false
			below := e.sub.watched
			if below.visited {
				e.sub.clearReports()
			}
			t.due, t.asksIndex = t.due || below.due, t.asksIndex || below.asksIndex
			t.files, t.captured, t.unwatched = t.files+below.files, t.captured+below.captured, t.unwatched+below.unwatched
		case e.state == captured:
			t.files++
			t.captured++
			t.due = t.due || e.doubted
		case e.state.admitted():
			t.files++
			t.due = true
		case e.state == noIndex:
			t.due = true
		}
	}
}
