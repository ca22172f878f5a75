package health

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"timemachine/internal/engine/store"
	"timemachine/internal/session/timeline"
)

// checkAgents lists the agents that have been recorded here, and returns when each last was. That one is, says nothing of another.
func (c *checkup) checkAgents() map[string]time.Time {
	latest := map[string]time.Time{}
	sessions, _ := timeline.Begun(c.store) // checkSessions reports
	heard := c.caller.Host == ""
	for _, session := range sessions {
		state, err := session.State()
		if err != nil {
			continue
		}
		heard = heard || state.Host == c.caller.Host && state.Live()
		if name := cmp.Or(state.Host, "claude"); (state.Host != "" || state.Transcript != "" || state.Turn > 0) && !state.Active.Before(latest[name]) {
			latest[name] = state.Active
		}
	}
	c.Agents = slices.Sorted(maps.Keys(latest))
	if !heard {
		c.stop("agent_not_recorded", c.caller.Name+" is not being recorded in this project",
			"set it up with: "+c.command("install", "--agent", c.caller.Host), "if that is done, check it with: "+c.command("doctor"))
	}
	return latest
}

// checkLostCalls looks at each agent's latest lost call, given troubles newest first.
func (c *checkup) checkLostCalls(troubles []store.Trouble) {
	seen := map[string]bool{}
	for _, t := range troubles {
		if !t.LostCall || seen[t.Host] {
			continue
		}
		if seen[t.Host] = true; c.recordedCallSince(t.Time, t.Host) {
			continue
		}
		remedy := "upgrade Time Machine, or have the hook send the neutral event"
		if len(t.Fix) > 0 {
			remedy = "run: " + c.command(t.Fix...)
		}
		c.stop("unknown_event", "the agent's latest call is in no step: "+t.Message, remedy, "take a snapshot now with: "+c.command("snap"))
	}
}

// recordedCallSince takes a call of any agent if host is "", since the lost one's is then not known.
func (c *checkup) recordedCallSince(t time.Time, host string) (found bool) {
	sessions, _ := timeline.Sessions(c.store) // checkSessions reports
	_ = timeline.Backward(sessions, func(step *timeline.Step) bool {
		found = step.Time.After(t) && step.ByAgent() && (host == "" || step.Host == host)
		return step.Time.After(t) && !found
	})
	return found
}
