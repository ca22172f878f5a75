package ledger

import (
	"slices"

	"timemachine/internal/engine/repos"
	"timemachine/internal/session/timeline"
)

// noteLostRepos puts the repositories that went since the session last told of one
// on step, which may be nil, or else on an external step of their own.
func (b *Book) noteLostRepos(step *timeline.Step, claimOf func(path string) claim) error {
	paths := repos.Load(b.store.ReposFile()).LostAfter(b.State.ReposTold)
	if len(paths) == 0 {
		return nil
	}
	var lost []timeline.Path
	for _, path := range paths {
		lost = append(lost, timeline.NewPath(path))
	}
	claimed := func(c claim) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return claimOf(path) == c })
	}
	// No snapshot shows which of two overlapping calls did it, so the first to end owns it.
	ran := step != nil && step.Kind == timeline.Tool && step.Action != timeline.Edit && step.Status != timeline.Denied
	switch {
	case ran, step != nil && claimed(mine):
		step.LostRepos = lost
		return nil
	case claimed(pending):
		return nil
	}
	state := b.State
	failure := state.SnapshotError // it still has to cast its doubt on the files
	err := b.Append(&timeline.Step{Kind: timeline.External, Before: state.Settled, Snapshot: state.Settled, Head: state.Head, LostRepos: lost})
	state.SnapshotError = failure
	return err
}
