package plan

import (
	"cmp"
	"io/fs"
	"maps"
	"slices"

	"timemachine/internal/base/vcs"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/undo/worktree"
)

// Goal is a desired state of the project: a Target or a Replay.
type Goal interface {
	addChanges(p *planner) error
	// folderPerm gives the permissions for a folder that is created only to hold something else.
	folderPerm(dir string) (fs.FileMode, error)
	// source is the snapshot whose state a database is to have, and file is what a path is to hold.
	source(main string) *snapshot.Snapshot
	file(path string) (snapshot.File, error)
	// unseen names the databases that may differ although no captured file of theirs does.
	unseen(now *snapshot.Snapshot) []string
}

// Target is the goal of making the files equal to a snapshot.
type Target struct {
	Snapshot *snapshot.Snapshot
	// Torn says that what the snapshot lacks proves nothing.
	Torn bool
	// NoClean keeps what was created since.
	NoClean bool
	// Earlier are the restores to this same snapshot that were just made. Putting
	// back old ignore rules can bring files into view; a repeat must not delete them.
	Earlier []Span
}

// Span is the project before and after a restore.
type Span struct{ Before, After *snapshot.Snapshot }

func (t Target) folderPerm(dir string) (fs.FileMode, error) { return permIn(t.Snapshot, dir) }

func (t Target) source(string) *snapshot.Snapshot { return t.Snapshot }

func (t Target) file(path string) (snapshot.File, error) { return t.Snapshot.Lookup(path) }

func (t Target) unseen(now *snapshot.Snapshot) []string { return IgnoredSides(now, t.Snapshot) }

func permIn(s *snapshot.Snapshot, dir string) (fs.FileMode, error) {
	folder, err := s.Folder(dir)
	if !folder.Exists {
		return fs.FileMode(snapshot.RootModes.Folder), err
	}
	return folder.Perm, err
}

func (t Target) addChanges(p *planner) error {
	files, folders, err := snapshot.Compare(p.now, t.Snapshot)
	if err != nil {
		return err
	}
	spare := t.whyNotDelete()
	t.noteSkipped(p, spare)
	if err := t.noteUncovered(p); err != nil {
		return err
	}
	for _, c := range files {
		if !p.selection.Match(c.Path) {
			continue
		}
		reason := ""
		if c.New.IsZero() {
			reason, err = spare(c.Path, false)
		}
		if reason != "" {
			p.keep(c.Path, reason)
		} else if err == nil {
			err = p.wantFile(c.Path, c.New, c.New)
		}
		if err != nil {
			return err
		}
	}
	for _, c := range folders {
		if !p.selection.Match(c.Path) {
			continue
		}
		if !c.New.Exists {
			if reason, err := spare(c.Path, true); err != nil {
				return err
			} else if reason != "" {
				continue
			}
		}
		if err := p.wantFolder(c.Path, c.New); err != nil {
			return err
		}
	}
	return nil
}

// whyNotDelete returns a function that says why a path which the target lacks may not be deleted.
func (t Target) whyNotDelete() func(path string, isDir bool) (string, error) {
	coverage := t.Snapshot.Coverage()
	earlier := make([]*snapshot.Coverage, len(t.Earlier))
	for i, span := range t.Earlier {
		earlier[i] = span.Before.Coverage()
	}
	return func(path string, isDir bool) (string, error) {
		switch gap, err := coverage.Gap(path, isDir); {
		case err != nil:
			return "", err
		case gap != "":
			return notCapturedThen(gap), nil
		case t.Torn:
			return "may have existed then: a call ran into that snapshot", nil
		case t.NoClean:
			return "was created since, and cleaning is off", nil
		}
		for i, span := range t.Earlier {
			gap, err := earlier[i].Gap(path, isDir)
			if err != nil && !object.IsLoss(err) {
				return "", err
			}
			if gap != snapshot.Ignored {
				continue
			}
			if surfaced, err := span.surfaced(path, isDir); err != nil || surfaced {
				return "was ignored until the last restore", nil //nolint:nilerr // in doubt it stays
			}
		}
		return "", nil
	}
}

func (s Span) surfaced(path string, isDir bool) (bool, error) {
	before, err := has(s.Before, path, isDir)
	if err != nil || before {
		return false, err
	}
	return has(s.After, path, isDir)
}

func has(s *snapshot.Snapshot, path string, isDir bool) (bool, error) {
	if isDir {
		folder, err := s.Folder(path)
		return folder.Exists, err
	}
	f, err := s.Lookup(path)
	return !f.IsZero(), err
}

const versionControl = "belongs to version control, which no snapshot holds"

func notCapturedThen(gap string) string { return "was not captured then (" + gap + ")" }

// noteSkipped reports the paths that neither snapshot holds, which a comparison cannot see.
func (t Target) noteSkipped(p *planner, spare func(string, bool) (string, error)) {
	past, present := t.Snapshot.Manifest(), p.now.Manifest()
	for name, reason := range present.Skipped {
		path := string(name)
		switch {
		case !p.selection.Match(path), reason == snapshot.Vanished, reason == snapshot.Worktree, reason == snapshot.GitName, reason == snapshot.VCSName:
		case reason == snapshot.Special && past.SkipReason(path) == reason:
		case past.SkipReason(path) != "":
			p.keep(path, notCapturedThen(past.SkipReason(path)))
		case reason == snapshot.DiskFull:
			// It needs no room if it would stay anyway. If the target has it, the comparison has the last word.
			why, _ := spare(path, false)
			p.keep(path, cmp.Or(why, Uncaptured(reason)))
		default:
			p.skipped(path)
		}
	}
	for name, reason := range past.Skipped {
		if path := string(name); p.selection.Match(path) && present.SkipReason(path) == "" && reason != snapshot.Vanished {
			p.keep(path, notCapturedThen(reason))
		}
	}
}

// noteUncovered reports a path that was asked for by name and that the target
// never looked at, which would otherwise pass for one that has not changed.
func (t Target) noteUncovered(p *planner) error {
	for _, path := range p.named {
		if vcs.Within(path) {
			p.keep(path, versionControl)
			continue
		}
		e, err := p.tree.Stat(path)
		if err != nil || e.Kind == worktree.Absent || path == "" || !p.selection.Match(path) {
			continue
		}
		isDir := e.Kind == worktree.Folder
		if held, err := has(t.Snapshot, path, isDir); err != nil {
			return err
		} else if held {
			continue
		}
		if gap, err := t.Snapshot.Coverage().Gap(path, isDir); err != nil {
			return err
		} else if gap != "" {
			p.keep(path, notCapturedThen(gap))
		}
	}
	return nil
}

// Replay is the goal of carrying out an earlier plan again, or its inverse. Only
// the paths of that plan are looked at, whatever the ignore rules now say.
type Replay struct {
	Files   []File
	Folders []Folder
	// Base has the permissions of any other folder that turns out to be missing.
	Base *snapshot.Snapshot
	// Sources has the snapshots that databases come from, by main file, where that is not Base.
	Sources map[string]*snapshot.Snapshot
	// Strict leaves alone a file that is not as Old says. It is for taking back a
	// restore that was cut off, where such a file may never have been touched.
	Strict bool
}

// Inverse returns the replay that takes r back.
func (r Replay) Inverse() Replay {
	inverse := Replay{Base: r.Base, Strict: r.Strict}
	for _, f := range r.Files {
		inverse.Files = append(inverse.Files, File{Path: f.Path, Old: f.New, New: f.Old, Private: f.Private, Database: f.Database})
	}
	for _, f := range r.Folders {
		inverse.Folders = append(inverse.Folders, Folder{Path: f.Path, Old: f.New, New: f.Old})
	}
	return inverse
}

func (r Replay) folderPerm(dir string) (fs.FileMode, error) {
	perm, err := permIn(r.Base, dir)
	if object.IsLoss(err) {
		return perm, nil // the usual one
	}
	return perm, err
}

func (r Replay) source(main string) *snapshot.Snapshot { return cmp.Or(r.Sources[main], r.Base) }

func (r Replay) file(path string) (snapshot.File, error) {
	if i := slices.IndexFunc(r.Files, func(f File) bool { return string(f.Path) == path }); i >= 0 {
		return r.Files[i].New, nil
	}
	return r.Base.Lookup(path)
}

func (r Replay) unseen(*snapshot.Snapshot) []string { return slices.Collect(maps.Keys(r.Sources)) }

func (r Replay) addChanges(p *planner) error {
	for _, f := range r.Files {
		path := string(f.Path)
		if !p.selects(f) {
			continue
		}
		var err error
		if f.Private {
			err = p.wantPrivate(f)
		} else {
			err = p.wantFile(path, f.New, f.Old)
		}
		if err != nil {
			return err
		}
		if planned, ok := p.files[path]; ok && r.Strict && planned.Old != f.Old && !planned.Old.IsZero() {
			delete(p.files, path)
			p.keep(path, "was edited while the restore was unfinished")
		}
	}
	for _, f := range r.Folders {
		if path := string(f.Path); p.selection.Match(path) {
			if err := p.wantFolder(path, f.New); err != nil {
				return err
			}
		}
	}
	return nil
}
