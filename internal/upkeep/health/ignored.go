package health

import (
	"fmt"
	"slices"
	"strings"

	"timemachine/internal/session/timeline"
)

// IgnoredChange is a step's change to an ignored file.
type IgnoredChange struct {
	timeline.IgnoredChange
	Step int `json:"step"`
}

// checkIgnored gives the latest change to each file.
func (c *checkup) checkIgnored(steps []timeline.Step) {
	seen := map[string]bool{}
	for _, step := range slices.Backward(steps) {
		for _, change := range step.Ignored {
			if !seen[change.Name()] {
				seen[change.Name()] = true
				c.Ignored = append(c.Ignored, IgnoredChange{change, step.N})
			}
		}
		c.IgnoredTotal += step.IgnoredTotal - len(step.Ignored)
	}
	c.IgnoredTotal += len(c.Ignored)
}

func (c *checkup) checkUnfollowed(state *timeline.State) {
	if state.UnfollowedTotal == 0 {
		return
	}
	var names []string
	for _, folder := range state.Unfollowed {
		names = append(names, fmt.Sprintf("%q", folder))
	}
	list := strings.Join(names, ", ")
	if more := state.UnfollowedTotal - len(names); more > 0 {
		list += fmt.Sprintf(" and %d more", more)
	}
	c.warn("ignored_unfollowed", "too many ignored files to follow in "+list+", so a call can change or delete some there unnoticed")
}
