package record

import (
	"errors"
	"slices"
	"time"

	"timemachine/internal/session/event"
	"timemachine/internal/session/ledger"
	"timemachine/internal/session/timeline"
)

// note puts all that an event says into the session's state, and all that it leaves to do into todo.
func (r *Recorder) note(b *ledger.Book, e *event.Event, cwd string, todo *work) error {
	if r.Delivery.resume(b.State, todo) {
		return r.closeReads(b, todo)
	}
	state, previous := b.State, b.State.Active
	r.noteMissed(state, e)
	noteHost(state, e)
	pair(state, e)
	noteSpawner(state, e)
	var noticeErr error
	todo.hasNotice, noticeErr = r.hasNotice(state, e)
	todo.overrun, todo.batch = state.Overrun, e.Kind == event.BatchEnd
	hooksWrote := endHooks(b, e)
	abandon(state, todo, killedRuns)
	askAfterTasks(state, e, todo)
	r.endUnheard(state, e, todo)
	detach(state, e)
	midTurn := e.TurnID != "" && e.TurnID == state.PromptID
	err := errors.Join(r.joinTurn(b, todo), r.endSkills(b, e, todo), r.followTurn(b, e, todo))
	switch {
	case err != nil:
	case e.Kind == event.CallStart:
		r.noteCallStart(b, e, cwd, todo)
	case e.Kind == event.CallEnd:
		r.noteCallEnd(state, e, cwd, todo)
	default:
		if e.Kind == event.Prompt && len(e.Calls) > 0 && !midTurn {
			r.beginTypedSkill(state, e.Calls[0], cwd, todo)
		}
		r.noteBoundary(state, e, cwd, todo)
		todo.worktrees = slices.Clone(state.Worktrees)
	}
	if r.followsFiles(state) {
		if todo.snapshotDue = todo.snapshotDue || hooksWrote; !hooksWrote {
			r.putOffTurnEnd(state, e, todo)
		}
		beginHooks(b, e, previous, todo)
	}
	todo.turn, todo.away, todo.removed = state.Turn, awayCalls(state, todo), dropRemoved(state)
	return errors.Join(err, noticeErr, r.Delivery.sign(b, todo), r.closeReads(b, todo))
}

func noteHost(state *timeline.State, e *event.Event) {
	state.Active, state.Ended = time.Now().UTC(), e.Kind == event.SessionEnd
	if e.Host != "" {
		state.Host = head(e.Host, maxName)
	}
	if e.Transcript != "" && len(e.Transcript) < maxField && (e.Subagent == "" || state.Transcript == "" && e.Host == "") {
		state.Transcript = e.Transcript
	}
}

func (r *Recorder) noteCallStart(b *ledger.Book, e *event.Event, cwd string, todo *work) {
	state, c := b.State, e.Calls[0]
	dropReplaced(state, c)
	r.begin(state, claimRerun(state, c, r.newCall(c, cwd, e.Subagent)), cwd, todo)
	if call := findCall(state, todo.begun); call != nil && b.Stored(call.Files) {
		// An edit can destroy nothing but its files, and the store has those. Whatever
		// else has changed is found, and told apart, by the snapshot after the call.
		call.Step.Before, call.Unseen, todo.begun = state.Settled, true, ""
	}
	todo.snapshotDue = todo.snapshotDue || r.needsBaseline(state, c)
}

func (r *Recorder) noteCallEnd(state *timeline.State, e *event.Event, cwd string, todo *work) {
	if call := r.end(state, e.Calls[0], cwd, e.Subagent, todo); call != nil && call.Step.Worktree != "" {
		todo.worktrees = []string{call.Step.Worktree}
	}
}

// noteBoundary ends the calls that cannot outlast the batch, subagent, turn or session that e ends.
func (r *Recorder) noteBoundary(state *timeline.State, e *event.Event, cwd string, todo *work) {
	switch e.Kind {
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
