package logview

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"timemachine/internal/engine/patch"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

// Changes returns all that a step changed, from its snapshots.
func Changes(db *object.DB, step *timeline.Step) ([]snapshot.Change, error) {
	if step.FilesTotal == 0 {
		return nil, nil
	}
	changes, err := runChanges(db, []*timeline.Step{step})
	return snapshot.PairRenames(changes), err
}

// NetChanges returns what the steps changed in all, by path. What anyone else changed
// between two of them is left out, and a file of which that is true is there twice.
func NetChanges(db *object.DB, steps []timeline.Step) ([]snapshot.Change, error) {
	var runs [][]*timeline.Step
	for i := range steps {
		switch step, n := &steps[i], len(runs); {
		case step.FilesTotal == 0:
		case n > 0 && runs[n-1][len(runs[n-1])-1].Snapshot == step.Before:
			runs[n-1] = append(runs[n-1], step)
		default:
			runs = append(runs, []*timeline.Step{step})
		}
	}
	var net []snapshot.Change
	last := map[string]int{}
	for _, run := range runs {
		changes, err := runChanges(db, run)
		if err != nil {
			return nil, err
		}
		for _, c := range changes {
			if i, ok := last[c.Path]; ok && net[i].New == c.Old {
				net[i].New = c.New
			} else {
				last[c.Path], net = len(net), append(net, c)
			}
		}
	}
	net = slices.DeleteFunc(net, func(c snapshot.Change) bool { return c.Old == c.New })
	slices.SortStableFunc(net, func(a, b snapshot.Change) int { return strings.Compare(a.Path, b.Path) })
	return patch.FindRenames(db, snapshot.PairRenames(net))
}

// runChanges compares the ends of a run of steps, each of which found the files as the one before left them. It pairs no renames.
func runChanges(db *object.DB, run []*timeline.Step) ([]snapshot.Change, error) {
	first, last := run[0], run[len(run)-1]
	before, err := load(db, first, first.Before)
	if err != nil {
		return nil, err
	}
	after, err := load(db, last, last.Snapshot)
	if err != nil {
		return nil, err
	}
	changes, _, err := snapshot.Compare(before, after)
	if err != nil {
		return nil, err
	}
	if len(run) == 1 && len(snapshot.PairRenames(changes)) == first.FilesTotal {
		return changes, nil
	}
	// The snapshots also differ by files that are still there but no longer copied.
	listed := map[string]bool{}
	for _, step := range run {
		for _, f := range step.Files {
			listed[f.Name()], listed[f.OldName()] = true, true
		}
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
	return owned, nil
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
