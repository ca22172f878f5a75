package scan

import (
	"math"

	"golang.org/x/sys/unix"
)

// FileNotifier is a Notifier that can also watch one file. A folder's watch reports
// a write only under the name that it went through, so a file with several names
// needs a watch of its own. Without one, it is looked at every time.
type FileNotifier interface {
	// WatchFile is Watch for a name in an open folder. Changes are reported under the name "".
	WatchFile(folder int, name string) int
}

// link identifies a file that has several names, and is zero for any other.
// If positive, it is the id of the file's watch. Else it is made of the inode's number.
type link int32

// fileName is one name of a watched file.
type fileName struct {
	folder *folder
	name   string
}

// followLinks keeps a watch on a file for as long as it has several names. It
// takes the file's stat, and renews that if a write may have come before the watch.
func (w *Follower) followLinks(f openFolder, e *entry, raw *unix.Stat_t) error {
	if raw.Nlink <= 1 {
		e.link = 0
		return nil
	}
	is, isNew := w.watchFile(f, e, raw)
	e.link, e.doubted = is, is < 0
	if is > 0 && isNew {
		return statAt(f.fd, e.name, raw)
	}
	return nil
}

func (w *Follower) watchFile(f openFolder, e *entry, raw *unix.Stat_t) (is link, isNew bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if e.settled && e.stat == statOf(raw) && w.files[int(e.link)] != nil {
		return e.link, false
	}
	is = ^link(raw.Ino & math.MaxInt32)
	if n, ok := w.notifier.(FileNotifier); ok && f.watched.id != 0 {
		if id := n.WatchFile(f.fd, e.name); id != 0 {
			is = link(id)
		}
	}
	if is == e.link {
		return is, false
	}
	if w.newLink = true; is > 0 {
		w.files[int(is)] = append(w.files[int(is)], fileName{f.folder, e.name})
	}
	return is, true
}
