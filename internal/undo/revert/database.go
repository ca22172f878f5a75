package revert

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"timemachine/internal/base/sqlite"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
	"timemachine/internal/undo/plan"
	"timemachine/internal/undo/worktree"
)

// joinDatabases takes a step out of all the files of a SQLite database, or of
// none. A later change to any of them is a later change to the database.
func (d *draft) joinDatabases(step *timeline.Step, changes []snapshot.Change, before, after *snapshot.Snapshot, writes map[string]snapshot.File) error {
	touched := map[string]bool{} // false where only an ignored side file changed
	for _, path := range plan.IgnoredSides(before, after) {
		touched[sqlite.Main(path)] = false
	}
	for _, c := range changes {
		touched[sqlite.Main(c.Path)] = true
	}
	for path := range writes {
		touched[sqlite.Main(path)] = true
	}
	for _, main := range slices.Sorted(maps.Keys(touched)) {
		was, err := before.Lookup(main)
		if err != nil {
			return err
		}
		is, err := d.files.Lookup(main)
		if err != nil {
			return err
		}
		if !before.IsDatabase(was) && !d.files.IsDatabase(is) {
			continue
		}
		files, log := sqlite.Files(main), snapshot.Name(main+sqlite.Log)
		switch {
		case !d.selected(files...) && !d.movesWith(main, writes):
			maps.DeleteFunc(writes, func(path string, _ snapshot.File) bool { return slices.Contains(files, path) })
		case !touched[main] && (is != was || cmp.Or(d.sources[main], d.now).Manifest().Sides[log] != after.Manifest().Sides[log]):
			d.keep(string(log), fmt.Sprintf("was written by step %d but is in no snapshot, and %q has changed again since", step.N, main))
		default:
			if err := d.joinDatabase(step, main, before, after, writes); err != nil {
				return err
			}
		}
	}
	return nil
}

// movesWith reports whether main is written because the other name of its rename was selected.
func (d *draft) movesWith(main string, writes map[string]snapshot.File) bool {
	_, written := writes[main]
	return written && !slices.ContainsFunc(sqlite.Files(main), d.excluded)
}

func (d *draft) joinDatabase(step *timeline.Step, main string, before, after *snapshot.Snapshot, writes map[string]snapshot.File) error {
	empty := object.Hash(object.Blob, nil)
	same := func(a, b snapshot.File) bool { return cmp.Or(a.ID, empty) == cmp.Or(b.ID, empty) }
	for _, path := range sqlite.Files(main) {
		var states [3]snapshot.File
		for i, s := range []*snapshot.Snapshot{before, after, d.files} {
			var err error
			if states[i], err = s.Lookup(path); err != nil {
				return err
			}
		}
		was, left, is := states[0], states[1], states[2]
		switch _, written := writes[path]; {
		case written, same(is, was):
		case path == main && (d.kept[path] != "" || is.IsZero() && d.now.Manifest().SkipReason(path) != ""):
			return nil // the planner leaves its side files too
		case path == main+sqlite.Index:
			// It changes with every reader, and holds nothing of its own.
			d.conflicts = slices.DeleteFunc(d.conflicts, func(c Conflict) bool { return c.Path == path })
			delete(d.contested, path)
			writes[path] = was
		case same(is, left):
			writes[path] = was
		case !slices.ContainsFunc(sqlite.Files(main), func(path string) bool { return d.contested[path] }):
			d.conflict(Conflict{Path: main, Step: step.N, Reason: "is a database that changed again since"})
		}
	}
	d.sources[main] = before
	// A server is the likely author of a later change, and would be the next thing in the way.
	i := slices.IndexFunc(d.conflicts, func(c Conflict) bool { return sqlite.Main(c.Path) == main })
	if i < 0 {
		return nil
	}
	held, err := plan.HeldOpen(&worktree.Tree{Root: d.Store.Root}, []string{main})
	for _, note := range held {
		d.conflicts[i].Reason = "changed again since, and " + note.Reason
	}
	return err
}
