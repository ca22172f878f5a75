package record

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"timemachine/internal/session/event"
	"timemachine/internal/session/ledger"
	"timemachine/internal/session/timeline"
)

func (r *Recorder) begin(state *timeline.State, call timeline.Call, cwd string, todo *work) {
	id := call.Step.CallID
	if findCall(state, id) != nil {
		return
	}
	call.Step.Turn = state.Turn
	call.Step.Time = time.Now().UTC() // until it is written, which gives it the time of its end
	todo.arriving = id
	if r.divert(state, &call, cwd); call.Step.Worktree != "" {
		todo.worktrees = []string{call.Step.Worktree}
	}
	if call.Writes {
		todo.begun, todo.unbounded = id, call.Unbounded()
		for i := range state.Open {
			// Two edits of different files cannot be mistaken for each other.
			other := &state.Open[i]
			shared := slices.ContainsFunc(call.Files, func(file string) bool { return slices.Contains(other.Files, file) })
			if other.Writes && other.Step.Status == "" && (call.Unbounded() || other.Unbounded() || shared) {
				other.Step.Approximate, call.Step.Approximate = true, true
			}
		}
	}
	state.Open = append(state.Open, call)
}

// end notes a call's outcome and returns the call, or nil if it is a step already.
func (r *Recorder) end(state *timeline.State, c event.Call, cwd, agent string, todo *work) *timeline.Call {
	id := callID(c)
	call := findCall(state, id)
	if call == nil && isClosed(state, id) {
		return nil
	}
	if call == nil {
		// Its start was never announced. If only a batch tells of it, it never ran.
		unannounced := claimRerun(state, c, r.newCall(c, cwd, agent))
		unannounced.Writes = unannounced.Writes && !todo.batch
		r.divert(state, &unannounced, cwd)
		state.Open = append(state.Open, unannounced)
		call = &state.Open[len(state.Open)-1]
	}
	if call.Step.Status == "" {
		if !todo.batch { // a batch repeats what the model asked for
			r.followRewrite(state, call, c, cwd)
		}
		call.Step.MessageID = cmp.Or(head(c.Message, maxName), call.Step.MessageID)
		respell(call)
		widenForFolders(call)
		conclude(call, c.Command, c.Outcome)
		if call.Step.Kind == timeline.Rerun && c.Scripted {
			c.Command = call.Step.Command // without the wrapping that led to its folder
		}
		call.Step.Test = r.readTest(&call.Step, c.Command, c.Outcome)
	} else {
		call.Step.Approximate = true // the event that ended it was killed before its snapshot
	}
	if call.Step.Status == timeline.Background && call.Step.Spawned != "" {
		state.Detached = append(state.Detached, call.Step.Spawned)
	} else if call.Step.Status == timeline.Background && call.Writes {
		state.Background = append(state.Background, cmp.Or(head(c.Outcome.Task, maxName), id))
	}
	state.Background = slices.DeleteFunc(state.Background, func(task string) bool { return task == c.Outcome.Stopped })
	todo.ended = append(todo.ended, id)
	return call
}

// closedLongAgo looks for a batch's call among the steps since the agent's last
// batch. A busy subagent can have pushed it out of the state's short memory.
func (r *Recorder) closedLongAgo(id string, batch *event.Event) (found bool) {
	_ = r.Session.Backward(func(s *timeline.Step) bool {
		found = s.CallID == id
		earlier := s.Kind == timeline.Tool && s.Agent == batch.Subagent &&
			!slices.ContainsFunc(batch.Calls, func(c event.Call) bool { return c.ID == s.CallID })
		return !found && !earlier
	})
	return found
}

// closeReads makes steps at once of the ended calls that need no snapshot.
// Those behind one that does wait their turn, to keep the order.
func (r *Recorder) closeReads(b *ledger.Book, todo *work) error {
	for ; len(todo.ended) > 0; todo.ended = todo.ended[1:] {
		call := findCall(b.State, todo.ended[0])
		if call == nil {
			continue
		}
		if call.Writes || call.Away() {
			return nil
		}
		step, err := b.Close(*call)
		if err != nil {
			return err
		}
		todo.closed = append(todo.closed, step)
	}
	return nil
}

func findCall(state *timeline.State, id string) *timeline.Call {
	if i := slices.IndexFunc(state.Open, func(c timeline.Call) bool { return c.Step.CallID == id }); i >= 0 {
		return &state.Open[i]
	}
	return nil
}

// isClosed is false for a call with no id of its own, since the same one may be made again.
func isClosed(state *timeline.State, id string) bool {
	return !strings.HasPrefix(id, unnamedPrefix) && state.HasClosed(id)
}
