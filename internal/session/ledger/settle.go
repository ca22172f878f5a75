package ledger

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"timemachine/internal/engine/capture"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/gitrepo"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

// maxSkipped is lower than timeline.MaxListed because every step repeats the list.
const maxSkipped = 20

// settle accounts for everything between the settled state and taken: first an
// external step for each outside source, then step, which may be nil.
func (b *Book) settle(taken capture.Result, step *timeline.Step, claimOf func(path string) claim) error {
	if err := b.Baseline(taken, false); err != nil {
		return err
	}
	if err := b.noteLostRepos(step, claimOf); err != nil {
		return err
	}
	state := b.State
	defer b.forgetHooks()
	looked := state.Looked
	state.Looked, state.Overrun = time.Now().UTC(), false
	if step == nil && taken.Snapshot == state.Settled {
		state.Snapshot, state.SnapshotError, state.Head = taken.Snapshot, "", taken.Head
		return nil
	}
	if err := b.keep(taken.Snapshot); err != nil {
		return err
	}
	err := b.mending(func() error { return b.addSteps(taken, looked, step, claimOf) })
	if object.IsLoss(err) {
		return b.settleUnlisted(taken, step, err)
	}
	return err
}

func (b *Book) addSteps(taken capture.Result, looked time.Time, step *timeline.Step, claimOf func(path string) claim) error {
	state := b.State
	now, err := b.load(taken.Snapshot)
	if err != nil {
		return err
	}
	settled, err := b.load(state.Settled)
	if err != nil {
		return err
	}
	split, err := b.share(settled, now, looked, step, claimOf)
	if err != nil {
		return err
	}
	split.moved = step != nil && len(step.Moves) > 0
	found, err := foundBy(step, settled, now, split)
	if err != nil {
		return err
	}
	if settled, err = b.addExternal(settled, found, taken, split); err != nil {
		return err
	}
	if found != nil && step != nil && step.Action == timeline.Edit {
		settled = found
	}
	before, after := settled, now
	if split.pending {
		if after, err = settled.With(sides(split.own, true)); err != nil {
			return err
		}
		if before, err = now.With(sides(split.own, false)); err != nil {
			return err
		}
	}
	if err := b.keep(before.ID, after.ID); err != nil {
		return err
	}
	if step != nil {
		if err := b.add(step, before, now, taken, split.listed()); err != nil {
			return err
		}
	}
	state.Snapshot, state.Settled, state.SnapshotError, state.Head = now.ID, after.ID, "", taken.Head
	return nil
}

// foundBy returns the files as step found them, where that can be read off the
// present ones, and else nil. An edit of an existing file changes nothing else,
// so new folders, modes and outside rules all came before it.
func foundBy(step *timeline.Step, settled, now *snapshot.Snapshot, split shares) (*snapshot.Snapshot, error) {
	switch {
	case split.pending:
		return nil, nil
	case len(split.own) == 0:
		return now, nil
	case len(split.own) > 1 || step.Action != timeline.Edit:
		return nil, nil
	}
	switch c := split.own[0]; {
	case c.Old.Mode != c.New.Mode || c.Old.Perm != c.New.Perm || snapshot.IsRuleFile(c.Path):
		return nil, nil
	case len(split.external) == 0 && settled.SameManifest(now):
		return settled, nil
	}
	return now.With(sides(split.own, false))
}

// addExternal returns the settled state after the external steps, the last of which ends at found if that is known.
func (b *Book) addExternal(settled, found *snapshot.Snapshot, taken capture.Result, split shares) (*snapshot.Snapshot, error) {
	sources, head := slices.Sorted(maps.Keys(split.external)), b.State.Head
	for i, source := range sources {
		changes, next := split.external[source], found
		if i < len(sources)-1 || found == nil {
			var err error
			if next, err = settled.With(sides(changes, true)); err != nil {
				return nil, err
			}
		}
		if err := b.keep(next.ID); err != nil {
			return nil, err
		}
		step := &timeline.Step{Kind: timeline.External, Source: source, Approximate: split.unsure && source == ""}
		if source == hookSource {
			step = split.hook
		} else if !split.moved {
			b.noteMoves(step, head, taken.Head)
			head = taken.Head
		}
		if err := b.add(step, settled, next, taken, changes); err != nil {
			return nil, err
		}
		settled = next
	}
	return settled, nil
}

func (b *Book) add(step *timeline.Step, before, after *snapshot.Snapshot, taken capture.Result, changes []snapshot.Change) error {
	step.Before, step.Snapshot, step.SnapshotError = before.ID, after.ID, ""
	coverage := after.Coverage()
	changes = slices.DeleteFunc(slices.Clone(changes), func(c snapshot.Change) bool { return b.leftCoverage(step, after, coverage, c) })
	changes = snapshot.PairRenames(changes)
	step.Files, step.FilesTotal = nil, len(changes)
	for i, m := range step.Moves {
		step.Moves[i].Soft = m.How == gitrepo.Reset && len(changes) == 0
	}
	for _, c := range changes[:min(len(changes), timeline.MaxListed)] {
		step.Files = append(step.Files, timeline.NewFile(c.Path, c.Letter(), c.From))
	}
	stamp(step, taken, after)
	return b.Append(step)
}

// leftCoverage tells a file that is no longer copied from one that was deleted.
func (b *Book) leftCoverage(step *timeline.Step, after *snapshot.Snapshot, coverage *snapshot.Coverage, c snapshot.Change) bool {
	if !c.New.IsZero() {
		return false
	}
	if after.Manifest().SkipReason(c.Path) != "" {
		return true
	}
	if info, err := os.Lstat(filepath.Join(b.store.Root, c.Path)); err != nil || info.IsDir() {
		return false
	}
	// The name may only have been found through a folder that is now a symlink,
	// or in another letter case, so a rule must also leave it out.
	if reason, _ := coverage.Gap(c.Path, false); reason != snapshot.Ignored {
		return false
	}
	addSkip(step, c.Path, snapshot.Ignored)
	return true
}

// keep gives snapshots the refs that save them from pruning.
func (b *Book) keep(ids ...object.ID) error {
	for _, id := range ids {
		if id == b.State.Snapshot || id == b.State.Settled || slices.Contains(b.kept, id) {
			continue
		}
		if err := b.store.DB.SetRef(b.Ref(id), id); err != nil {
			return err
		}
		b.kept = append(b.kept, id)
	}
	return nil
}

// changed returns what the paths that differ between two snapshots became.
func (b *Book) changed(from, to object.ID) (map[string]snapshot.File, error) {
	if from.IsZero() {
		from = b.State.Settled
	}
	old, err := b.load(from)
	if err != nil {
		return nil, err
	}
	now, err := b.load(to)
	if err != nil {
		return nil, err
	}
	changes, _, err := snapshot.Compare(old, now)
	return sides(changes, true), err
}

func sides(changes []snapshot.Change, newSide bool) map[string]snapshot.File {
	files := make(map[string]snapshot.File, len(changes))
	for _, c := range changes {
		if files[c.Path] = c.Old; newSide {
			files[c.Path] = c.New
		}
	}
	return files
}

func stamp(step *timeline.Step, taken capture.Result, snap *snapshot.Snapshot) {
	step.Head, step.SnapshotMS = taken.Head, max(0.1, float64(taken.Took/(100*time.Microsecond))/10)
	skipped := snap.Manifest().Skipped
	for _, path := range slices.Sorted(maps.Keys(skipped)) {
		if skipped[path] != snapshot.Worktree {
			addSkip(step, string(path), skipped[path])
		}
	}
}

func addSkip(step *timeline.Step, path, reason string) {
	if slices.ContainsFunc(step.Skipped, func(s timeline.Skip) bool { return s.Name() == path }) {
		return
	}
	if step.SkippedTotal++; len(step.Skipped) < maxSkipped {
		step.Skipped = append(step.Skipped, timeline.Skip{Path: timeline.NewPath(path), Reason: reason})
	}
}
