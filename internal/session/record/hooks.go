package record

import (
	"slices"
	"time"

	"timemachine/internal/session/event"
	"timemachine/internal/session/ledger"
	"timemachine/internal/session/timeline"
)

// beginHooks notes the events after which the user's own hooks are known to change files.
func beginHooks(b *ledger.Book, e *event.Event, previous time.Time, todo *work) {
	wrote := e.Kind == event.CallEnd && slices.ContainsFunc(todo.ended, func(id string) bool {
		call := findCall(b.State, id)
		return call != nil && call.Writes && call.Step.Kind == timeline.Tool
	})
	if wrote || e.Kind == event.TurnEnd {
		b.HooksBegin(e.Subagent, !wrote, previous)
	}
}

// endHooks reports whether the hooks that are now over have changed the agent's files.
// An agent waits for its hooks, so its next event comes after them.
func endHooks(b *ledger.Book, e *event.Event) bool {
	if e.Kind == event.CallEnd || e.Kind == event.Alive {
		return false // the end of a call that only reads may overtake them
	}
	b.State.Batches = b.State.Batches || e.Kind == event.BatchEnd
	return b.HooksEnd(e.Subagent, func(run timeline.HookRun) bool {
		if run.After < 0 {
			return e.HooksDone
		}
		// A call that comes before its batch has ended was asked for with the last one, so no time went on thinking.
		return e.Kind == event.BatchEnd || e.Kind == event.CallStart && b.State.Batches
	})
}
