package gemini

import (
	"encoding/json"
	"slices"
	"sort"
	"time"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/timeline"
)

// A transcript is a log: a message is written again whenever it changes, and other rows patch or remove
// earlier ones. So its rows up to any message are the conversation as it was then, before any later compaction.

// entry is one row, with what a fork must know of it.
type entry struct {
	ID, Type, SessionID string
	Timestamp           time.Time
	Content             json.RawMessage
	ToolCalls           []*call
	damaged             bool
}

type call struct {
	ID, Name, Status            string
	Args, Result, ResultDisplay json.RawMessage
	step                        *timeline.Step
}

// reply is a message of the model's that has calls.
type reply struct {
	// first is the row that began it, and last the one with the latest state of its calls.
	first, last int
	time        time.Time
	calls       []*call
}

func (r *reply) delegates() bool {
	return slices.ContainsFunc(r.calls, func(c *call) bool { return Adapter{}.Describe(c.Name, nil).Action == timeline.Spawn })
}

func readChat(lines [][]byte) (rows []entry, replies []*reply) {
	rows = make([]entry, len(lines))
	first, known := map[string]int{}, map[string]*reply{}
	for i, line := range lines {
		e := &rows[i]
		if e.damaged = json.Unmarshal(line, e) != nil || slices.Contains(e.ToolCalls, nil); e.damaged {
			continue
		}
		if _, ok := first[e.ID]; !ok {
			first[e.ID] = i
		}
		if len(e.ToolCalls) == 0 {
			continue
		}
		if known[e.ID] == nil {
			known[e.ID] = &reply{first: first[e.ID], time: e.Timestamp}
			replies = append(replies, known[e.ID])
		}
		known[e.ID].last, known[e.ID].calls = i, e.ToolCalls
	}
	return rows, replies
}

// match gives each call its step, and returns the reply that each step belongs to. The hooks gave no id, so it goes by
// time, then by input, and among equal twins by result. A subagent's step gets the reply that delegated, and no call.
func match(replies []*reply, steps []*timeline.Step) map[*timeline.Step]*reply {
	found := map[*timeline.Step]*reply{}
	begun := func(step *timeline.Step) []*reply {
		return replies[:sort.Search(len(replies), func(i int) bool { return replies[i].time.After(step.Time) })]
	}
	for _, fits := range []func(*reply, *call, *timeline.Step) bool{
		func(_ *reply, c *call, s *timeline.Step) bool { return adapter.IsInputOf(s, c.Args) && c.answered(s) },
		func(_ *reply, c *call, s *timeline.Step) bool { return adapter.IsInputOf(s, c.Args) },
		// Another hook, or the user, may have changed the input.
		func(r *reply, _ *call, s *timeline.Step) bool { return !r.delegates() || s.Action == timeline.Spawn },
	} {
		for _, step := range steps {
			if found[step] != nil {
				continue
			}
			// The step of a call that no hook ends may be written once the model has gone on.
			late := step.Status == timeline.Denied || step.Status == timeline.Interrupted
			for _, r := range slices.Backward(begun(step)) {
				if i := slices.IndexFunc(r.calls, func(c *call) bool {
					return c.step == nil && c.Name == step.Tool && (step.Status != timeline.Denied || c.Status != "success") && fits(r, c, step)
				}); i >= 0 {
					r.calls[i].step, found[step] = step, r
				}
				if found[step] != nil || !late {
					break
				}
			}
		}
	}
	for _, step := range steps {
		if before := begun(step); found[step] == nil && len(before) > 0 && before[len(before)-1].delegates() {
			found[step] = before[len(before)-1]
		}
	}
	return found
}

// answered reports whether the call's result is the step's.
func (c *call) answered(step *timeline.Step) bool {
	var parts []struct {
		FunctionResponse struct {
			Response struct{ Output json.RawMessage }
		}
	}
	if json.Unmarshal(c.Result, &parts) != nil || len(parts) == 0 {
		return false
	}
	o, ok := (&response{Content: parts[0].FunctionResponse.Response.Output, Display: c.ResultDisplay}).outcome(step.Action)
	return ok && o.Status == step.Status && timeline.Hash([]byte(o.Text)) == step.ResultHash
}
