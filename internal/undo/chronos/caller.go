package chronos

import (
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
	sessions, _ := timeline.Begun(st) // then nobody has announced it
	for _, session := range sessions {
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
