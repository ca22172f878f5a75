package watch

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"timemachine/internal/engine/scan"
)

// Closing is included because it is the only sign of a write through mmap.
const eventMask = unix.IN_MODIFY | unix.IN_ATTRIB | unix.IN_CLOSE_WRITE | unix.IN_CREATE | unix.IN_DELETE |
	unix.IN_MOVE | unix.IN_DELETE_SELF | unix.IN_MOVE_SELF | unix.IN_ONLYDIR

// notifier is one inotify instance. Once it has given up, it watches nothing.
type notifier struct {
	notifierStatus
	fd     int
	limit  int
	ids    map[int]struct{}
	files  map[int]struct{} // the watches on files with several names
	mounts *mounts
	buffer []byte
}

// openInotify returns no source, and the reason, where inotify is not to be had.
func openInotify(root string, limit int) (source, string) {
	n := newNotifier(root, limit)
	if n.trouble != "" {
		return nil, n.trouble
	}
	n.name = FromInotify
	return n, ""
}

func newNotifier(root string, limit int) *notifier {
	n := &notifier{fd: -1, limit: cmp.Or(limit, fairShare()), ids: map[int]struct{}{}, files: map[int]struct{}{}, buffer: make([]byte, 64<<10)}
	var err error
	if n.mounts, err = openMounts(root); err != nil {
		n.giveUp("mounts cannot be followed: " + err.Error())
	} else if n.fd, err = unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK); err != nil {
		n.giveUp(fmt.Sprintf("inotify is unavailable (%v); raise fs.inotify.max_user_instances", err))
	}
	return n
}

// fairShare leaves half of the user's watches to editors and development
// servers, many of which fail outright when there are none left.
func fairShare() int {
	const leastDefault = 8192
	text, _ := os.ReadFile("/proc/sys/fs/inotify/max_user_watches")
	limit, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	return cmp.Or(limit, leastDefault) / 2
}

// Watch implements scan.Notifier.
func (n *notifier) Watch(fd int) int {
	if n.fd < 0 {
		return 0
	}
	id, err := unix.InotifyAddWatch(n.fd, descriptorPath(fd), eventMask)
	if err == nil {
		n.ids[id] = struct{}{}
		n.folders = len(n.ids)
	}
	if errors.Is(err, unix.ENOSPC) || n.folders > n.limit {
		n.giveUp("the project has too many folders to watch; raise fs.inotify.max_user_watches, then stop the watcher, so that a new one starts")
	}
	if err != nil || n.fd < 0 {
		return 0
	}
	return id
}

// Unwatch implements scan.Notifier.
func (n *notifier) Unwatch(id int) {
	if n.fd >= 0 {
		_, _ = unix.InotifyRmWatch(n.fd, uint32(id)) // it fails only if the watch has ended by itself
		n.forget(id)
	}
}

func (n *notifier) forget(id int) {
	delete(n.ids, id)
	delete(n.files, id)
	n.folders = len(n.ids)
}

func (n *notifier) catchUp(_ context.Context, to *scan.Follower) { n.drain(to) }

// drain passes on every report made so far. The kernel queues one before the
// call that caused it returns, so there is nothing to wait for.
func (n *notifier) drain(to *scan.Follower) {
	if err := n.read(to); err != nil {
		n.giveUp("inotify failed: " + err.Error())
	}
	if n.fd < 0 || n.mounts.changed() {
		to.NoticeEverything()
		return
	}
	for _, path := range n.mounts.inside {
		to.NoticePath(path) // a file bound here is written under its name elsewhere
	}
}

// read stops at what is queued now, so that a busy writer cannot keep it going.
func (n *notifier) read(to *scan.Follower) error {
	if n.fd < 0 {
		return nil
	}
	left, err := unix.IoctlGetInt(n.fd, unix.TIOCINQ)
	for err == nil && left > 0 {
		var size int
		if size, err = unix.Read(n.fd, n.buffer); err == nil {
			left -= size
			n.dispatch(n.buffer[:size], to)
		}
	}
	return err
}

func (n *notifier) dispatch(events []byte, to *scan.Follower) {
	for len(events) >= unix.SizeofInotifyEvent {
		id, mask := int(int32(binary.NativeEndian.Uint32(events))), binary.NativeEndian.Uint32(events[4:])
		end := unix.SizeofInotifyEvent + int(binary.NativeEndian.Uint32(events[12:]))
		switch {
		case mask&unix.IN_Q_OVERFLOW != 0:
			n.overflows++
			to.NoticeEverything()
		case mask&unix.IN_IGNORED != 0:
			n.forget(id)
			to.NoticeEnd(id)
		default:
			to.Notice(id, string(bytes.TrimRight(events[unix.SizeofInotifyEvent:end], "\x00")))
		}
		events = events[end:]
	}
}

// giveUp hands every watch back, since a scan needs none.
func (n *notifier) giveUp(why string) {
	n.close()
	n.trouble = why
}

func (n *notifier) close() {
	if n.fd >= 0 {
		_ = unix.Close(n.fd)
	}
	if n.mounts != nil {
		n.mounts.close()
	}
	n.fd, n.mounts, n.ids, n.folders = -1, nil, nil, 0
}

func descriptorPath(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }
