package plan

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/undo/worktree"
)

// respell renames a folder that the goal spells otherwise, and that cannot be made
// afresh because something stays in it. That happens only on a disk that takes both names for one.
func (p *planner) respell() error {
	unwanted := map[string]bool{}
	for _, dir := range p.unwanted {
		unwanted[dir] = true
	}
	// Parents come first, and take along what stays in them.
	for _, path := range slices.Sorted(maps.Keys(p.needs)) {
		carried := p.folders[snapshot.Parent(path)].From != ""
		twin := p.needs[path]
		if carried {
			twin = snapshot.Join(p.folders[snapshot.Parent(path)].From, filepath.Base(disk.Spell(filepath.Join(p.tree.Root, path))))
		} else if twin == path || !unwanted[twin] || !disk.SameName(twin, path) {
			continue
		}
		s, err := p.folder(twin)
		switch folder := p.folders[path]; {
		case err != nil:
			return err
		case s.Kind == worktree.Absent || p.removes(twin):
		case s.Kind == worktree.Folder && folder.New.Exists:
			folder.From = twin
			p.folders[path] = folder
			p.folders[twin] = Folder{Path: snapshot.Name(twin), Old: folderOf(s.Perm), Renamed: true}
		default:
			p.obstacles[path] = clash(twin)
		}
	}
	return nil
}

func clash(twin string) string {
	return fmt.Sprintf("clashes with %q, which this file system takes for the same name", twin)
}
