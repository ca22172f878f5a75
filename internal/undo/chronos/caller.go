package chronos

import (
	"os"

	"timemachine/internal/engine/store"
	"timemachine/internal/session/timeline"
)

// Caller finds the session whose hooks have announced the call with this id and
// not yet its end. It is nil if there is none. A server outlives /clear, so
// this, and not its environment, says whom a call is for.
func Caller(st *store.Store, callID string) (*timeline.Session, *timeline.Step) {
	if callID == "" {
		return nil, nil
	}
	// Not timeline.Sessions: a session has no steps during its first call.
	entries, _ := os.ReadDir(st.Path("sessions"))
	for _, entry := range entries {
		session := timeline.At(st, entry.Name())
		state, err := session.State()
		if err != nil || state.Ended {
			continue
		}
		for _, call := range state.Open {
			if call.Step.CallID == callID && call.Step.Status == "" {
				return session, &call.Step
			}
		}
	}
	return nil, nil
}
