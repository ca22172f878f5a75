// Package record turns an agent's events into steps.
//
// Each event is its own short process, and several run at once. An event first
// notes what it knows in the session's state. Only then, and only if it must,
// does it wait for a snapshot; if it is killed meanwhile, a later event
// finishes the job from that note.
package record

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"timemachine/internal/engine/store"
	"timemachine/internal/session/event"
	"timemachine/internal/session/ledger"
	"timemachine/internal/session/timeline"
)

// Recorder records into one session of one project.
type Recorder struct {
	Store   *store.Store
	Session *timeline.Session
	// InHook says that the agent is waiting. Slow work then goes to this program's verbs
	// "finish" and "warm", in the background. Otherwise a snapshot takes as long as it takes.
	InHook bool
	// Tell, if set, takes a note for the model, to go with the answer to the event.
	Tell func(note string)

	outer *outer // nil unless the project is a worktree that another passes events to
}

// Handle records one event.
func (r *Recorder) Handle(ctx context.Context, e *event.Event) error {
	if e.Kind == event.Ignored {
		return nil
	}
	defer r.warm(e)
	r.Session.Hurried = r.InHook
	cwd := r.Store.Relocate(store.Resolve(e.Cwd))
	var todo work
	err := ledger.Write(r.Store, r.Session, func(b *ledger.Book) error {
		previous := b.State.Active
		b.State.Active, b.State.Ended = time.Now().UTC(), e.Kind == event.SessionEnd
		if e.Host != "" {
			b.State.Host = head(e.Host, maxName)
		}
		if e.Transcript != "" && len(e.Transcript) < maxField {
			b.State.Transcript = e.Transcript
		}
		var noticeErr error
		todo.hasNotice, noticeErr = r.hasNotice(b.State, e)
		hooksWrote := endHooks(b, e)
		err := r.note(b, e, cwd, &todo)
		if r.followsFiles(b.State) {
			todo.snapshotDue = todo.snapshotDue || hooksWrote
			beginHooks(b, e, previous, &todo)
		}
		todo.turn, todo.away, todo.removed = b.State.Turn, awayCalls(b.State, &todo), dropRemoved(b.State)
		return errors.Join(err, noticeErr, r.closeReads(b, &todo))
	})
	return errors.Join(err, r.forward(ctx, e, &todo), r.visit(ctx, &todo), r.snapshot(ctx, &todo), r.amend(e), r.tell(&todo))
}

// work is what an event leaves to do once the session's lock is released.
type work struct {
	begun       string   // a call that needs the snapshot from before it
	unbounded   bool     // that call can change any file
	ended       []string // calls that need the snapshot from after them
	snapshotDue bool     // a snapshot is due even so
	thorough    bool
	overrun     bool
	batch       bool
	hasNotice   bool // there are restores to tell the model of
	// finishing says that a process of its own has taken the snapshot over.
	finishing bool
	// worktrees are the projects that get the event too, as part of turn.
	worktrees []string
	turn      int
	removed   []string // worktrees whose timelines are to be closed
	// arriving is a call that begins, and away has it and the ended ones if they reach other work trees.
	arriving string
	away     []timeline.Call
	closed   []*timeline.Step
}

func (r *Recorder) note(b *ledger.Book, e *event.Event, cwd string, todo *work) error {
	state := b.State
	todo.overrun, todo.batch = state.Overrun, e.Kind == event.BatchEnd
	abandon(state, todo, killedRuns)
	midTurn := e.TurnID != "" && e.TurnID == state.PromptID
	if err := errors.Join(r.joinTurn(b, todo), r.endSkills(b, e, todo), r.followTurn(b, e, todo)); err != nil {
		return err
	}
	switch e.Kind {
	case event.Prompt:
		if len(e.Calls) > 0 && !midTurn {
			r.beginTypedSkill(state, e.Calls[0], cwd, todo)
		}
	case event.CallStart:
		r.begin(state, claimRerun(state, e.Calls[0], r.newCall(e.Calls[0], cwd, e.Subagent)), cwd, todo)
		if call := findCall(state, todo.begun); call != nil && b.Stored(call.Files) {
			// An edit can destroy nothing but its files, and the store has those. Whatever
			// else has changed is found, and told apart, by the snapshot after the call.
			call.Step.Before, call.Unseen, todo.begun = state.Settled, true, ""
		}
		todo.snapshotDue = todo.snapshotDue || r.needsBaseline(state, e.Calls[0])
		return nil
	case event.CallEnd:
		if call := r.end(state, e.Calls[0], cwd, e.Subagent, todo); call != nil && call.Step.Worktree != "" {
			todo.worktrees = []string{call.Step.Worktree}
		}
		return nil
	case event.BatchEnd:
		for _, c := range e.Calls {
			if id := callID(c); findCall(state, id) != nil || !state.HasClosed(id) && !r.closedLongAgo(id, e) {
				r.end(state, c, cwd, e.Subagent, todo)
			}
		}
		abandon(state, todo, callsOf(e.Subagent))
	case event.SubagentEnd:
		if e.Subagent != "" {
			agentEnded(state, e.Subagent, todo)
		}
	case event.TurnCut:
		noteRejection(state, e)
		abandon(state, todo, foreground(state))
		todo.thorough = len(todo.ended) > 0
	case event.TurnEnd:
		detach(state, e)
		abandon(state, todo, foreground(state))
		todo.snapshotDue, todo.thorough = r.followsFiles(state), true
	case event.SessionStart, event.SessionEnd:
		if e.Origin != event.Compacted {
			abandon(state, todo, func(c timeline.Call) bool { return c.PID == 0 })
			state.Detached, state.Background = nil, nil
		}
		// What a background command wrote after the last turn would be in no step.
		todo.snapshotDue = e.Kind == event.SessionEnd && r.followsFiles(state)
	}
	todo.worktrees = slices.Clone(state.Worktrees)
	return nil
}

// followsFiles reports whether snapshots are taken between calls. The first waits for a call that needs it.
func (r *Recorder) followsFiles(state *timeline.State) bool {
	return !state.Baseline.IsZero() && r.Store.Settings.AutoSnapshot
}

// needsBaseline reports whether a call that gets no snapshots of its own must still wait for the
// session's first. A shell line that only reads does, since another hook may yet rewrite it.
func (r *Recorder) needsBaseline(state *timeline.State, c event.Call) bool {
	call := findCall(state, callID(c))
	return state.Baseline.IsZero() && r.Store.Settings.AutoSnapshot && call != nil && call.Step.Worktree == "" &&
		(c.StartsPrograms || c.Action == timeline.Shell)
}

func (r *Recorder) begin(state *timeline.State, call timeline.Call, cwd string, todo *work) {
	id := call.Step.CallID
	if findCall(state, id) != nil {
		return
	}
	call.Step.Turn = state.Turn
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
