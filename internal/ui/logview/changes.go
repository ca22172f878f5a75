package logview

import (
	"fmt"
	"maps"
	"slices"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

// Changes returns all that a step changed, from its snapshots.
func Changes(db *object.DB, step *timeline.Step) ([]snapshot.Change, error) {
	if step.FilesTotal == 0 {
		return nil, nil
	}
	before, err := load(db, step, step.Before)
	if err != nil {
		return nil, err
	}
	after, err := load(db, step, step.Snapshot)
	if err != nil {
		return nil, err
	}
	changes, _, err := snapshot.Compare(before, after)
	if err != nil {
		return nil, err
	}
	if paired := snapshot.PairRenames(slices.Clone(changes)); len(paired) == step.FilesTotal {
		return paired, nil
	}
	// The snapshots also differ by files that are still there but no longer copied.
	listed := map[string]bool{}
	for _, f := range step.Files {
		listed[f.Name()], listed[f.OldName()] = true, true
	}
	var owned []snapshot.Change
	coverage := after.Coverage()
	for _, c := range changes {
		if c.New.IsZero() && !listed[c.Path] {
			gap, err := coverage.Gap(c.Path, false)
			if err != nil {
				return nil, err
			}
			if gap != "" {
				continue
			}
		}
		owned = append(owned, c)
	}
	return snapshot.PairRenames(owned), nil
}

// Complete fills in the changed and skipped paths that the timeline only counts.
func Complete(db *object.DB, step *timeline.Step) error {
	if step.FilesTotal > len(step.Files) {
		changes, err := Changes(db, step)
		if err != nil {
			return err
		}
		step.Files = make([]timeline.File, len(changes))
		for i, c := range changes {
			step.Files[i] = timeline.NewFile(c.Path, c.Letter(), c.From)
		}
	}
	if step.SkippedTotal <= len(step.Skipped) {
		return nil
	}
	after, err := load(db, step, step.Snapshot)
	if err != nil {
		return err
	}
	rest := maps.Clone(after.Manifest().Skipped)
	for _, skip := range step.Skipped {
		delete(rest, snapshot.Name(skip.Name()))
	}
	for _, path := range slices.Sorted(maps.Keys(rest)) {
		if rest[path] != snapshot.Worktree {
			step.Skipped = append(step.Skipped, timeline.Skip{Path: timeline.NewPath(string(path)), Reason: rest[path]})
		}
	}
	return nil
}

func load(db *object.DB, step *timeline.Step, id object.ID) (*snapshot.Snapshot, error) {
	snap, err := snapshot.Load(db, id)
	if err != nil {
		return nil, fmt.Errorf("the files of step %d are damaged or gone: %w", step.N, err)
	}
	return snap, nil
}
