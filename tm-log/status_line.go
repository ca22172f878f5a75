package main

import (
	"fmt"
	"math"

	"timemachine/internal/base/words"
	"timemachine/internal/engine/capture"
	"timemachine/internal/engine/settings"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/cli"
)

// statusLine answers from the session's summary alone, since a status bar asks all the time.
func statusLine(env *cli.Env) (string, error) {
	s := settings.Load()
	st, h, err := current(env, s)
	state := &timeline.State{}
	if err == nil && h != nil {
		state, err = h.Session.State()
	}
	if err != nil {
		return "", err
	}
	lead := fmt.Sprintf("tm %d · ", state.Last)
	switch {
	case st.Off != "" || !s.AutoSnapshot:
		return lead + "snapshots off", nil
	case h == nil:
		return "tm · nothing recorded", nil
	case st.Unfinished():
		return lead + "restore unfinished", nil
	case state.SnapshotError != "" || capture.Refused(st) != nil:
		return lead + "snapshots failing", nil
	case state.Looks == 0:
		return lead + words.Count(state.Snapshots, "snap"), nil
	}
	return fmt.Sprintf("%s%s · %.0fms", lead, words.Count(state.Snapshots, "snap"), math.Ceil(state.LookMS/float64(state.Looks))), nil
}
