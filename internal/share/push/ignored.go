package push

import (
	"maps"
	"slices"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

// ignoredSince lists the files and folders that the steps recorded and that are ignored now.
// A private file is often written first, and its rule afterwards.
func ignoredSince(db *object.DB, steps []timeline.Step, now *snapshot.Snapshot) ([]string, error) {
	before, err := snapshot.Load(db, object.ID{})
	if err != nil {
		return nil, err
	}
	coverage, found := now.Coverage(), map[string]bool{}
	seen := map[object.ID]bool{{}: true}
	for _, step := range steps {
		for _, id := range []object.ID{step.Before, step.Snapshot} {
			if seen[id] {
				continue
			}
			seen[id] = true
			next, err := snapshot.Load(db, id)
			if object.IsLoss(err) {
				continue // building the parcel leaves it out, or says so
			} else if err != nil {
				return nil, err
			}
			changes, _, err := snapshot.Compare(before, next)
			if err != nil {
				return nil, err
			}
			for _, c := range changes {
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
			before = next
		}
	}
	return slices.Collect(maps.Keys(found)), nil
}
