// Package plan works out what a restore would change, leave alone or be stopped
// by. It reads the disk and writes nothing.
package plan

import (
	"slices"

	"timemachine/internal/engine/snapshot"
)

// Plan is what the preview shows and the applier carries out. Each list is sorted by path.
type Plan struct {
	Files   []File
	Folders []Folder
	// Kept are the paths that stay as they are although they may differ from the goal.
	Kept []Note
	// Obstacles are the paths because of which the plan must not be applied.
	Obstacles []Note
	// Warnings are about paths that change, but not to all that the goal had.
	Warnings []Note

	databases []string // the main files of those that change
}

// File is one file or symlink to create, replace or delete. Old is what the disk holds.
type File struct {
	Path snapshot.Name `json:"path"`
	Old  snapshot.File `json:"old,omitzero"`
	New  snapshot.File `json:"new,omitzero"`
	// Stage is the nearest folder above Path that is there before and after.
	Stage snapshot.Name `json:"stage,omitempty"`
	// Hidden says that ignore rules keep Old out of snapshots, so it must be saved by name.
	Hidden bool `json:"-"`
	// Private says that Old is saved among the kept copies of ignored files, and must reach no snapshot.
	// New is one of them too, unless it is a database's side file from before that was ignored.
	Private bool `json:"private,omitempty"`
	// Database has each file of a private one's database in both states, also those that stay.
	Database snapshot.ByName[[2]snapshot.File] `json:"database,omitempty"`
	// Taken says that the name is only free once the plan's deletions are done.
	Taken bool `json:"-"`
}

// Folder is one folder to create, remove or give other permissions. If Old equals
// New, it is read-only and is made writable for as long as the restore runs.
type Folder struct {
	Path snapshot.Name `json:"path"`
	Old  snapshot.Dir  `json:"old,omitzero"`
	New  snapshot.Dir  `json:"new,omitzero"`
	// Locked says that the folder must be made writable first.
	Locked bool `json:"-"`
	// From is the folder's present path in another spelling, if it is renamed and not made.
	// The entry for that path is Renamed, and is not removed.
	From    string `json:"-"`
	Renamed bool   `json:"-"`
}

// Note says something about a path, in words that follow its name.
type Note struct {
	Path   string
	Reason string
}

// Changing is the obstacle of a path that is being written to.
const Changing = "changed after the safety snapshot, or is still being written"

// Uncaptured is the note on a path that stays because the present snapshot lacks it.
func Uncaptured(why string) string { return "cannot be captured now (" + why + ")" }

// Empty reports whether there is nothing to do.
func (p *Plan) Empty() bool { return len(p.Files) == 0 && len(p.Folders) == 0 }

// Changes lists the files as changes from the disk to the goal.
func (p *Plan) Changes() []snapshot.Change {
	changes := make([]snapshot.Change, len(p.Files))
	for i, f := range p.Files {
		changes[i] = snapshot.Change{Path: string(f.Path), Old: f.Old, New: f.New}
	}
	return changes
}

// Suspects lists the files that a safety snapshot must read afresh: those that
// the plan displaces, and those that did not match the snapshot it was made from.
func (p *Plan) Suspects() []string {
	var paths []string
	for _, f := range p.Files {
		if !f.Old.IsZero() && !f.Hidden {
			paths = append(paths, string(f.Path))
		}
	}
	for _, note := range p.Obstacles {
		if note.Reason == Changing {
			paths = append(paths, note.Path)
		}
	}
	return paths
}

// Selection narrows a goal to some paths.
type Selection struct {
	Paths   snapshot.Paths
	Exclude snapshot.Paths
}

// Match reports whether path is selected.
func (s Selection) Match(path string) bool {
	return s.Paths.Match(path) && !slices.ContainsFunc(s.Exclude, func(dir string) bool { return snapshot.Within(path, dir) })
}
