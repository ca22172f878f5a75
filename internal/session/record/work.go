package record

import (
	"time"

	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

// work is what an event leaves to do once the session's lock is released.
type work struct {
	snapshotWork
	worktreeWork
	batch     bool // the event tells of calls in retrospect
	hasNotice bool // there are restores to tell the model of
	closed    []*timeline.Step
	tasks     []*event.Task // background work that was found to have ended
}

// snapshotWork says who waits for the event's one snapshot, and how it is to be taken.
type snapshotWork struct {
	begun       string   // a call that needs the snapshot from before it
	unbounded   bool     // that call can change any file
	ended       []string // calls that need the snapshot from after them
	snapshotDue bool     // a snapshot is due even so
	thorough    bool
	overrun     bool // an earlier snapshot may still be running
	// finishing says that a process of its own has taken the snapshot over.
	finishing bool
	putOff    time.Time // the end of a turn whose snapshot is left to such a process
}

// worktreeWork is the event's business in other work trees.
type worktreeWork struct {
	// worktrees are the projects that get the event too, as part of turn.
	worktrees []string
	turn      int
	removed   []string // worktrees whose timelines are to be closed
	// arriving is a call that begins, and away has it and the ended ones if they reach other work trees.
	arriving string
	away     []timeline.Call
}
