package record

import (
	"slices"
	"strconv"
	"strings"

	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

// pair names a call that has no id. An end goes to the latest open call that asked
// for the same, since an earlier one may have been refused without a word.
func pair(state *timeline.State, e *event.Event) {
	if e.Kind != event.CallStart && e.Kind != event.CallEnd || e.Calls[0].ID != "" {
		return
	}
	c := &e.Calls[0]
	asked := callID(*c)
	if e.Kind == event.CallEnd {
		// An adapter may be able to tell the subagent at only one end of a call.
		for _, anyAgent := range []bool{false, true} {
			for _, open := range slices.Backward(state.Open) {
				if step := open.Step; strings.HasPrefix(step.CallID, asked) && step.Status == "" && (step.Agent == head(e.Subagent, maxName) || anyAgent && e.Parent == "") {
					c.ID = step.CallID
					return
				}
			}
		}
	}
	c.ID = asked
	for n := 2; findCall(state, c.ID) != nil || state.HasClosed(c.ID); n++ {
		c.ID = asked + "-" + strconv.Itoa(n)
	}
}

// dropReplaced forgets an open call that turned out to be c. One that is open in other work trees too ends with its turn.
func dropReplaced(state *timeline.State, c event.Call) {
	state.Open = slices.DeleteFunc(state.Open, func(open timeline.Call) bool {
		return c.Replaces != "" && open.Step.CallID == c.Replaces && open.Step.Status == "" && !open.Diverted
	})
}

// noteSpawner links a subagent that has just begun to the call that started it, if only one can have.
func noteSpawner(state *timeline.State, e *event.Event) {
	if e.Kind != event.Prompt && e.Kind != event.Alive || e.Parent == "" {
		return
	}
	subagent := head(e.Subagent, maxName)
	var candidates []*timeline.Step
	for i := range state.Open {
		step := &state.Open[i].Step
		if step.Spawned == subagent {
			return
		}
		if step.Action == timeline.Spawn && step.Status == "" && step.Spawned == "" {
			candidates = append(candidates, step)
		}
	}
	if len(candidates) == 1 {
		candidates[0].Spawned = subagent
	}
}
