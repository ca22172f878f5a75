package scan

import (
	"sort"
	"strings"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/ignore"
	"timemachine/internal/git/object"
)

// folder is one folder as last seen. During a walk it belongs to the goroutine
// that visits it, apart from stale.
type folder struct {
	stat    stat
	settled bool    // any later change to the listing will change stat
	hasGit  bool    // it holds a .git, or the like of another system
	skip    state   // why the whole folder is left out, or fresh
	entries []entry // by name

	rules, tracked digest    // under which the entries were judged
	tree           object.ID // zero if it holds no covered file
	holdsOthers    bool      // something left out lies at or below it
	described      digest    // of its share of the manifest, subfolders included

	// The rest is not cached.
	watched            *watchState // nil without a Follower
	parent             *folder
	stale              atomic.Bool // tree and described are out of date
	ignoredBelow       *bool       // nil until holdsIgnored is asked
	sides              []side
	sources            []ignore.Source // the rules that it adds
	files, unreadBytes int64           // its own share of what the limits count
}

func newFolder(parent *folder) *folder {
	f := &folder{parent: parent}
	f.markStale()
	return f
}

func (f *folder) markStale() {
	for f != nil && !f.stale.Swap(true) {
		f = f.parent
	}
}

// search returns where name is among the entries, or would be.
func (f *folder) search(name string) (int, bool) {
	return sort.Find(len(f.entries), func(i int) int { return strings.Compare(name, f.entries[i].name) })
}

func (f *folder) find(name string) *entry {
	i, ok := f.search(name)
	if !ok {
		return nil
	}
	return &f.entries[i]
}

// leaveOut skips the folder. Its listing stays, but nothing that names an
// object does, since the snapshot will no longer keep those.
func (f *folder) leaveOut(why state) {
	if f.skip == why {
		return
	}
	f.skip, f.sides = why, nil
	for i := range f.entries {
		f.entries[i].reset(fresh)
	}
	f.markStale()
}

func (f *folder) storedIn(db *object.DB) bool {
	for i := range f.entries {
		if e := &f.entries[i]; e.state == captured && !db.Has(e.id) || e.sub != nil && !e.sub.storedIn(db) {
			return false
		}
	}
	return f.tree.IsZero() || db.Has(f.tree)
}

// entry is one name in a folder. One that is ByGit and yet not ignored is tracked.
type entry struct {
	name    string
	sub     *folder // of an entered folder
	stat    stat    // of a captured file, as are id and settled
	id      object.ID
	settled bool // any later change to the file will change stat
	isDir   bool
	verdict ignore.Verdict
	state   state

	// These are a Follower's, and are not cached.
	link    link
	doubted bool // it may have changed
}

func (e *entry) reset(to state) {
	*e = entry{name: e.name, isDir: e.isDir, verdict: e.verdict, state: to, link: e.link}
}

// skipReason is "" for an entry that is covered or ignored.
func (e *entry) skipReason() string {
	if e.sub != nil {
		return skipReasons[e.sub.skip]
	}
	return skipReasons[e.state]
}

// state is what became of an entry.
type state uint8

const (
	fresh state = iota // not judged yet
	ignored
	gitName
	vcsName
	noIndex
	entered // a folder; from here on, the states of what the rules let in
	pending
	captured
	tooLarge
	unreadable
	special
	vanished
	changing
	worktree
	noRoom
	placeholder // a sandbox's, and no file of the project
	diskFull
	states
)

var skipReasons = [states]string{
	gitName: snapshot.GitName, noIndex: snapshot.NoIndex, tooLarge: snapshot.TooLarge, unreadable: snapshot.Unreadable,
	special: snapshot.Special, vanished: snapshot.Vanished, changing: snapshot.Changing, worktree: snapshot.Worktree,
	noRoom: snapshot.NoRoom, vcsName: snapshot.VCSName, diskFull: snapshot.DiskFull,
}

func (s state) admitted() bool { return s >= entered }

// stat is what tells, without reading, that a file or a listing has changed.
type stat struct {
	size, mtime, ctime int64
	inode              uint64
	mode               uint16
}

func statOf(st *unix.Stat_t) stat {
	return stat{st.Size, st.Mtim.Nano(), st.Ctim.Nano(), st.Ino, uint16(st.Mode)} //nolint:unconvert // Mode's type differs by system
}

func (s *stat) kind() uint16        { return s.mode & unix.S_IFMT }
func (s *stat) perm() snapshot.Perm { return snapshot.Perm(s.mode &^ unix.S_IFMT) }

// blank reports whether a file looks as a sandbox's placeholder does, from outside or from inside.
func (s *stat) blank() bool {
	return s.size == 0 && s.mode == unix.S_IFREG|snapshot.PlaceholderPerm || s.kind() == unix.S_IFCHR
}

func (s *stat) gitMode() object.Mode {
	switch {
	case s.kind() == unix.S_IFLNK:
		return object.Symlink
	case s.mode&unix.S_IXUSR != 0:
		return object.Executable
	}
	return object.File
}

// digest is a running FNV-1a sum. Zero matches no sum.
type digest uint64

const (
	emptyDigest digest = 14695981039346656037
	digestPrime digest = 1099511628211
)

func (d digest) number(n uint64) digest {
	for shift := 0; shift < 64; shift += 8 {
		d = (d ^ digest(byte(n>>shift))) * digestPrime
	}
	return d
}

func (d digest) text(s string) digest {
	d = d.number(uint64(len(s)))
	for i := range len(s) {
		d = (d ^ digest(s[i])) * digestPrime
	}
	return d
}
