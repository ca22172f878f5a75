package timeline

import (
	"cmp"
	"errors"
	"io/fs"
	"iter"
	"maps"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"timemachine/internal/engine/store"
)

// Begun lists a project's sessions in no order. One has no steps during its first call.
func Begun(st *store.Store) (sessions []*Session, err error) {
	entries, err := os.ReadDir(st.Path("sessions"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, e := range entries {
		if e.IsDir() {
			sessions = append(sessions, At(st, e.Name()))
		}
	}
	return sessions, err
}

// InReach is Begun and the sessions that a fork has borrowed, which are only to be read.
func InReach(st *store.Store) ([]*Session, error) {
	sessions, err := Begun(st)
	sessions = slices.DeleteFunc(sessions, func(s *Session) bool { return s.shows != nil })
	for _, id := range slices.Sorted(maps.Keys(st.Borrowed)) {
		sessions = append(sessions, At(st, id))
	}
	return sessions, err
}

// Sessions lists those that have steps, the latest to do something first: to
// have seen another's change is not that. The order comes from the records,
// since a copy or a repair changes the files' times.
func Sessions(st *store.Store) ([]*Session, error) {
	sessions, err := Begun(st)
	return ByLatest(slices.DeleteFunc(sessions, func(s *Session) bool { return s.Size() == 0 })), err
}

// ByLatest sorts sessions as Sessions does.
func ByLatest(sessions []*Session) []*Session {
	for i, c := range cursors(sessions, func(s *Step) bool { return s.Kind != External }) {
		sessions[i] = c.session
	}
	return sessions
}

// Touched is a time after which the session has surely written nothing. It costs one stat.
func (s *Session) Touched() time.Time { return s.written(stateName) }

func (s *Session) written(name string) time.Time {
	const coarsest = 2 * time.Second // of the file systems' clocks
	var info unix.Stat_t
	if unix.Stat(s.path(name), &info) != nil {
		return time.Time{}
	}
	// A copy can set the modification time back, but not this one.
	return time.Unix(info.Ctim.Unix()).Add(coarsest)
}

// cursor is a place in one session. Until the session is opened, only the time is known.
type cursor struct {
	session *Session
	time    time.Time
	step    *Step
	next    func() (*Step, bool)
}

func latestFirst(a, b *cursor) int { return b.time.Compare(a.time) }

// cursors sorts sessions by their latest step that counts.
func cursors(sessions []*Session, counts func(*Step) bool) []*cursor {
	all := make([]*cursor, len(sessions))
	for i, s := range sessions {
		all[i] = &cursor{session: s}
		_ = s.Backward(func(step *Step) bool { all[i].time = step.Time; return !counts(step) }) // its next reader reports
	}
	slices.SortStableFunc(all, latestFirst)
	return all
}

// Backward visits the steps of several sessions as one history, latest first,
// until visit returns false. It reads no further into a session than it must.
func Backward(sessions []*Session, visit func(*Step) bool) error {
	return merge(cursors(sessions, func(*Step) bool { return true }), (*Session).Backward, visit)
}

// merge visits what read yields of each session. No step is later than its session's time in the queue.
func merge(queue []*cursor, read func(*Session, func(*Step) bool) error, visit func(*Step) bool) (err error) {
	for len(queue) > 0 && err == nil {
		c := queue[0]
		if queue = queue[1:]; c.next == nil {
			var stop func()
			c.next, stop = iter.Pull(func(yield func(*Step) bool) { err = cmp.Or(err, read(c.session, yield)) })
			defer stop()
		} else if !visit(c.step) {
			break
		}
		var more bool
		if c.step, more = c.next(); more {
			c.time = c.step.Time
			at, _ := slices.BinarySearchFunc(queue, c, latestFirst)
			queue = slices.Insert(queue, at, c)
		}
	}
	return err
}
