// Package origin links a fork's session with the step that it was forked from.
// Both sessions keep the same record, in their own folders, so it moves and goes with them.
package origin

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/engine/settings"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

const (
	originName = "origin.json"
	forksName  = "forks.jsonl"
)

// End is a session on one side of a fork.
type End struct {
	// Root is where the project was when the fork was made.
	Root    snapshot.Name `json:"root"`
	Session string        `json:"session"`
}

// Link is one fork.
type Link struct {
	From End `json:"from"`
	To   End `json:"to"`
	// Step is the step of From whose files the fork began with: as it left them, or as it found them if Before.
	Step   int  `json:"step"`
	Before bool `json:"before,omitempty"`
	// Snapshot is those files in From's store. To's step 0 has them in its own.
	Snapshot object.ID `json:"snapshot"`
	Time     time.Time `json:"time"`
}

// Here reports whether the fork was made in place, so that both sessions are in one store.
func (l *Link) Here() bool { return l.From.Root == l.To.Root }

// Record notes the link in both sessions, whose folders must exist.
func Record(l Link, from, to *timeline.Session) error {
	data, err := json.Marshal(l)
	if err != nil {
		return err
	}
	if err := disk.PublishDurably(filepath.Join(to.Dir, originName), append(data, '\n')); err != nil {
		return err
	}
	return disk.AppendRecord(filepath.Join(from.Dir, forksName), l)
}

// Of returns where a session was forked from, or nil if it is no fork.
func Of(session *timeline.Session) (*Link, error) {
	name := filepath.Join(session.Dir, originName)
	data, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	l := &Link{}
	if err == nil {
		err = json.Unmarshal(data, l)
	}
	if err != nil {
		return nil, fail.New("cannot read where session %s was forked from: %w", session.ID, err).Hint("delete %s to use the session without its origin", name)
	}
	return l, nil
}

// OfProject returns the fork that made the project's folder, or nil. Later sessions
// there have no link of their own, and follow on from this one's To.
func OfProject(st *store.Store) (latest *Link, err error) {
	sessions, err := timeline.Begun(st)
	for _, session := range sessions {
		l, err := Of(session)
		if err != nil {
			return nil, err
		}
		if l != nil && !l.Here() && (latest == nil || l.Time.After(latest.Time)) {
			latest = l
		}
	}
	return latest, err
}

// RootIn returns the root of the fork or original that dir stands for. For a project below its
// repository's top level, the folder that was named for the fork is that top level.
func RootIn(project *store.Store, dir string) string {
	dir = store.Resolve(dir)
	if repo, ok := project.Repo(); ok && snapshot.Within(project.Root, repo.Top) {
		if root := dir + project.Root[len(repo.Top):]; disk.Exists(store.At(project.Settings, root).Dir) {
			return root
		}
	}
	return dir
}

// Forks lists the forks that were made from a session, oldest first. Any may be gone by now.
func Forks(session *timeline.Session) (links []Link, err error) {
	_, err = disk.ReadLines(filepath.Join(session.Dir, forksName), 0, disk.Records(func(l Link) bool {
		links = append(links, l)
		return true
	}))
	return links, err
}

// CopyForks gives a session's new folder the list of forks in its old one.
func CopyForks(oldDir, newDir string) error {
	data, err := os.ReadFile(filepath.Join(oldDir, forksName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return disk.PublishDurably(filepath.Join(newDir, forksName), data)
}

// Open opens the session, also if its project has moved and its history has followed.
// The caller closes the store. The error wraps store.ErrNone if the history is gone.
// A store outlives its folder, so the store's Root need not exist.
func (e End) Open(s settings.Settings) (*store.Store, *timeline.Session, error) {
	if err := timeline.CheckID(e.Session); err != nil {
		return nil, nil, err
	}
	roots := []string{string(e.Root)}
	if at := store.At(s, roots[0]); !disk.Exists(timeline.At(at, e.Session).Dir) {
		for _, dir := range disk.List(filepath.Dir(at.Dir)) {
			if root, err := store.RootOf(dir); err == nil && disk.Exists(filepath.Join(dir, "sessions", e.Session)) {
				roots = append(roots, root)
			}
		}
	}
	for _, root := range roots {
		st, err := store.Open(s, root)
		if err != nil && !errors.Is(err, store.ErrNone) {
			return nil, nil, err
		}
		session := timeline.At(st, e.Session)
		if err == nil && disk.Exists(session.Dir) && (root == roots[0] || slices.Contains(st.Was, e.Root)) {
			return st, session, nil
		}
	}
	return nil, nil, fail.New("session %s of %s is gone: %w", timeline.ShortID(e.Session), e.Root, store.ErrNone)
}
