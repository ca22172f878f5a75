package push

import (
	"maps"
	"slices"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

// changesOf lists what differs between each of the session's states and the one before, from nothing up to now.
func changesOf(db *object.DB, steps []timeline.Step, now *snapshot.Snapshot) (all [][]snapshot.Change, err error) {
	before, err := snapshot.Load(db, object.ID{})
	if err != nil {
		return nil, err
	}
	var states []*snapshot.Snapshot
	seen := map[object.ID]bool{{}: true}
	for _, step := range steps {
		for _, id := range []object.ID{step.Before, step.Snapshot} {
			if seen[id] {
				continue
			}
			seen[id] = true
			if next, err := snapshot.Load(db, id); err == nil {
				states = append(states, next)
			} else if !object.IsLoss(err) { // building the parcel leaves a lost one out, or says so
				return nil, err
			}
		}
	}
	for _, next := range append(states, now) {
		changes, _, err := snapshot.Compare(before, next)
		if err != nil {
			return nil, err
		}
		all, before = append(all, changes), next
	}
	return all, nil
}

// ignoredSince lists the files and folders that the steps recorded and that are ignored now.
// A private file is often written first, and its rule afterwards.
func ignoredSince(changes [][]snapshot.Change, now *snapshot.Snapshot) ([]string, error) {
	coverage, found := now.Coverage(), map[string]bool{}
	for _, c := range slices.Concat(changes...) {
		// One folder stands for all its files.
		top := ""
		for path := c.Path; path != "" && !now.Has(path); path = snapshot.Parent(path) {
			gap, err := coverage.Gap(path, path != c.Path)
			if err != nil {
				return nil, err
			}
			if gap == snapshot.Ignored {
				top = path
			}
		}
		if top != "" {
			found[top] = true
		}
	}
	return slices.Collect(maps.Keys(found)), nil
}
