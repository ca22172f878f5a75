package checkout

import (
	"os"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
)

// Files writes the new side of each change into root. Their folders must be
// there and their names free.
func Files(db *object.DB, root *os.Root, changes []snapshot.Change) error {
	return (&writer{db: db, root: root}).fill(changes, nil)
}
