package ledger

import (
	"slices"
	"time"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/session/timeline"
)

// maxForeignSteps bounds the comparing that one event does for other sessions.
const maxForeignSteps = 200

type foreignChange struct {
	session string
	file    snapshot.File
	exact   bool
}

// otherSessions returns what the project's other sessions last made of each path
// after since, and whether one of them has a command running. A session that
// cannot be read only leaves an external step without its source.
func (b *Book) otherSessions(since time.Time) (foreign map[string]foreignChange, writing bool) {
	sessions, _ := timeline.Begun(b.store)
	var recent []*timeline.Session
	for _, session := range sessions {
		if session.ID == b.ID {
			continue
		}
		touched := session.Touched()
		if touched.After(since) {
			recent = append(recent, session)
		}
		if time.Since(touched) < timeline.IdleLimit && !writing {
			state, err := session.State()
			writing = err == nil && state.Live() && slices.ContainsFunc(state.Open, timeline.Call.Unbounded)
		}
	}
	foreign, steps := map[string]foreignChange{}, 0
	_ = timeline.Backward(recent, func(step *timeline.Step) bool {
		if step.Time.Before(since) {
			return false
		}
		if step.FilesTotal == 0 || step.Kind == timeline.External || step.Kind == timeline.Checkpoint {
			return true
		}
		files, _ := b.changed(step.Before, step.Snapshot)
		for path, file := range files {
			if _, later := foreign[path]; !later {
				foreign[path] = foreignChange{step.Session, file, !step.Approximate}
			}
		}
		steps++
		return steps < maxForeignSteps
	})
	return foreign, writing
}
