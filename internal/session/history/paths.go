package history

import (
	"cmp"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

// PathsOf lists what a step changed. Its own list may be cut, and is all there is once its snapshots have expired.
func PathsOf(db *object.DB, step *timeline.Step) (paths []string) {
	if step.FilesTotal > len(step.Files) {
		if paths, err := Differing(db, step.Before, step.Snapshot); err == nil {
			return paths
		}
	}
	for _, f := range step.Files {
		if paths = append(paths, f.Name()); f.From != "" {
			paths = append(paths, f.OldName())
		}
	}
	return paths
}

// Differing lists the files that differ between two snapshots.
func Differing(db *object.DB, a, b object.ID) (paths []string, err error) {
	from, errFrom := snapshot.Load(db, a)
	to, errTo := snapshot.Load(db, b)
	if err := cmp.Or(errFrom, errTo); err != nil {
		return nil, err
	}
	changes, _, err := snapshot.Compare(from, to)
	for _, c := range changes {
		paths = append(paths, c.Path)
	}
	return paths, err
}
