package record

import (
	"errors"
	"os"
	"slices"
	"syscall"
	"time"

	"timemachine/internal/session/event"
	"timemachine/internal/session/ledger"
	"timemachine/internal/session/timeline"
)

const (
	maxPromptRunes = 200
	maxReply       = 64 << 10
)

// followTurn notices where turns begin and end. Text typed while a tool runs
// keeps the prompt's id and begins no turn; neither does the host's word that a task has ended.
func (r *Recorder) followTurn(b *ledger.Book, e *event.Event, todo *work) error {
	state := b.State
	if e.Subagent != "" || e.Kind == event.SessionStart || e.Kind == event.SessionEnd {
		return nil
	}
	task, fromHost := e.Task, e.Task != nil
	if fromHost && task.ID != "" {
		agentEnded(state, task.ID, todo)
		state.Background = slices.DeleteFunc(state.Background, func(id string) bool { return id == task.ID || id == task.CallID })
	}
	id := head(e.TurnID, maxName)
	fresh := id != state.PromptID && id != "" || e.Kind == event.Prompt && id == "" && !fromHost
	if fresh {
		// After Esc, or No at a prompt, nothing else says that the last turn is over.
		if state.PromptID != "" || e.Kind == event.Prompt {
			abandon(state, todo, foreground(state))
		}
		state.PromptID, state.Prompt = id, nil
	}
	if e.Kind == event.Prompt && fresh && !fromHost && r.outer == nil {
		state.Prompt = &timeline.Turn{Time: time.Now().UTC(), Prompt: r.words(e.Text, 4*maxPromptRunes)}
		if runes := []rune(state.Prompt.Prompt.Text); len(runes) > maxPromptRunes {
			state.Prompt.Prompt.Text = string(runes[:maxPromptRunes])
		}
		if info, err := os.Stat(state.Transcript); err == nil {
			state.Prompt.Offset = info.Size()
		}
	}
	if turn := state.Prompt; turn != nil && !e.Tentative {
		turn.N = state.Turn + 1
		if err := r.beginTurn(b, *turn, todo); err != nil {
			return err
		}
	}
	if e.Kind != event.TurnEnd {
		return nil
	}
	state.PromptID = ""
	if e.Text == "" || state.Turn == 0 {
		return nil
	}
	return b.AddTurn(timeline.Turn{N: state.Turn, Time: time.Now().UTC(), Reply: r.words(e.Text, maxReply)})
}

func (r *Recorder) beginTurn(b *ledger.Book, turn timeline.Turn, todo *work) error {
	b.State.Turn, b.State.Prompt = turn.N, nil
	// Edits made between turns must be in the files that the turn's first reads are said to see.
	// That is not worth making the prompt wait for another process, but for the last turn's.
	todo.snapshotDue = r.followsFiles(b.State) && (time.Since(b.State.TurnEnded) < turnTail || !r.Store.Busy())
	return b.AddTurn(turn)
}

func (r *Recorder) words(text string, limit int) timeline.Text {
	t := timeline.Text{Len: len(text), Hash: timeline.Hash([]byte(text))}
	if r.Store.Settings.RecordModelOutput {
		t.Text = head(text, limit)
	}
	return t
}

// abandon ends the chosen calls, of which no more will be heard.
func abandon(state *timeline.State, todo *work, chosen func(timeline.Call) bool) {
	for i := range state.Open {
		call := &state.Open[i]
		if !chosen(*call) || slices.Contains(todo.ended, call.Step.CallID) {
			continue
		}
		if call.Step.Status == "" {
			call.Step.Status = timeline.Interrupted
		}
		call.Step.Approximate = true
		todo.ended = append(todo.ended, call.Step.CallID)
	}
}

// noteRejection marks the call to which the user said No. The host words that
// like an interruption, and a denied call owns no changes, so in any doubt the
// call is left to count as interrupted.
func noteRejection(state *timeline.State, end *event.Event) {
	var open []*timeline.Call
	for i := range state.Open {
		if call := &state.Open[i]; foreground(state)(*call) && call.Step.Status == "" {
			open = append(open, call)
		}
	}
	if len(open) != 1 || open[0].Step.Agent != "" {
		return
	}
	for _, c := range end.Calls {
		if c.ID == open[0].Step.CallID {
			conclude(open[0], open[0].Step.Command, c.Outcome)
		}
	}
}

func agentEnded(state *timeline.State, agent string, todo *work) {
	abandon(state, todo, callsOf(agent))
	state.Detached = slices.DeleteFunc(state.Detached, func(a string) bool { return a == agent })
}

// detach notes the subagents that outlive the turn. Not each of them was
// launched by a call that said so: a message can wake one that had finished.
func detach(state *timeline.State, e *event.Event) {
	for _, id := range e.Detached {
		if id != "" && len(id) <= maxName && !slices.Contains(state.Detached, id) {
			state.Detached = append(state.Detached, id)
		}
	}
}

func callsOf(agent string) func(timeline.Call) bool {
	return func(c timeline.Call) bool { return c.Step.Agent == agent && c.PID == 0 }
}

// foreground chooses the calls that end with the turn: all but a detached subagent's.
func foreground(state *timeline.State) func(timeline.Call) bool {
	return func(c timeline.Call) bool { return !slices.Contains(state.Detached, c.Step.Agent) && c.PID == 0 }
}

func killedRuns(c timeline.Call) bool {
	return c.PID > 0 && errors.Is(syscall.Kill(c.PID, 0), syscall.ESRCH)
}
