package patch

import (
	"fmt"

	"timemachine/internal/base/linediff"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
)

// Stat is the size of one change. A binary file has no lines to count.
type Stat struct {
	snapshot.Change
	Added, Removed int
	Binary         bool
}

// Stats counts the lines that each change adds and removes.
func Stats(db *object.DB, changes []snapshot.Change) ([]Stat, error) {
	stats := make([]Stat, len(changes))
	for i, change := range changes {
		texts, err := load(db, change)
		if err != nil {
			return nil, fmt.Errorf("diff %q: %w", change.Path, err)
		}
		added, removed := linediff.Count(texts.before, texts.after)
		stats[i] = Stat{Change: change, Added: added, Removed: removed, Binary: texts.binary}
	}
	return stats, nil
}
