package main

import (
	"fmt"
	"math"

	"timemachine/internal/capture"
	"timemachine/internal/cli"
	"timemachine/internal/history"
	"timemachine/internal/settings"
	"timemachine/internal/store"
	"timemachine/internal/term"
	"timemachine/internal/timeline"
)

// statusLine answers from the session's summary alone, since a status bar asks all the time.
func statusLine(env *cli.Env) (string, error) {
	s := settings.Load()
	st, err := store.Open(s, env.Root(s))
	var h *history.History
	if err == nil {
		h, err = history.Open(st, env.SessionName()) // after /clear, not the previous session
	}
	state := &timeline.State{}
	if err == nil {
		state, err = h.Session.State()
	}
	if err != nil && !isBlank(env, err) {
		return "", err
	}
	lead := fmt.Sprintf("tm %d · ", state.Last)
	switch {
	case st.Off != "" || !s.AutoSnapshot:
		return lead + "snapshots off", nil
	case err != nil:
		return "tm · nothing recorded", nil
	case st.Unfinished():
		return lead + "restore unfinished", nil
	case state.SnapshotError != "" || capture.Refused(st) != nil:
		return lead + "snapshots failing", nil
	case state.Looks == 0:
		return lead + term.Count(state.Snapshots, "snap"), nil
	}
	return fmt.Sprintf("%s%s · %.0fms", lead, term.Count(state.Snapshots, "snap"), math.Ceil(state.LookMS/float64(state.Looks))), nil
}
