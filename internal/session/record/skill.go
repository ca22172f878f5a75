package record

import (
	"crypto/rand"
	"slices"
	"strings"

	"timemachine/internal/git/object"
	"timemachine/internal/session/event"
	"timemachine/internal/session/ledger"
	"timemachine/internal/session/timeline"
)

// A skill's text can hold shell commands, which run as it is loaded, with no call
// of their own. The model's call of a skill stands for them. Where there is none,
// or it goes on as a subagent, they get a call whose id has this prefix.
const inlinePrefix = "inline-"

func isInline(call timeline.Call) bool { return strings.HasPrefix(call.Step.CallID, inlinePrefix) }

// beginTypedSkill opens the call for a skill that the user typed.
func (r *Recorder) beginTypedSkill(state *timeline.State, c event.Call, cwd string, todo *work) {
	if r.Store.Off != "" || !r.Store.Settings.AutoSnapshot {
		return
	}
	c.ID = inlinePrefix + rand.Text()
	r.begin(state, r.newCall(c, cwd, ""), cwd, todo)
	state.Open = slices.DeleteFunc(state.Open, func(call timeline.Call) bool { return isInline(call) && !call.Writes })
}

// endSkills ends the commands of each skill that the event shows to be loaded.
func (r *Recorder) endSkills(b *ledger.Book, e *event.Event, todo *work) error {
	state := b.State
	if e.Kind == event.Alive || slices.Contains(state.Detached, e.Subagent) {
		return nil
	}
	working := slices.Contains([]event.Kind{event.CallStart, event.CallEnd, event.BatchEnd, event.TurnEnd}, e.Kind)
	for _, call := range slices.Clone(state.Open) {
		switch {
		case !call.Expands || !call.Writes || call.Step.Status != "":
			continue
		case !isInline(call):
			if !working || e.Subagent == "" || e.Subagent == call.Step.Agent {
				continue
			}
			skill := findCall(state, call.Step.CallID)
			skill.Writes, skill.Visits = false, nil
			call.Step.CallID, call.Step.Approximate = inlinePrefix+rand.Text(), true
		case e.Kind == event.Expanded || (working || e.Kind == event.SubagentEnd) && e.TurnID == state.PromptID:
			if turn := state.Prompt; turn != nil {
				turn.N = state.Turn + 1
				if err := r.beginTurn(b, *turn, todo); err != nil {
					return err
				}
			}
			// Any later event comes after the model's first reply, and a person had that long to edit.
			call.Step.Turn, call.Step.Approximate = state.Turn, call.Step.Approximate || e.Kind != event.Expanded
			dropCall(state, call.Step.CallID)
		default:
			// The prompt never reached the model, and what has changed since may well be the user's.
			dropCall(state, call.Step.CallID)
			continue
		}
		call.Step.Status = timeline.OK
		state.Open, todo.ended = append(state.Open, call), append(todo.ended, call.Step.CallID)
	}
	return nil
}

// dropIdleSkill forgets the next ended call if it stands for a skill's commands and
// nothing has changed. Most skills have no commands.
func dropIdleSkill(state *timeline.State, todo *work, now object.ID) bool {
	call := findCall(state, todo.ended[0])
	if !isInline(*call) || call.Step.Before != now {
		return false
	}
	dropCall(state, todo.ended[0])
	todo.ended, todo.snapshotDue = todo.ended[1:], true
	return true
}

func dropCall(state *timeline.State, id string) {
	state.Open = slices.DeleteFunc(state.Open, func(call timeline.Call) bool { return call.Step.CallID == id })
}
