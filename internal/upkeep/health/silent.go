package health

import (
	"slices"
	"strings"
	"time"
)

// Silence is something in an agent's config that keeps our hooks from running.
type Silence struct {
	Finding
	// Agent is as --agent names it.
	Agent string `json:"agent"`
	// Since is when that config was last written.
	Since time.Time `json:"since"`
}

// host is as on the agent's steps.
func (s Silence) host() string { return strings.TrimPrefix(s.Agent, "claude") }

// checkSilences names each agent that is set up and will not be recorded. That ends protection unless some other
// agent worked here last, or this one has had a call recorded all the same, as when a flag of its own overrides its config.
func (c *checkup) checkSilences(silences []Silence, heard map[string]time.Time) {
	for _, s := range slices.CompactFunc(silences, func(a, b Silence) bool { return a.Message == b.Message }) { // an agent may have several config folders
		inUse := s.Agent == c.caller.Host || !slices.ContainsFunc(c.Agents, func(other string) bool { return heard[other].After(heard[s.Agent]) })
		if inUse && (heard[s.Agent].Before(s.Since) || !c.recordedCallSince(s.Since, s.host())) {
			c.stop(s.Code, s.Message, s.Hints...)
		} else {
			c.warn(s.Code, s.Message, s.Hints...)
		}
		if !slices.Contains(c.Unrecorded, s.Agent) {
			c.Unrecorded = append(c.Unrecorded, s.Agent)
		}
	}
}
