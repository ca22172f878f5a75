package scan

import (
	"slices"

	"timemachine/internal/engine/ignoredfiles"
	"timemachine/internal/engine/snapshot"
)

// ignoredRoots returns what the rules left out, level by level and by name.
func ignoredRoots(top *folder) []ignoredfiles.Root {
	var roots ignoredfiles.Roots
	for todo := []folderVisit{{folder: top}}; len(todo) > 0; todo = todo[1:] {
		f := todo[0]
		add := roots.In(f.path)
		for i := range f.entries {
			if e := &f.entries[i]; e.state == ignored {
				add(e.name, e.isDir)
			} else if e.sub != nil && e.sub.holdsIgnored() {
				todo = append(todo, folderVisit{folder: e.sub, path: snapshot.Join(f.path, e.name)})
			}
		}
	}
	return roots.List
}

// holdsIgnored reports whether something ignored lies at or below the folder.
// The answer stands until the folder is built again, so a watcher passes over most of a large project.
func (f *folder) holdsIgnored() bool {
	if f.ignoredBelow == nil {
		f.ignoredBelow = new(slices.ContainsFunc(f.entries, func(e entry) bool {
			return e.state == ignored || e.sub != nil && e.sub.holdsIgnored()
		}))
	}
	return *f.ignoredBelow
}
