package cli

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"

	"timemachine/internal/agent/agents"
	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/engine/settings"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
)

// Project returns the settings and the root of the project that the command is
// about. Faults in the settings go to stderr.
func (e *Env) Project() (settings.Settings, string) {
	s := settings.Load()
	for _, problem := range s.Problems {
		e.Warnf("%s", problem)
	}
	return s, e.Root(s)
}

// Root returns the root of the project that the command is about.
func (e *Env) Root(s settings.Settings) string {
	if e.Dir != "" {
		return store.Resolve(e.Dir)
	}
	if dir := agents.Caller().Root; e.Slash && dir != "" {
		return store.HookRoot(s, dir, ".", agents.Caller().Session)
	}
	return store.FindRoot(s, ".")
}

// OpenStore opens the project's store for reading.
func (e *Env) OpenStore() (*store.Store, error) {
	st, err := store.Open(e.Project())
	if err == nil {
		st.Progress = e.newProgress()
		e.WarnUnfinished(st)
	}
	return st, err
}

// WarnUnfinished says what to type if a restore was cut off.
func (e *Env) WarnUnfinished(st *store.Store) {
	if st.Unfinished() {
		e.Warnf("a restore is unfinished; finish it with %q or take it back with %q",
			e.Command("restore", "--continue", "--yes"), e.Command("restore", "--undo", "--yes"))
	}
}

// Open opens the project's store and chooses the session.
func (e *Env) Open() (*history.History, error) {
	st, err := e.OpenStore()
	if err != nil {
		return nil, err
	}
	return e.History(st)
}

// History chooses the session in an open store.
func (e *Env) History(st *store.Store) (*history.History, error) {
	named := e.namedSession()
	h, err := history.Open(st, cmp.Or(named, agents.Caller().Session))
	if named == "" && agents.Caller().Session != "" && (errors.Is(err, store.ErrNone) || err == nil && h.Session.Pulled()) {
		// The host's session is new, as after /clear.
		if h, err = history.Open(st, ""); err == nil {
			e.Warnf("this session has no steps yet; using the previous one, %s", h.Session.ID)
		}
	}
	if errors.Is(err, store.ErrNone) && named == "" && len(timeline.Pulled(st)) > 0 {
		h, err = &history.History{Store: st, Session: timeline.At(st, history.ShellSession), Guessed: true, Vacant: err}, nil
	}
	if err != nil {
		return nil, err
	}
	if h.Session.Pulled() {
		e.Warnf("session %s is someone else's", timeline.ShortID(h.Session.ID))
	}
	if h.Tell = e.Warnf; e.Session == "" {
		e.implied = h.Session.ID
	}
	return h, nil
}

// Start opens the store and names the session for a command that records,
// making either if it does not exist.
func (e *Env) Start() (*store.Store, *timeline.Session, error) {
	s, root := e.Project()
	if !disk.IsFolder(root) {
		return nil, nil, fail.New("the project %s is not a folder", root).Hint("check the path after -C")
	}
	name := e.SessionName()
	id := cmp.Or(name, history.ShellSession)
	if err := timeline.CheckID(id); err != nil {
		return nil, nil, err
	}
	st, err := store.Create(s, root)
	if err != nil {
		return nil, nil, err
	}
	st.Progress = e.newProgress()
	e.WarnUnfinished(st)
	session, err := history.FindSession(st, name)
	if err == nil && session.Pulled() && e.namedSession() != "" {
		return nil, nil, session.RequireOwn()
	}
	if errors.Is(err, store.ErrNone) || err == nil && session.Pulled() {
		return st, timeline.At(st, id), nil
	}
	return st, session, err
}

// SessionName is the session that the user or the host has named, if any.
func (e *Env) SessionName() string { return cmp.Or(e.namedSession(), agents.Caller().Session) }

func (e *Env) namedSession() string { return cmp.Or(e.Session, os.Getenv("TM_SESSION")) }

// Paths turns paths as typed into paths from the project's root, spelled as on disk. They are
// relative to the current folder, or to the root when -C leads elsewhere.
func (e *Env) Paths(st *store.Store, typed []string) (snapshot.Paths, error) {
	base := store.Resolve(".")
	if _, ok := st.Rel(base); !ok {
		base = st.Root
	}
	var paths snapshot.Paths
	for _, name := range typed {
		if name == "" {
			return nil, fail.Usage("a path is empty").Hint("use . for the current folder")
		}
		path := filepath.Clean(name)
		if !filepath.IsAbs(path) {
			path = filepath.Join(base, path)
		}
		// A symlink inside the project is a file of its own, and is not followed.
		path = disk.Spell(path)
		rel, ok := st.Rel(path)
		if !ok {
			rel, ok = st.Rel(filepath.Join(store.Resolve(filepath.Dir(path)), filepath.Base(path)))
		}
		if !ok && store.Resolve(path) != st.Root {
			return nil, fail.Usage("%q is outside the project %s", name, st.Root).Hint("give a path inside it, or name another project with -C")
		}
		paths = append(paths, rel)
	}
	return paths, nil
}
