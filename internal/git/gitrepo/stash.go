package gitrepo

import (
	"path/filepath"
	"strings"
)

// maxStashLog is far past any stash that is kept by hand.
const maxStashLog = 1 << 20

// Stashes returns the commits in the stash, without running git. It finds none in a reftable.
func (r *Repo) Stashes() (ids []string) {
	for line := range strings.Lines(readText(filepath.Join(r.CommonDir, "logs", "refs", "stash"), maxStashLog)) {
		if fields := strings.Fields(line); len(fields) > 1 && isObjectID(fields[1]) {
			ids = append(ids, fields[1])
		}
	}
	return ids
}
