package watch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"timemachine/internal/engine/scan"
	"timemachine/internal/engine/watchman"
)

const (
	// cookiesName is the folder for Watchman's cookies, in the store's cache folder.
	cookiesName = "watchman"
	// restartSpan holds at most two starts, so a Watchman that keeps failing costs little.
	restartSpan = time.Minute
	// chosenWait is how long a snapshot waits for the start of a Watchman that the user chose by name.
	chosenWait = 5 * time.Second
	// maxReports is where a scan becomes quicker than following each report.
	maxReports = 10_000
)

// NoWatchman ends State.Reason where Watchman would be used if it were there.
const NoWatchman = "Watchman is not installed"

const (
	watchmanStarting = "Watchman is still reading the project"
	noInotify        = "this system has no inotify"
	scanChosen       = "the watchWith setting says so"
)

// Troubled reports whether the watcher scans, in whole or in part, for a reason that is not ordinary.
func (s State) Troubled() bool {
	return !slices.Contains([]string{"", watchmanStarting, scanChosen, NoWatchman, noInotify + ", and " + NoWatchman}, s.Reason)
}

// watchmanSource keeps a Watchman running. While there is none, it watches nothing.
type watchmanSource struct {
	notifierStatus
	program, root, cookies string
	chosen                 bool
	mounts                 *mounts

	starting             chan startedWatch // nil unless a start is under way
	stopStarting         context.CancelFunc
	lastStart, nextStart time.Time

	watch *watchman.Watch
	disk  unix.Stat_t // of the root, when the watch began
	ids   map[int]struct{}
}

type startedWatch struct {
	watch *watchman.Watch
	err   error
}

func newWatchmanSource(program, root, cookies string, chosen bool) *watchmanSource {
	return &watchmanSource{notifierStatus: notifierStatus{name: FromWatchman}, program: program, root: root, cookies: cookies, chosen: chosen}
}

// Watch implements scan.Notifier. Watchman follows the whole tree anyway, so the inode will do as the id.
func (s *watchmanSource) Watch(fd int) int {
	var st unix.Stat_t
	if s.watch == nil || unix.Fstat(fd, &st) != nil || st.Dev != s.disk.Dev {
		return 0
	}
	s.ids[int(st.Ino)] = struct{}{}
	s.folders = len(s.ids)
	return int(st.Ino)
}

// Unwatch implements scan.Notifier.
func (s *watchmanSource) Unwatch(id int) {
	delete(s.ids, id)
	s.folders = len(s.ids)
}

// drain has nothing to do, since Watchman keeps its reports.
func (*watchmanSource) drain(*scan.Follower) {}

func (s *watchmanSource) catchUp(ctx context.Context, to *scan.Follower) {
	if err := s.checkMounts(); err != nil {
		s.giveUp(err)
	} else if s.watch == nil {
		s.start(ctx)
	} else if changes, err := s.watch.Changes(ctx); err != nil {
		s.giveUp(err)
	} else if changes.Lost || len(changes.Paths) > maxReports {
		s.overflows++
	} else {
		for _, path := range changes.Paths {
			to.NoticeAnySpelling(path)
		}
		return
	}
	to.NoticeEverything()
}

// checkMounts keeps Watchman from a project with a mount in it. It would crawl a
// network disk, and report a folder that is bound twice under one name only.
func (s *watchmanSource) checkMounts() (err error) {
	if s.mounts == nil {
		if s.mounts, err = openMounts(s.root); err != nil {
			return fmt.Errorf("mounts cannot be followed: %w", err)
		}
	}
	changed := s.mounts.changed()
	if len(s.mounts.inside) > 0 {
		return fmt.Errorf("%q is a mount point", s.mounts.inside[0])
	}
	if changed {
		return errors.New("a mount has changed")
	}
	return nil
}

// start runs Watchman in the background, and takes it up once it is ready.
func (s *watchmanSource) start(ctx context.Context) {
	if now := time.Now(); s.starting == nil && now.After(s.nextStart) {
		s.lastStart, s.nextStart = now, s.lastStart.Add(restartSpan)
		background, cancel := context.WithCancel(context.Background())
		result := make(chan startedWatch, 1)
		s.starting, s.stopStarting, s.trouble = result, cancel, watchmanStarting
		go func() {
			watch, err := watchman.Start(background, s.program, s.root, s.cookies)
			result <- startedWatch{watch, err}
		}()
		if s.chosen {
			select {
			case started := <-result:
				result <- started
			case <-time.After(chosenWait):
			case <-ctx.Done():
			}
		}
	}
	select {
	case started := <-s.starting:
		s.stopStarting()
		s.starting, s.watch, s.ids, s.trouble = nil, started.watch, map[int]struct{}{}, ""
		if err := errors.Join(started.err, unix.Stat(s.root, &s.disk)); err != nil {
			s.giveUp(err)
		}
	default:
	}
}

func (s *watchmanSource) giveUp(cause error) {
	s.stop()
	s.trouble = "Watchman is not in use: " + cause.Error()
}

func (s *watchmanSource) stop() {
	if s.starting != nil {
		s.stopStarting()
		s.watch = (<-s.starting).watch
	}
	if s.watch != nil {
		s.watch.Close()
	}
	s.starting, s.watch, s.ids, s.folders = nil, nil, nil, 0
}

func (s *watchmanSource) close() {
	s.stop()
	if s.mounts != nil {
		s.mounts.close()
	}
}
