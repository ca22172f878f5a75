package watch

import (
	"errors"

	"golang.org/x/sys/unix"
)

// WatchFile implements scan.FileNotifier. Files get at most half of the watches,
// and none that the folders have taken, since a file without one costs only a stat.
func (n *notifier) WatchFile(folder int, name string) int {
	if n.fd < 0 || len(n.files) >= min(n.limit/2, n.limit-n.folders) {
		return 0
	}
	id, err := unix.InotifyAddWatch(n.fd, descriptorPath(folder)+"/"+name, eventMask&^unix.IN_ONLYDIR|unix.IN_DONT_FOLLOW)
	if errors.Is(err, unix.ENOSPC) {
		n.giveUp("no inotify watches are left; raise fs.inotify.max_user_watches, then stop the watcher, so that a new one starts")
	}
	if err != nil {
		return 0
	}
	n.files[id] = struct{}{}
	return id
}
