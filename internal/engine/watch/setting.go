package watch

import (
	"os"
	"slices"
	"strings"
	"sync"
	"time"
)

// settingWait is far longer than a usual request takes.
const settingWait = 100 * time.Millisecond

// setting lends the process's environment and folder to requests, so that all code below, and every program
// that it starts, finds what it would in the caller's own process. Requests that agree on them run side
// by side. One that does not waits a moment for its turn, and is otherwise left to its caller.
type setting struct {
	mu     sync.Mutex
	inside int
	vacant chan struct{} // closed when the last one leaves
	env    []string      // nil unless the whole environment is one request's
	dir    string        // "" for the root, which keeps no disk busy
}

// enterAs asks for a whole environment and a folder.
func (s *setting) enterAs(env []string, dir string) bool {
	return s.enter(func() bool { return dir != "" && dir == s.dir && slices.Equal(env, s.env) }, func() bool {
		if !slices.Equal(env, s.env) || s.env == nil {
			os.Clearenv()
			for _, entry := range env {
				name, value, _ := strings.Cut(entry, "=")
				_ = os.Setenv(name, value) // what cannot be set cannot be asked for
			}
			s.env = env
		}
		if os.Chdir(dir) != nil {
			return false
		}
		s.dir = dir
		return true
	})
}

// enterWithRules asks only for ruleVariables, as ruleValues gives them.
func (s *setting) enterWithRules(values []string) bool {
	return s.enter(func() bool { return slices.Equal(values, ruleValues()) }, func() bool {
		s.env = nil
		for i, name := range ruleVariables {
			_ = os.Unsetenv(name) // the comparison below tells
			if value, set := strings.CutPrefix(values[i], "="); set {
				_ = os.Setenv(name, value)
			}
		}
		return slices.Equal(values, ruleValues())
	})
}

func (s *setting) enter(fits, adopt func() bool) bool {
	var late <-chan time.Time
	for {
		s.mu.Lock()
		if fits := fits(); fits || s.inside == 0 {
			defer s.mu.Unlock()
			if !fits && !adopt() {
				return false
			}
			if s.inside++; s.inside == 1 {
				s.vacant = make(chan struct{})
			}
			return true
		}
		vacant := s.vacant
		s.mu.Unlock()
		if late == nil {
			late = time.After(settingWait)
		}
		select {
		case <-vacant:
		case <-late:
			return false
		}
	}
}

func (s *setting) leave() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.inside--; s.inside > 0 {
		return
	}
	if s.dir != "" {
		s.dir = ""
		_ = os.Chdir("/") // at worst a disk stays busy
	}
	close(s.vacant)
}
