package snapshot

import (
	"slices"
	"strings"

	"timemachine/internal/git/object"
)

// Peek returns the file at path in a snapshot, or the zero File. It leaves Perm
// out and so needs no manifest, which suits following one path through many snapshots.
func Peek(db *object.DB, id object.ID, path string) (File, error) {
	if id.IsZero() {
		return File{}, nil
	}
	commit, err := db.ReadCommit(id)
	if err != nil {
		return File{}, err
	}
	entry := object.Entry{Mode: object.Dir, ID: commit.Tree}
	for name := range strings.SplitSeq(path, "/") {
		if entry.Mode != object.Dir {
			return File{}, nil
		}
		entries, err := db.ReadTree(entry.ID)
		i := slices.IndexFunc(entries, func(e object.Entry) bool { return e.Name == name })
		if i < 0 {
			return File{}, err
		}
		entry = entries[i]
	}
	if entry.Mode == object.Dir {
		return File{}, nil
	}
	return File{Mode: entry.Mode, ID: entry.ID}, nil
}
