package scan

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"timemachine/internal/base/fail"
	"timemachine/internal/engine/repos"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/gitrepo"
	"timemachine/internal/git/ignore"
	"timemachine/internal/git/object"
)

// A file can change again within one tick of its file system's clock and keep
// its timestamps. These outlast a tick.
const (
	fineTick   = 20 * time.Millisecond
	coarseTick = 3 * time.Second
)

// scan is one pass over a project.
type scan struct {
	Options
	db     *object.DB
	rootFD int
	start  int64
	repo   *gitrepo.Repo // nil outside any
	base   ignore.Base
	rehash map[string]map[string]bool // names by folder

	known       *repos.Known
	lost        map[string][]repos.Repo // git's, by the folder that each governed
	lostDigest  digest
	lostTracked func() (*gitrepo.Tracked, error)

	learned            atomic.Bool // the cache is worth saving, even if the snapshot is the same
	files, unreadBytes atomic.Int64
	captured, read     atomic.Int64

	mu     sync.Mutex
	local  map[uint64]bool // by device
	unread []unreadFile
	found  []repos.Repo
}

func begin(ctx context.Context, o Options, db *object.DB, configCache string) (s *scan, err error) {
	s = &scan{Options: o, db: db, start: time.Now().UnixNano(), local: map[uint64]bool{}, rehash: map[string]map[string]bool{}}
	for _, path := range o.Rehash {
		for ; path != ""; path = snapshot.Parent(path) {
			dir := snapshot.Parent(path)
			if s.rehash[dir] == nil {
				s.rehash[dir] = map[string]bool{}
			}
			s.rehash[dir][snapshot.Base(path)] = true
		}
	}
	if s.rootFD, err = openAt(unix.AT_FDCWD, o.Root, unix.O_DIRECTORY); err != nil {
		return nil, s.rootError(err)
	}
	s.repo, _ = gitrepo.Find(o.Root, o.Home)
	config, err := gitrepo.ReadConfig(ctx, s.repo, o.Home, configCache)
	if err == nil {
		s.base, err = ignore.LoadBase(o.Root, s.repo, config, o.Ignored)
	}
	if err != nil {
		s.end()
		return nil, fmt.Errorf("read the ignore rules: %w", err)
	}
	s.recall()
	return s, nil
}

func (s *scan) end() { _ = unix.Close(s.rootFD) }

func (s *scan) rootError(err error) error {
	return fail.New("cannot scan the project %q: %w", s.Root, err).Hint("check that the folder and its ignore files can be read")
}

// isLocal reports whether an open folder is on a file system that is known to
// stamp every change, a folder's included, with this machine's clock.
func (s *scan) isLocal(fd int, st *unix.Stat_t) bool {
	device := uint64(st.Dev) //nolint:unconvert // Dev's type differs by system
	s.mu.Lock()
	defer s.mu.Unlock()
	local, known := s.local[device]
	if !known {
		var fs unix.Statfs_t
		local = unix.Fstatfs(fd, &fs) == nil && keepsTimes(&fs)
		s.local[device] = local
	}
	return local
}

// settled reports whether st is too old to be the stat of a later change too.
func (s *scan) settled(st stat, local bool) bool {
	tick := fineTick
	if !local || st.ctime%int64(time.Second) == 0 {
		tick = coarseTick
	}
	return st.ctime < s.start-int64(tick)
}

// skipFor says how a path that failed is listed. Running out of descriptors or
// memory says nothing about the path, and stays an error.
func skipFor(err error) (state, error) {
	errno, _ := errors.AsType[unix.Errno](err)
	switch errno {
	case unix.EMFILE, unix.ENFILE, unix.ENOMEM:
		return fresh, fmt.Errorf("scan the project: %w", err)
	case unix.ENOENT:
		return vanished, nil
	case unix.ENOTDIR, unix.ELOOP:
		return changing, nil
	default:
		return unreadable, nil
	}
}

func openAt(dir int, path string, flags int) (int, error) {
	for {
		fd, err := unix.Openat(dir, path, flags|unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK|unix.O_NOCTTY, 0)
		if !errors.Is(err, unix.EINTR) {
			return fd, err
		}
	}
}

func statAt(dir int, name string, st *unix.Stat_t) error {
	for {
		if err := unix.Fstatat(dir, name, st, unix.AT_SYMLINK_NOFOLLOW); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

func statOpen(fd int, st *unix.Stat_t) error {
	for {
		if err := unix.Fstat(fd, st); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}
