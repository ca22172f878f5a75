package blame

import (
	"iter"

	"timemachine/internal/session/timeline"
)

// changes is the steps of some sessions that bear on one path, latest first. They are read as they are asked for.
type changes struct {
	sessions []*timeline.Session
	steps    []*timeline.Step
	next     func() (*timeline.Step, bool)
}

// place is the moment after the step at index.
type place struct {
	*changes
	index int
}

// listKey names a list: foreign is a pulled session, or "" for all of the folder's own.
type listKey struct{ foreign, path string }

// changesTo returns the list for a path in the history that a session is part of. All trails share it.
func (w *walk) changesTo(session, path string) *changes {
	key, sessions := listKey{path: path}, w.sessions
	if s := w.foreign[session]; s != nil {
		key.foreign, sessions = session, []*timeline.Session{s}
	}
	if w.lists[key] == nil {
		next, stop := iter.Pull(func(yield func(*timeline.Step) bool) {
			if err := timeline.Touching(sessions, path, yield); err != nil {
				w.unread = err
			}
		})
		w.lists[key], w.stops = &changes{sessions: sessions, next: next}, append(w.stops, stop)
	}
	return w.lists[key]
}

// at is nil before the first step of all.
func (c *changes) at(index int) *timeline.Step {
	for len(c.steps) <= index {
		step, more := c.next()
		if !more {
			return nil
		}
		c.steps = append(c.steps, step)
	}
	return c.steps[index]
}

func (p place) step() *timeline.Step { return p.at(p.index) }

// seek moves back to just after mark, or with before to just ahead of it.
func (p place) seek(mark *timeline.Step, before bool) place {
	for step := p.step(); step != nil; step = p.step() {
		if follows(mark, step) || !before && !follows(step, mark) {
			break
		}
		p.index++
	}
	return p
}

// follows trusts the clock only between sessions.
func follows(a, b *timeline.Step) bool {
	if a.Session == b.Session {
		return a.N > b.N
	}
	return a.Time.After(b.Time)
}
