// Package isolate runs a command against a past snapshot, with the project's
// ignored dependencies at hand, and leaves the real project as it is.
package isolate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/base/shell"
	"timemachine/internal/base/words"
	"timemachine/internal/engine/capture"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/gitcopy"
	"timemachine/internal/session/ledger"
	"timemachine/internal/session/timeline"
)

// The values of Setup.Mode.
const (
	Overlay = "overlay"
	Copy    = "copy"
)

// Options is what a person may choose.
type Options struct {
	// Copy asks for a copy even where an overlay works; Network leaves the network on.
	Copy, Network bool
	// Link names ignored paths, absolute or from the project's root, that a copy
	// shares with the project instead of copying them.
	Link []string
	// Timeout bounds each run's command; zero does not.
	Timeout time.Duration
	// Shell is the one that first ran the line; "" is our own.
	Shell string
	// Head is the commit at which a copy's repository stands; "" is today's.
	Head string
	// Attached gives the command our streams, terminal and signals. Result.Output is then empty.
	Attached bool
}

// Setup runs commands in one mode, one at a time. It must be closed.
type Setup struct {
	Mode string
	// Notes are sentences for a preview: what is isolated, and what is not.
	Notes []string
	// Guarded says that the system keeps the command from writing to the project.
	Guarded bool

	shell     string
	unguarded error // why Guarded is false
	repo      *gitcopy.Source
	store     *store.Store
	options   Options
	links     []string       // Options.Link as a snapshot names paths
	scratch   *store.Scratch // made by the first run
	mirror    *mirror
	// rewritten has the files that some run saw otherwise than the project has them.
	rewritten map[string]bool
}

// Result is how a command ended.
type Result struct {
	Exit int
	// Output is both streams, with paths as the project has them.
	Output   string
	TimedOut bool
	Took     time.Duration
	// Disturbed says that the project's files changed during the run, so the
	// command may have seen some that are not the snapshot's.
	Disturbed bool
}

// Plan picks the mode for a shell line, and refuses one that it cannot keep
// from the project. It runs nothing of the project's.
func Plan(st *store.Store, o Options, command string) (*Setup, error) {
	switch {
	case !entered:
		return nil, errors.New("this program cannot isolate a command: it does not call isolate.Enter")
	case st.Off != "":
		return nil, fail.Refused("nothing can be isolated while snapshots are off: %s", st.Off)
	case o.Timeout < 0:
		return nil, fail.Usage("the timeout %s is negative", o.Timeout).Hint("give one such as 90s or 10m")
	}
	if _, err := os.Stat(st.Root); err != nil {
		return nil, fail.New("the project is gone: %w", err).Hint("bring it back with %s", fail.TM("export"))
	}
	s := &Setup{store: st, options: o, rewritten: map[string]bool{}}
	if err := s.readLinks(); err != nil {
		return nil, err
	}
	st.SweepScratch()
	program, note := shell.Choose(o.Shell)
	s.shell, s.Notes = program, []string{cmp.Or(note, "The shell is "+words.Escape(filepath.Base(program))+", without your aliases and functions.")}
	var obstacle error
	if !o.Copy {
		if obstacle = s.probe(); obstacle == nil {
			s.Mode, s.Guarded, s.Notes = Overlay, true, append(s.overlayNotes(), s.Notes...)
			return s, nil
		}
	}
	s.Mode, s.unguarded = Copy, guardObstacle()
	s.Guarded = s.unguarded == nil
	s.Notes = append(s.copyNotes(obstacle, s.readRepository(context.Background())), s.Notes...)
	if err := s.checkLine(moveLine(command, st.Settings.Home, st.Root, "/copy")); err != nil {
		return nil, err
	}
	if err := s.checkShared(command); err != nil {
		return nil, err
	}
	return s, nil
}

const asNow = "Ignored files, such as dependencies and build output, are as they are now, not as they were."

const reachable = "Not isolated: the home folder, other files outside the project, and the environment."

func (s *Setup) overlayNotes() []string {
	network := "The network is off, loopback aside; --network turns it on."
	if s.options.Network {
		network = "The network is on."
	}
	notes := []string{"It runs in an overlay at the project's own path, where writes vanish.", asNow, "Git's HEAD is today's.", network, reachable}
	if len(s.links) > 0 {
		notes = append(notes, "--link has no effect, since an overlay copies nothing.")
	}
	return notes
}

func (s *Setup) copyNotes(obstacle error, repository string) []string {
	notes := []string{"It runs in a temporary copy of the project and its ignored files.", asNow}
	if obstacle != nil {
		notes = append(notes, fmt.Sprintf("An overlay is not available: %v.", obstacle))
	}
	if repository != "" {
		notes = append(notes, repository)
	}
	notes = append(notes, s.Guard(), "The network is not isolated.", reachable)
	for _, link := range s.links {
		notes = append(notes, fmt.Sprintf("%q is linked, so writes to it reach the project.", link))
	}
	return notes
}

// Run runs a shell line on snap's files, in the project's folder cwd, which is
// absolute or from the root. No run sees what an earlier one wrote there. The
// caller must not hold the store's lock. A failing command is no error; after
// Ctrl-C the error wraps context.Canceled.
func (s *Setup) Run(ctx context.Context, snap *snapshot.Snapshot, cwd, line string) (Result, error) {
	return s.RunAt(ctx, snap, s.options.Head, cwd, line)
}

// RunAt is Run with a copy's repository at the commit head.
func (s *Setup) RunAt(ctx context.Context, snap *snapshot.Snapshot, head, cwd, line string) (Result, error) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	result, err := s.run(ctx, snap, head, cwd, line)
	if ctx.Err() != nil && (err != nil || !s.options.Attached) {
		return result, stopped{ctx.Err()}
	}
	return result, err
}

// stopped keeps a context's error without its words, which mean nothing to a person.
type stopped struct{ cause error }

func (stopped) Error() string   { return "the isolated run was stopped" }
func (s stopped) Unwrap() error { return s.cause }

func (s *Setup) run(ctx context.Context, snap *snapshot.Snapshot, head, cwd, line string) (Result, error) {
	if !filepath.IsAbs(cwd) {
		cwd = filepath.Join(s.store.Root, cwd)
	}
	if err := s.checkMoved(line); err != nil {
		return Result{}, err
	}
	now, err := s.present(ctx)
	if err != nil {
		return Result{}, err
	}
	diff, err := newDifference(s.store, now, snap, s.rewritten)
	if err != nil {
		return Result{}, err
	}
	if s.scratch == nil {
		if s.scratch, err = s.store.NewScratch(); err != nil {
			return Result{}, err
		}
	}
	dir, err := os.MkdirTemp(s.scratch.Dir, "run-")
	if err != nil {
		return Result{}, err
	}
	defer func() { _ = disk.RemoveAll(dir) }() // Close tries again, and reports
	j := job{Shell: s.shell, Dir: store.Resolve(cwd), Line: line, Env: environment(s.store, dir), Attached: s.options.Attached}
	var result Result
	if s.Mode == Overlay {
		result, err = s.runOverlay(ctx, diff, j, dir)
	} else {
		result, err = s.runCopy(ctx, diff, j, head)
	}
	if err != nil {
		return result, err
	}
	if j.Attached {
		ctx = context.WithoutCancel(ctx) // the signal was the command's
	}
	after, err := s.present(ctx)
	result.Disturbed = err != nil || after.ID != now.ID
	return result, nil
}

// present snapshots the project as it is.
func (s *Setup) present(ctx context.Context) (*snapshot.Snapshot, error) {
	lock, err := capture.Lock(ctx, s.store)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	taken, err := capture.Take(ctx, s.store, capture.Options{})
	if err != nil {
		return nil, err
	}
	return snapshot.Load(s.store.DB, taken.Snapshot)
}

// RecordChanges records as an external step whatever changed in the project
// since the session last looked, as when a command found its way out of a copy.
func (s *Setup) RecordChanges(ctx context.Context, session *timeline.Session) error {
	l, err := ledger.Open(ctx, s.store, session)
	if err != nil {
		return err
	}
	defer l.Close()
	taken, err := l.Capture(ctx, capture.Options{Thorough: true})
	if err != nil {
		return err
	}
	return l.CatchUp(taken)
}

// Close removes all that the runs left.
func (s *Setup) Close() error {
	if s.scratch == nil {
		return nil
	}
	held := s.scratch
	s.scratch, s.mirror = nil, nil
	return held.Remove()
}
