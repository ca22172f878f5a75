// Package scan turns the files of a project into a snapshot, reading only what
// has changed since the last one.
//
// A scan has three phases. The walk lists, judges and stats; it finds the files
// to read, and refuses a project that is over a limit. Then those files are
// stored. Last, the trees that lead to a change are built again.
package scan

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"sync"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/ignoredfiles"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
)

// TempPrefix begins the names of a restore's unfinished files, which no snapshot holds.
const TempPrefix = ".tm-restore-"

// Options describes one scan.
type Options struct {
	Root, Home string
	// ReposFile remembers the repositories from scan to scan; "" for nothing to be remembered.
	ReposFile string
	// Ignored holds extra gitignore patterns.
	Ignored []string
	// MaxFileSize is the size past which a file is skipped; 0 for none.
	MaxFileSize int64
	// MaxNewSize is the size past which a file is skipped unless the store has its bytes; 0 for none.
	MaxNewSize int64
	// Sparing stores no file but those in Rehash, and may use the disk's reserve. It
	// skips the others unless the store has their bytes. Such an Index is not to be saved.
	Sparing bool
	// Thorough lists every folder, trusting no folder's timestamps.
	Thorough bool
	// Rehash names files to read again whatever the cache says. Their stored
	// copies are checked, and written again if damaged.
	Rehash []string
	// ListIgnored asks for Result.Ignored.
	ListIgnored bool
	// Progress is told how many files have been read, one call at a time.
	Progress func(done, total int)
	// MaxFiles and MaxFirstRead replace FileLimit and FirstReadLimit unless zero.
	MaxFiles, MaxFirstRead int64

	follower *Follower
}

// Result is a snapshot that is stored, though no ref keeps it yet.
type Result struct {
	Snapshot object.ID
	// Head is the commit that the project has checked out, if any.
	Head string
	// Files counts the covered files, and Read those whose bytes were read.
	Files, Read int
	// Bytes is the size of the files that had to be read, which bounds what was stored of them.
	Bytes int64
	// Ignored is where to look for ignored files.
	Ignored []ignoredfiles.Root
}

// Index is what the last scan of a project saw. It is not safe for concurrent use.
type Index struct {
	db      *object.DB
	file    string
	unsaved bool
	boot    string // the boot in which the store was last known to be sound
	lastSnapshot
}

// lastSnapshot is only good while the store holds its snapshot, which keeps every
// other object that it names.
type lastSnapshot struct {
	root      string
	top       *folder
	snapshot  object.ID
	manifest  object.ID
	described digest // of all that went into the manifest
}

// Take stores a snapshot of the project, but sets no ref. After an error the
// index is empty.
func (x *Index) Take(ctx context.Context, o Options) (Result, error) {
	result, err := x.take(ctx, o)
	if err != nil {
		x.lastSnapshot, x.unsaved = lastSnapshot{}, false
	}
	return result, err
}

func (x *Index) take(ctx context.Context, o Options) (result Result, err error) {
	if o.Root, err = filepath.Abs(o.Root); err != nil {
		return Result{}, err
	}
	o.MaxFiles, o.MaxFirstRead = cmp.Or(o.MaxFiles, FileLimit), cmp.Or(o.MaxFirstRead, FirstReadLimit)
	x.db.RemoveLeftovers()
	x.db.Refresh()
	if !x.survivedReboot() || x.root != o.Root || !x.db.Has(x.snapshot) {
		x.lastSnapshot = lastSnapshot{root: o.Root, top: newFolder(nil)}
	}
	s, err := begin(ctx, o, x.db, x.file+".gitconfig")
	if err != nil {
		return Result{}, err
	}
	defer s.end()
	if err := s.walk(ctx, x.top); err != nil {
		return Result{}, addBiggestFolders(err, x.top)
	}
	if err := s.known.Update(o.Root, s.found); err != nil {
		return Result{}, err
	}
	if x.snapshot.IsZero() && s.unreadBytes.Load() > o.MaxFirstRead {
		return Result{}, addBiggestFolders(&LimitError{Bytes: true, Limit: o.MaxFirstRead}, x.top)
	}
	if bytes := s.unreadBytes.Load(); bytes > 0 && !o.Sparing {
		if err := disk.CheckReserve(x.db.Dir(), bytes); err != nil {
			return Result{}, err
		}
	}
	last := x.snapshot
	if err := x.store(ctx, s); err != nil {
		return Result{}, err
	}
	if err := s.saveRepos(x.top, x.snapshot != last); err != nil {
		return Result{}, err
	}
	x.unsaved = x.unsaved || s.learned.Load()
	result = Result{Snapshot: x.snapshot, Files: int(s.captured.Load()), Read: int(s.read.Load()), Bytes: s.unreadBytes.Load()}
	if o.ListIgnored {
		result.Ignored = ignoredRoots(x.top)
	}
	if s.repo != nil {
		result.Head = s.repo.Head()
	}
	return result, nil
}

func (x *Index) store(ctx context.Context, s *scan) error {
	batch := x.db.NewBatch()
	defer batch.Abort()
	if err := s.readFiles(ctx, batch); err != nil {
		return err
	}
	if !x.top.stale.Load() {
		return batch.Commit()
	}
	x.unsaved = true
	if err := buildTrees(ctx, batch, x.top); err != nil {
		return err
	}
	if described := x.top.described.number(s.base.Digest()); described != x.described || len(s.Rehash) > 0 {
		encoded, err := manifestOf(x.top, s.base).Encode()
		if err != nil {
			return fmt.Errorf("encode the manifest: %w", err)
		}
		if x.manifest, err = snapshot.PutManifest(batch, encoded); err != nil {
			return err
		}
		x.described = described
	}
	var err error
	if x.snapshot, err = snapshot.Put(batch, x.top.tree, x.manifest); err != nil {
		return err
	}
	return batch.Commit()
}

var thisBoot = sync.OnceValue(bootID)

// survivedReboot reports whether the remembered objects can still be counted
// on. Loose objects are not synced, so a power loss can empty or lose them.
func (x *Index) survivedReboot() bool {
	boot := thisBoot()
	if boot == x.boot {
		return true
	}
	x.boot, x.unsaved = boot, true
	if dropped, err := x.db.DropDamaged(); dropped > 0 || err != nil || x.top == nil {
		return false
	}
	_, err := snapshot.Load(x.db, x.snapshot)
	return err == nil && x.top.storedIn(x.db)
}
