package report

import (
	"cmp"
	"maps"
	"slices"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
)

// nets returns the net change of the session, and of each turn that changed files.
func (b *builder) nets() (session Net, turns []Net) {
	var all []*timeline.Step
	byTurn := map[int][]*timeline.Step{}
	for i := range b.steps {
		if step := &b.steps[i]; step.FilesTotal > 0 && step.Kind != timeline.Baseline {
			if all = append(all, step); step.OwnTurn() > 0 {
				byTurn[step.Turn] = append(byTurn[step.Turn], step)
			}
		}
	}
	if len(all) > 0 {
		session = b.net(all, b.limits.session.among(1))
	}
	room := b.limits.turns.among(len(byTurn))
	for _, turn := range slices.Backward(slices.Sorted(maps.Keys(byTurn))) {
		net := b.net(byTurn[turn], room)
		net.Turn = turn
		for _, step := range byTurn[turn] {
			net.Standing = net.Standing.With(step.Standing)
		}
		turns = append(turns, net)
	}
	slices.Reverse(turns)
	return session, turns
}

// net compares the files that some steps changed, before the first and after the last.
func (b *builder) net(steps []*timeline.Step, room fileBudget) Net {
	db, first, last := b.history.Store.DB, steps[0], steps[len(steps)-1]
	net, own := Net{First: first.N, Last: last.N}, map[string]bool{}
	for _, step := range steps {
		for _, path := range history.PathsOf(db, step) {
			own[path] = true
		}
	}
	before, errBefore := snapshot.Load(db, first.Before)
	after, errAfter := snapshot.Load(db, last.Snapshot)
	var changes []snapshot.Change
	err := cmp.Or(errBefore, errAfter)
	if err == nil {
		changes, _, err = snapshot.Compare(before, after)
	}
	if err != nil {
		net.Note = "its snapshots are damaged or gone"
	}
	changes = snapshot.PairRenames(slices.DeleteFunc(changes, func(c snapshot.Change) bool { return !own[c.Path] }))
	net.FilesTotal, net.Files = len(changes), b.changedFiles(changes, room)
	return net
}
