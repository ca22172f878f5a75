package history

import (
	"timemachine/internal/base/disk"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

// Spellings returns paths under every name by which the sessions' steps changed them, where the disk
// takes those names for one. What cannot be read is reported when the steps themselves are asked for.
func Spellings(st *store.Store, paths snapshot.Paths, sessions ...*timeline.Session) snapshot.Paths {
	if len(paths) == 0 || disk.Folding(st.Root) == nil {
		return paths
	}
	var changed []string
	var snaps []*snapshot.Snapshot
	_ = timeline.Backward(sessions, func(step *timeline.Step) bool {
		for _, f := range step.Files {
			changed = append(changed, f.Name(), f.OldName())
		}
		for _, c := range step.Ignored {
			changed = append(changed, c.Name())
		}
		if step.FilesTotal > len(step.Files) {
			for _, id := range []object.ID{step.Before, step.Snapshot} {
				if snap, err := snapshot.Load(st.DB, id); err == nil {
					snaps = append(snaps, snap)
				}
			}
		}
		return true
	})
	return st.Spellings(paths, changed, snaps...)
}
