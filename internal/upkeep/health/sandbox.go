package health

import (
	"timemachine/internal/engine/store"
	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

// recordedFromOutside reports whether this process is in an agent's sandbox, while the
// agent's hooks can write to the store. The proof is that they have noted a running command.
func recordedFromOutside(st *store.Store, caller event.Caller) bool {
	if !caller.Sandboxed || timeline.CheckID(caller.Session) != nil {
		return false
	}
	state, err := timeline.At(st, caller.Session).State()
	return err == nil && state.Live() && len(state.Open)+len(state.Background) > 0
}
