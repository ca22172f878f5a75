package scan

import (
	"context"
	"slices"
	"strings"
	"sync"
)

// Notifier is the system's means of reporting changes in a folder.
type Notifier interface {
	// Watch returns the id under which changes in an open folder are reported
	// from now on, or 0 if they are not. The id stays the same for as long as the
	// same inode is watched without a break. Calls come one at a time.
	Watch(fd int) int
	// Unwatch ends the reports.
	Unwatch(id int)
}

// Follower scans only where it has been told of a change, and where no report
// can be relied on. It is not safe for concurrent use.
type Follower struct {
	index    *Index
	notifier Notifier

	everything  bool // the next scan passes nothing over
	maxFileSize int64
	maxNewSize  int64

	mu      sync.Mutex         // during a walk
	folders map[int][]*folder  // by id; one that was moved or bound elsewhere has several
	files   map[int][]fileName // by id
	newLink bool
}

// Follow makes a Follower, through which all later scans of x must go.
func Follow(x *Index, n Notifier) *Follower {
	return &Follower{index: x, notifier: n, everything: true, folders: map[int][]*folder{}, files: map[int][]fileName{}}
}

// Notice takes the report that name has changed in the folder watched as id.
// The name "" stands for the folder itself.
func (w *Follower) Notice(id int, name string) {
	for _, f := range w.folders[id] {
		f.notice(name)
	}
	for _, file := range w.files[id] {
		file.folder.notice(file.name)
	}
}

// NoticeEnd takes the report that a watch has ended.
func (w *Follower) NoticeEnd(id int) {
	w.Notice(id, "")
	delete(w.folders, id)
	delete(w.files, id)
}

// NoticePath makes the next scan look at a path below the root.
func (w *Follower) NoticePath(path string) {
	f := w.index.top
	for name := range strings.SplitSeq(path, "/") {
		if f == nil || f.watched == nil {
			return
		}
		f.notice(name)
		e := f.find(name)
		if e == nil {
			return
		}
		f = e.sub
	}
}

// NoticeEverything takes the news that reports were lost.
func (w *Follower) NoticeEverything() { w.everything = true }

// Unwatched counts the folders whose changes are not reported, so that every scan visits them.
func (w *Follower) Unwatched() int {
	if top := w.index.top; top != nil && top.watched != nil {
		return top.watched.unwatched
	}
	return 0
}

// Take is Index.Take. Every report made before the call must have been passed
// on. After an error the Follower is of no further use.
func (w *Follower) Take(ctx context.Context, o Options) (Result, error) {
	w.everything = w.everything || o.Thorough || len(o.Rehash) > 0 || o.MaxFileSize != w.maxFileSize || o.MaxNewSize != w.maxNewSize
	w.maxFileSize, w.maxNewSize, w.newLink, o.follower = o.MaxFileSize, o.MaxNewSize, false, w
	result, err := w.index.Take(ctx, o)
	if err != nil {
		return result, err
	}
	w.index.top.clearReports()
	if w.newLink && !w.everything {
		// The file's other name may be anywhere, and nothing was reported there.
		w.everything = true
		return w.Take(ctx, o)
	}
	if w.everything {
		w.dropStrayWatches()
	}
	w.everything = false
	return result, nil
}

// dropStrayWatches lets go of the folders and files that have left the project or become ignored.
func (w *Follower) dropStrayWatches() {
	kept := make(map[int][]*folder, len(w.folders))
	keptFiles := make(map[int][]fileName, len(w.files))
	for todo := []*folder{w.index.top}; len(todo) > 0; {
		f := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		if id := f.watched.id; id != 0 {
			kept[id] = append(kept[id], f)
		}
		for i := range f.entries {
			if e := &f.entries[i]; e.sub != nil {
				todo = append(todo, e.sub)
			} else if id := int(e.link); e.state.admitted() && w.files[id] != nil {
				keptFiles[id] = append(keptFiles[id], fileName{f, e.name})
			} else if id > 0 {
				e.link = 0
			}
		}
	}
	for id := range w.folders {
		if kept[id] == nil {
			w.notifier.Unwatch(id)
		}
	}
	for id := range w.files {
		if keptFiles[id] == nil && kept[id] == nil {
			w.notifier.Unwatch(id)
		}
	}
	w.folders, w.files = kept, keptFiles
}

// follow is visit for a Follower: it returns only the folders that may have changed.
func (s *scan) follow(ctx context.Context, p folderVisit) ([]folderVisit, error) {
	if p.watched == nil {
		p.watched = &watchState{all: true}
	}
	t := p.watched
	t.visited, t.all = true, t.all || s.follower.everything
	t.rules, t.tracked = p.scope.rulesDigest, p.scope.trackedDigest
	return s.visit(ctx, p)
}

// passesOver reports whether a subfolder is known to be as the index has it, and if so counts its files.
func (s *scan) passesOver(parent *folder, e *entry, in scope) bool {
	if s.follower == nil || parent.watched.all || e.doubted || !e.sub.watched.needsNoVisit(in) {
		return false
	}
	s.files.Add(e.sub.watched.files)
	s.captured.Add(e.sub.watched.captured)
	return true
}

// watch comes before a folder is listed, so that a change is either seen or reported.
// It is repeated at each visit, because another inode may have taken the path.
// A new watch calls for a new stat of the folder.
func (s *scan) watch(f *openFolder) (isNew bool) {
	w := s.follower
	if w == nil {
		return false
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	id := 0
	if f.local { // on NFS, 9p, FUSE and the like, files change behind the kernel's back
		id = w.notifier.Watch(f.fd)
	}
	if isNew = id != 0 && id != f.watched.id; id == 0 || isNew {
		f.watched.id, f.watched.all = id, true
	}
	if id != 0 && !slices.Contains(w.folders[id], f.folder) {
		w.folders[id] = append(w.folders[id], f.folder)
	}
	return isNew
}
