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
func Root(s settings.Settings, e *event.Event) string {
	root := store.HookRoot(s, e.Root, cmp.Or(e.Cwd, "."), e.Session)
	if s.Workspace == "" || e.Root == "" || e.Kind == event.CallStart || timeline.CheckID(e.Session) != nil {
		return root
	}
	for _, other := range []string{store.Resolve(e.Root), store.Resolve(s.Workspace)} {
		state, err := timeline.At(store.At(s, other), e.Session).State()
		for _, c := range e.Calls {
			if err == nil && c.ID != "" && (findCall(state, c.ID) != nil || state.HasClosed(c.ID)) {
				return other
			}
		}
	}
	return root
}
