package scan

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"timemachine/internal/base/parallel"
	"timemachine/internal/base/vcs"
	"timemachine/internal/engine/snapshot"
)

// chunk is how many of a folder's entries are handled at a time, so that a huge
// one neither holds up a cancellation nor keeps to one core.
const chunk = 2048

// folderVisit is a folder to visit, and what it inherits.
type folderVisit struct {
	*folder
	path  string
	scope scope
}

// openFolder is a place during its visit.
type openFolder struct {
	folderVisit
	fd     int
	local  bool
	rehash map[string]bool
}

func (s *scan) walk(ctx context.Context, top *folder) error {
	visit := s.visit
	if s.follower != nil {
		visit = s.follow
	}
	// The way to one change is a single path, for which other threads need not be woken.
	todo := []folderVisit{{folder: top, scope: s.rootScope(ctx)}}
	for len(todo) == 1 && ctx.Err() == nil {
		var err error
		if todo, err = visit(ctx, todo[0]); err != nil {
			return err
		}
	}
	if len(todo) == 0 {
		return context.Cause(ctx)
	}
	return parallel.Drain(ctx, todo, visit)
}

// visit brings one folder up to date, queues its changed files for reading,
// and returns the folders to enter from it.
func (s *scan) visit(ctx context.Context, p folderVisit) ([]folderVisit, error) {
	fd, err := openAt(s.rootFD, cmp.Or(p.path, "."), unix.O_DIRECTORY|unix.O_NOFOLLOW|toLookUp)
	if err != nil {
		return nil, s.skipFolder(p, err)
	}
	defer unix.Close(fd)
	f := openFolder{folderVisit: p, fd: fd, rehash: s.rehash[p.path]}
	if err := s.refreshListing(ctx, &f); err != nil {
		return nil, s.skipFolder(p, err)
	}
	// Without its rules, a folder's ignored files would be copied.
	if err := s.addRules(ctx, &f.folderVisit); err != nil {
		return nil, s.skipFolder(p, err)
	}
	if f.skip != fresh || f.rehash != nil {
		f.skip = fresh
		f.markStale()
	}
	below := s.judge(f.folderVisit)
	f.noteSides(ctx)
	if s.files.Add(f.files) > s.MaxFiles {
		return nil, &LimitError{Limit: s.MaxFiles}
	}
	f.unreadBytes = 0
	if len(f.entries) <= chunk || f.watched != nil && !f.watched.all {
		return below, s.inspect(f, f.entries)
	}
	return below, s.inspectInChunks(ctx, f)
}

func (s *scan) skipFolder(p folderVisit, cause error) error {
	why, err := skipFor(cause)
	switch {
	case p.parent == nil:
		return s.rootError(cause)
	case err != nil:
		return err
	case errors.Is(cause, errWorktree):
		why = worktree
	}
	p.leaveOut(why)
	return nil
}

func (s *scan) refreshListing(ctx context.Context, f *openFolder) error {
	// The stat comes first, so that a change during the listing shows next time.
	var raw unix.Stat_t
	if err := statOpen(f.fd, &raw); err != nil {
		return err
	}
	f.local = s.isLocal(f.fd, &raw)
	if s.watch(f) {
		if err := statOpen(f.fd, &raw); err != nil {
			return err
		}
	}
	st, exact := statOf(&raw), f.doubtReported()
	if f.settled && f.local && st == f.stat && !s.Thorough && f.rehash == nil {
		return nil
	}
	if exact && f.skip == fresh && st.mode == f.stat.mode && f.amendListing() {
		// The stat may be that of a change which is yet to be reported.
		f.stat, f.settled = st, false
		return nil
	}
	entries, hasGit, err := list(ctx, f.fd, filepath.Join(s.Root, f.path))
	if err != nil {
		f.settled = false
		return err
	}
	if f.adopt(entries) || hasGit != f.hasGit || st.mode != f.stat.mode {
		f.markStale()
	}
	if settled := f.local && s.settled(st, true); st != f.stat || settled != f.settled {
		f.stat, f.settled = st, settled
		s.learned.Store(true)
	}
	f.hasGit = hasGit
	return nil
}

// listed is a name as a folder's listing gives it.
type listed struct {
	name  string
	isDir bool
}

func list(ctx context.Context, folderFD int, path string) (names []listed, hasGit bool, err error) {
	// Opening it again also finds out a folder that can be listed but not entered.
	fd, err := openAt(folderFD, ".", unix.O_DIRECTORY)
	if err != nil {
		return nil, false, err
	}
	dir := os.NewFile(uintptr(fd), path)
	defer dir.Close()
	for ctx.Err() == nil {
		found, err := dir.ReadDir(chunk)
		names = slices.Grow(names, len(found))
		for _, e := range found {
			if name := e.Name(); vcs.Owns(name) {
				hasGit = true
			} else if !strings.HasPrefix(name, TempPrefix) {
				names = append(names, listed{name, e.IsDir()})
			}
		}
		if errors.Is(err, io.EOF) {
			slices.SortFunc(names, func(a, b listed) int { return strings.Compare(a.name, b.name) })
			// A name that is replaced during the listing can come twice.
			return slices.CompactFunc(names, func(a, b listed) bool { return a.name == b.name }), hasGit, nil
		} else if err != nil {
			return nil, false, err
		}
	}
	return nil, false, context.Cause(ctx)
}

// adopt makes names the folder's entries, keeping what is known of those that
// stay, and reports whether they differ from the old ones.
func (f *folder) adopt(names []listed) bool {
	old := f.entries
	if slices.EqualFunc(names, old, func(n listed, e entry) bool { return n == listed{e.name, e.isDir} }) {
		return false
	}
	f.entries = make([]entry, len(names))
	for i, n := range names {
		for len(old) > 0 && old[0].name < n.name {
			old = old[1:]
		}
		if len(old) > 0 && n == (listed{old[0].name, old[0].isDir}) {
			f.entries[i] = old[0]
		} else {
			f.entries[i] = entry{name: n.name, isDir: n.isDir}
		}
	}
	return true
}

func (s *scan) inspectInChunks(ctx context.Context, f openFolder) error {
	chunks := slices.Collect(slices.Chunk(f.entries, chunk))
	return parallel.Each(ctx, chunks, func(_ context.Context, entries []entry) error { return s.inspect(f, entries) })
}

// inspect stats the files that the rules let in, and queues those that may have changed.
func (s *scan) inspect(f openFolder, entries []entry) error {
	var (
		raw         unix.Stat_t
		unread      []unreadFile
		same, bytes int64
	)
	for i := range entries {
		e := &entries[i]
		if e.isDir || !e.state.admitted() {
			continue
		}
		if f.watched.vouchesFor(e) {
			same++
			continue
		}
		e.doubted = false
		err := statAt(f.fd, e.name, &raw)
		if f.watched != nil && err == nil {
			err = s.follower.followLinks(f, e, &raw)
		}
		st := statOf(&raw)
		outcome := s.eligibility(st)
		if err != nil {
			if outcome, err = skipFor(err); err != nil {
				return err
			}
		} else if st.blank() && snapshot.IsGuarded(f.path, e.name) {
			outcome = placeholder
		}
		switch rehash := f.rehash[e.name]; {
		case outcome != captured:
			f.skipFile(e, outcome)
		case e.state == noRoom && s.needsRoom(st): // not hashed again at every step
		case e.settled && e.stat == st && !rehash:
			same++
		default:
			unread = append(unread, unreadFile{f.folder, e, snapshot.Join(f.path, e.name), st, f.local, rehash})
			bytes += st.size
		}
	}
	s.captured.Add(same)
	if len(unread) > 0 {
		s.unreadBytes.Add(bytes)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.unread = append(s.unread, unread...)
		f.unreadBytes += bytes
	}
	return nil
}

// eligibility returns captured for a file that a snapshot can hold, and else why not.
func (s *scan) eligibility(st stat) state {
	switch kind := st.kind(); {
	case kind == unix.S_IFLNK:
		return captured
	case kind == unix.S_IFDIR:
		return changing // it was listed as a file
	case kind != unix.S_IFREG:
		return special
	case s.MaxFileSize > 0 && st.size > s.MaxFileSize:
		return tooLarge
	}
	return captured
}

func (s *scan) needsRoom(st stat) bool { return s.MaxNewSize > 0 && st.size > s.MaxNewSize }

func (f *folder) skipFile(e *entry, why state) {
	if e.state != why {
		e.reset(why)
		f.markStale()
	}
}
