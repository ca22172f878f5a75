package timeline

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/base/words"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
)

// pulledPrefix begins the name of someone else's session, and so marks it wherever one of its steps is named.
const pulledPrefix = "pulled-"

// PulledName is the name that a session with this id has once it is pulled.
func PulledName(id string) string { return pulledPrefix + id }

// Pulled reports whether the session is someone else's. It is only read, and is no part of the project's own history.
func (s *Session) Pulled() bool { return s.pulled }

// PulledObjects opens the repository in a pulled session's folder, which has all of its snapshots.
func PulledObjects(dir string) *object.DB { return object.Open(filepath.Join(dir, "shadow.git")) }

// pulledAt returns the pulled session of this name, or nil, and lets the store read its snapshots.
// A session of the project's own keeps its name, whatever that begins with.
func pulledAt(st *store.Store, name string) *Session {
	if !strings.HasPrefix(name, pulledPrefix) || CheckID(name) != nil {
		return nil
	}
	dir := st.Path(store.PulledName, name)
	if !disk.Exists(dir) || disk.Exists(st.Path("sessions", name)) {
		return nil
	}
	st.DB.Borrow(PulledObjects(dir))
	return &Session{ID: name, Dir: dir, pulled: true}
}

// Pulled lists the sessions that were pulled, by name. Begun, InReach and Sessions leave them out.
func Pulled(st *store.Store) (sessions []*Session) {
	for _, dir := range disk.List(st.Path(store.PulledName)) {
		if s := pulledAt(st, filepath.Base(dir)); s != nil {
			sessions = append(sessions, s)
		}
	}
	return sessions
}

// PulledLike lists the pulled sessions whose name or original id is, or else begins with, name.
func PulledLike(st *store.Store, name string) []*Session {
	all := Pulled(st)
	if i := slices.IndexFunc(all, func(s *Session) bool { return s.ID == PulledName(name) }); i >= 0 {
		return all[i : i+1]
	}
	return slices.DeleteFunc(all, func(s *Session) bool {
		return !strings.HasPrefix(s.ID, name) && !strings.HasPrefix(s.ID, PulledName(name))
	})
}

// Beside lists the sessions that worked on the same files as this one, itself among them.
// A pulled session stands alone.
func Beside(st *store.Store, id string) ([]*Session, error) {
	if s := At(st, id); s.pulled {
		return []*Session{s}, nil
	}
	return InReach(st)
}

// RequireOwn refuses a pulled session.
func (s *Session) RequireOwn() error {
	if !s.pulled {
		return nil
	}
	name := ShortID(s.ID)
	return fail.Refused("session %s is someone else's, and can only be read; nothing was changed", name).
		Hint("take a step's changes with: %s", fail.TM("pick", name+":N")).
		Hint("or get its files in another folder with: %s", fail.TM("fork", name+":N"))
}

// WriteWhole durably writes the timeline of a session that is not yet in use.
func (s *Session) WriteWhole(steps []Step, turns []Turn) error {
	return errors.Join(writeLines(s.path(turnsName), turns), writeLines(s.path(stepsName), steps))
}

func writeLines[T any](name string, records []T) error {
	var lines []byte
	for _, record := range records {
		line, err := words.JSON(record)
		if err != nil {
			return err
		}
		lines = append(append(lines, line...), '\n')
	}
	return disk.PublishDurably(name, lines)
}
