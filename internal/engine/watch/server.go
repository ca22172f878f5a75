package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/program"
	"timemachine/internal/base/wire"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
)

const (
	idleLife = 30 * time.Minute
	// restTime is the quiet after which the cache is saved and spare memory returned.
	restTime = 5 * time.Second
	tick     = 500 * time.Millisecond
	// lockWait outlasts a look at the lock, and a predecessor's last moments.
	lockWait = 100 * time.Millisecond
	// maxDeclined is more requests in a row than one command in a sandbox makes.
	maxDeclined = 3
)

// Config describes a watcher. The zero value of a limit means the usual one.
type Config struct {
	StoreDir string
	// CacheName is the scan's file in the store's cache folder.
	CacheName  string
	Idle       time.Duration
	MaxWatches int
	Record     Recorder
}

type server struct {
	Config
	root, cacheDir string
	program        string
	programInfo    os.FileInfo
	socketInfo     os.FileInfo
	listener, lock *os.File
	end            context.CancelFunc
	state          atomic.Pointer[State] // so that it can be told during a long snapshot
	used           atomic.Pointer[time.Time]
	events         atomic.Int64
	unanswered     sync.Map // the ids of the events that are being recorded
	setting        setting
	db             *object.DB

	mu      sync.Mutex // guards the rest
	tracker tracker
	rested  time.Time // the last use before the last rest
	retired bool

	declined    int // requests since the last snapshot
	whyDeclined string
}

// Serve is the watcher. It returns when ctx ends, when it is stopped or idle,
// when the project or its store is gone, and at once if another one is running.
func Serve(ctx context.Context, c Config) error {
	root, err := store.RootOf(c.StoreDir)
	if err != nil {
		return err
	}
	s := &server{Config: c, root: root, cacheDir: filepath.Join(c.StoreDir, "cache"), rested: time.Now()}
	s.used.Store(new(s.rested))
	s.db = object.Open(filepath.Join(c.StoreDir, "shadow.git"))
	defer s.db.Close()
	s.tracker = tracker{db: s.db, cacheFile: s.file(c.CacheName), maxWatches: c.MaxWatches}
	s.publishState()
	if err := s.open(ctx); errors.Is(err, disk.ErrBusy) {
		return nil
	} else if err != nil {
		return errors.Join(err, disk.Publish(s.file(failureName), []byte(err.Error())))
	}
	ctx, s.end = context.WithCancel(ctx)
	var talks sync.WaitGroup
	talks.Go(func() {
		defer s.end()
		for c, err := wire.Accept(s.listener); err == nil; c, err = wire.Accept(s.listener) {
			talks.Go(func() { s.handle(ctx, c) })
		}
	})
	s.runUntilUnneeded(ctx)
	s.end()
	s.mu.Lock()
	s.retire()
	s.mu.Unlock()
	talks.Wait()
	s.tracker.forget()
	return nil
}

func (s *server) file(name string) string { return filepath.Join(s.cacheDir, name) }

func (s *server) open(ctx context.Context) (err error) {
	_ = os.Mkdir(s.cacheDir, disk.FolderPerm) // the lock reports any trouble
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	if handed, _ := os.Stdin.Stat(); isStill(s.file(lockName), handed) {
		s.lock = os.Stdin
	} else if s.lock, err = disk.Lock(ctx, s.file(lockName)); err != nil {
		return err
	}
	if s.program, err = program.Self(); err == nil {
		s.programInfo, _ = os.Stat(s.program)
	}
	_ = os.Remove(s.file(socketName)) // a killed watcher leaves one
	if s.listener, err = wire.Listen(s.cacheDir); err != nil {
		s.lock.Close()
		return fmt.Errorf("listen on %s: %w", s.file(socketName), err)
	}
	s.socketInfo, _ = os.Stat(s.file(socketName))
	return nil
}

// runUntilUnneeded returns when the watcher has no more reason to run.
func (s *server) runUntilUnneeded(ctx context.Context) {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			if !s.tidy() {
				return
			}
		}
	}
}

func (s *server) tidy() (goOn bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	used := *s.used.Load()
	quiet := time.Since(used)
	if !disk.IsFolder(s.root) || !s.reachable() || quiet > cmp.Or(s.Idle, idleLife) {
		return false
	}
	s.tracker.drain() // so that the kernel's queue seldom overflows
	if !used.Equal(s.rested) && quiet > restTime {
		s.rested = used
		s.tracker.save()
		_ = s.db.Close() // an open pack keeps its room on the disk after a clean-up
		debug.FreeOSMemory()
	}
	return true
}

// reachable is false once the store or its cache has been deleted, even if it was made anew.
func (s *server) reachable() bool { return isStill(s.file(socketName), s.socketInfo) }

func isStill(name string, was os.FileInfo) bool {
	now, err := os.Stat(name)
	return err == nil && was != nil && os.SameFile(now, was)
}

// retire makes way for another watcher. The caller holds mu.
func (s *server) retire() {
	if s.retired {
		return
	}
	s.retired = true
	if s.reachable() {
		s.tracker.save()
		_ = os.Remove(s.file(socketName)) // else the next watcher does
	}
	s.listener.Close()
	s.lock.Close()
}

func (s *server) publishState() {
	state := s.tracker.state()
	if s.declined > 0 {
		state.Method, state.Reason = ByScan, "the watcher did not take the last snapshot: "+s.whyDeclined
	}
	s.state.Store(&state)
}
