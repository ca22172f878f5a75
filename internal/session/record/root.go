package record

import (
	"cmp"

	"timemachine/internal/engine/settings"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

// Root returns the project that an event belongs to. A command can move the
// shell into the workspace or out of it, and its call ends where it began.
func Root(s settings.Settings, projectDir string, e *event.Event) string {
	if e.Foreign != nil {
		projectDir = e.Foreign.Root
	}
	root := store.HookRoot(s, projectDir, cmp.Or(e.Cwd, "."))
	calls := append([]event.Call{e.Call}, e.Calls...)
	if s.Workspace == "" || projectDir == "" || e.Name == event.Before || timeline.CheckID(e.Session) != nil {
		return root
	}
	for _, other := range []string{store.Resolve(projectDir), store.Resolve(s.Workspace)} {
		state, err := timeline.At(store.At(s, other), e.Session).State()
		for _, c := range calls {
			if err == nil && c.ID != "" && (findCall(state, c.ID) != nil || state.HasClosed(c.ID)) {
				return other
			}
		}
	}
	return root
}
