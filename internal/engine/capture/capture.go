// Package capture takes a snapshot of a project into its store, the quickest
// way that is sure to be right.
package capture

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/engine/ignoredfiles"
	"timemachine/internal/engine/scan"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/engine/watch"
	"timemachine/internal/git/object"
)

// IndexName is the scan's file in the store's cache folder.
const IndexName = "index"

// Options says how far a snapshot may trust what earlier ones saw.
type Options struct {
	// Thorough lists every folder afresh. Safety snapshots and the end of a turn do.
	Thorough bool
	// Rehash names files to read again whatever the cache says.
	Rehash []string
	// Whole reads the snapshot back, and stores again whatever it took over from
	// earlier ones that has since been lost. An ordinary call cannot afford that.
	Whole bool
	// Summon starts a watcher for later snapshots if there is none. Only the recorder does.
	Summon bool
	// Safety takes in large files even when the store is past its limit. On a full
	// disk it does not fail, but skips the new bytes of all files except those in Rehash.
	Safety bool
	// ListIgnored asks for Result.Ignored.
	ListIgnored bool
}

// Result is a snapshot that is stored, though no ref keeps it yet.
type Result struct {
	Snapshot object.ID
	Head     string
	Took     time.Duration
	// Ignored is where to look for ignored files.
	Ignored []ignoredfiles.Root
}

// Take snapshots the project. The caller holds the store's lock, and keeps
// holding it until a ref names the snapshot, so nothing can prune its objects.
func Take(ctx context.Context, st *store.Store, o Options) (Result, error) {
	taken, err := take(ctx, st, o)
	// A folder that comes back can reveal more losses below it.
	for o.Whole && err == nil {
		damaged := snapshot.Damaged(st.DB, taken.Snapshot)
		if len(damaged) == 0 {
			break
		}
		if slices.Equal(damaged, o.Rehash) {
			return Result{}, fail.New("the stored copy of %q is damaged", damaged[0]).Hint("run: %s", store.Repair())
		}
		o.Rehash = damaged
		taken, err = take(ctx, st, o)
	}
	return taken, err
}

func take(ctx context.Context, st *store.Store, o Options) (Result, error) {
	if st.Off != "" {
		return Result{}, fail.New("snapshots are off: %s", st.Off)
	}
	if err := st.CheckRepository(); err != nil {
		return Result{}, err
	}
	start := time.Now()
	var maxNewSize int64
	if _, tight := store.Tight(st); tight && !o.Safety {
		maxNewSize = store.TightFileSize
	}
	options := scan.Options{
		Root: st.Root, Home: st.Settings.Home, Ignored: st.Settings.Ignored, MaxFileSize: st.Settings.MaxFileSize,
		Thorough: o.Thorough, Rehash: o.Rehash, Progress: st.Progress, MaxNewSize: maxNewSize, ListIgnored: o.ListIgnored,
		ReposFile: st.ReposFile(),
	}
	taken, err := watchOrScan(ctx, st, o.Summon, options)
	if o.Safety && errors.Is(err, disk.ErrNearlyFull) {
		options.Sparing = true
		taken, err = scan.Load(st.DB, st.CacheFile(IndexName)).Take(ctx, options)
	}
	if limit := (*scan.LimitError)(nil); errors.As(err, &limit) {
		rememberRefusal(st, err)
	}
	if err != nil {
		return Result{}, err
	}
	forgetRefusal(st)
	if taken.Read > 0 {
		store.Charge(st, taken.Bytes)
	}
	return Result{Snapshot: taken.Snapshot, Head: taken.Head, Took: time.Since(start), Ignored: taken.Ignored}, nil
}

// watchOrScan asks the watcher, and scans if that gives no snapshot for any reason.
// A first snapshot is always taken here, so that the memory it needs is returned.
func watchOrScan(ctx context.Context, st *store.Store, summon bool, o scan.Options) (scan.Result, error) {
	if watch.Barred(st) == "" && !Cold(st) && !st.DB.InMemory() {
		if taken, err := watch.Take(ctx, st, o); err == nil {
			st.DB.Refresh() // the watcher may have written a pack
			return taken, nil
		} else if ctx.Err() != nil {
			return scan.Result{}, context.Cause(ctx)
		}
	}
	index := scan.Load(st.DB, st.CacheFile(IndexName))
	taken, err := index.Take(ctx, o)
	if err != nil || st.DB.InMemory() {
		return taken, err
	}
	_ = index.Save() // the snapshot is whole without it; the next one just reads more
	if summon {
		watch.Summon(st)
	}
	return taken, nil
}

// Now snapshots the project for a command that only looks at it.
func Now(ctx context.Context, st *store.Store) (Result, error) {
	lock, err := LockToLook(ctx, st)
	if err != nil {
		return Result{}, err
	}
	defer lock.Close()
	return Take(ctx, st, Options{Thorough: true})
}

// Lock takes the store's lock, waiting no longer than timeoutSeconds.
func Lock(ctx context.Context, st *store.Store) (*os.File, error) { return lockBy(ctx, st, st.Lock) }

// LockToLook is Lock for a command that keeps no snapshot. Where the store is
// read-only, as in an agent's sandbox, its snapshots are taken in memory.
func LockToLook(ctx context.Context, st *store.Store) (*os.File, error) {
	lock, err := Lock(ctx, st)
	if !disk.ReadOnly(err) {
		return lock, err
	}
	st.DB.KeepInMemory()
	return lockBy(ctx, st, st.LockReadOnly)
}

func lockBy(ctx context.Context, st *store.Store, take func(context.Context) (*os.File, error)) (*os.File, error) {
	ctx, cancel := context.WithTimeout(ctx, st.Settings.Timeout)
	defer cancel()
	lock, err := take(ctx)
	if errors.Is(err, disk.ErrBusy) {
		return nil, fail.New("another snapshot or restore of this project is still running: %w", err).Hint("try again when it has finished, or raise timeoutSeconds")
	}
	return lock, err
}

// Cold reports whether the next snapshot has to read every file.
func Cold(st *store.Store) bool {
	return scan.CachedSnapshot(st.Path("cache", IndexName)).IsZero()
}

// Large reports whether looking at every file takes longer than starting a process, as it does from about 2,500 files on.
func Large(st *store.Store) bool {
	info, err := os.Stat(st.Path("cache", IndexName))
	return err == nil && info.Size() > 128<<10
}

// DropCaches makes the next snapshot read every file. It stops the watcher, which
// would write its own cache again, and deletes every cache whose name has none of
// the spared prefixes. The caller holds the store's lock.
func DropCaches(ctx context.Context, st *store.Store, spared ...string) error {
	if _, err := watch.Stop(ctx, st); err != nil {
		return err
	}
	entries, err := os.ReadDir(st.Path("cache"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, e := range entries {
		// A lock may be held, and one that is deleted excludes nobody.
		if !strings.HasSuffix(e.Name(), ".lock") && !slices.ContainsFunc(spared, func(p string) bool { return strings.HasPrefix(e.Name(), p) }) {
			err = errors.Join(err, os.RemoveAll(st.Path("cache", e.Name())))
		}
	}
	return err
}
