package plan

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"timemachine/internal/base/vcs"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/undo/worktree"
)

// Project is the present state that a plan starts from.
type Project struct {
	Tree *worktree.Tree
	// Now is a fresh snapshot. It says what is covered; the disk says what is there.
	Now *snapshot.Snapshot
	// Debris, if not empty, begins the names that an unfinished restore left and will clear away.
	Debris string
}

type planner struct {
	survey
	goal      Goal
	selection Selection
	named     snapshot.Paths // the selected paths, as they were given
	debris    string

	files     map[string]File
	folders   map[string]Folder
	unwanted  []string          // folders to remove if they end up empty
	needs     map[string]string // from a path to create, to what must go first
	kept      map[string]string
	obstacles map[string]string
	warnings  map[string]string
	databases []string
	private   map[string]bool // the databases that come from kept copies, and so are complete already
}

// New plans the way from the project to the selected part of a goal.
func New(project Project, goal Goal, selection Selection) (*Plan, error) {
	p := &planner{
		survey: newSurvey(project.Tree, project.Now), goal: goal, selection: selection, debris: project.Debris,
		files: map[string]File{}, folders: map[string]Folder{},
		needs: map[string]string{}, kept: map[string]string{}, obstacles: map[string]string{}, warnings: map[string]string{},
		private: map[string]bool{},
	}
	for _, stage := range []func(*planner) error{
		(*planner).selectDatabases, goal.addChanges, (*planner).joinDatabases,
		(*planner).addParents, (*planner).removeEmptied, (*planner).respell, (*planner).checkWay, (*planner).checkWritable,
	} {
		if err := stage(p); err != nil {
			return nil, err
		}
	}
	return &Plan{
		Files: ByPath(p.files), Folders: ByPath(p.folders), databases: p.databases,
		Kept: notes(p.kept), Obstacles: notes(p.obstacles), Warnings: notes(p.warnings),
	}, nil
}

// ByPath lists the values in the order of their paths.
func ByPath[K ~string, V any](m map[K]V) []V {
	var list []V
	for _, path := range slices.Sorted(maps.Keys(m)) {
		list = append(list, m[path])
	}
	return list
}

func notes(reasons map[string]string) []Note {
	var list []Note
	for _, path := range slices.Sorted(maps.Keys(reasons)) {
		list = append(list, Note{path, reasons[path]})
	}
	return list
}

func (p *planner) keep(path, reason string) { p.kept[path] = reason }

// skipped deals with a path that the present snapshot could not capture.
func (p *planner) skipped(path string) bool {
	switch reason := p.now.Manifest().SkipReason(path); reason {
	case "":
		return false
	case snapshot.Changing, snapshot.Vanished:
		p.obstacles[path] = Changing
	default:
		p.keep(path, Uncaptured(reason))
	}
	return true
}

// locate finds path on disk; ok is false, with a note made, if it is out of bounds.
func (p *planner) locate(path string, hash bool) (s diskEntry, ok bool, err error) {
	if vcs.Within(path) { // the journal of an old restore may name it
		p.keep(path, versionControl)
		return s, false, nil
	}
	if p.skipped(path) {
		return s, false, nil
	}
	switch s, err = p.find(path, hash); {
	case errors.Is(err, fs.ErrPermission):
		p.keep(path, Uncaptured(snapshot.Unreadable))
		return s, false, nil
	case s.foreign:
		p.keep(path, "is in a "+snapshot.Worktree)
		return s, false, nil
	}
	return s, err == nil, err
}

// wantFile plans for path to hold want. A file that no snapshot covers is
// displaced only if it has the bytes of known.
func (p *planner) wantFile(path string, want, known snapshot.File) error {
	s, ok, err := p.locate(path, true)
	if !ok {
		return err
	}
	captured, err := p.now.Lookup(path)
	if err != nil {
		return err
	}
	file := File{Path: snapshot.Name(path), Old: s.File, New: want, Stage: snapshot.Name(s.stage)}
	switch {
	case s.File == want:
		return nil
	case s.File == captured:
	case !captured.IsZero():
		p.obstacles[path] = Changing
		return nil
	case !known.IsZero() && s.File.ID == known.ID:
		file.Hidden = true
	case s.File.ID == object.Hash(object.Blob, nil) && s.File.Perm == snapshot.PlaceholderPerm && snapshot.IsGuarded(snapshot.Parent(path), snapshot.Base(path)):
		p.obstacles[path] = "is an empty placeholder of the agent's sandbox; wait for its commands to end, or delete it"
		return nil
	default:
		return p.uncovered(path)
	}
	if s.Kind == worktree.Folder || s.Kind == worktree.Special {
		s.blocker = path
	}
	if s.blocker != "" {
		p.needs[path], file.Taken = s.blocker, true
	}
	p.files[path] = file
	return nil
}

func (p *planner) uncovered(path string) error {
	gap, err := p.coverage.Gap(path, false)
	if p.obstacles[path] = Changing; gap != "" {
		p.obstacles[path] = "is now ignored and differs on disk, so no snapshot could bring it back"
	}
	return err
}

func (p *planner) wantFolder(path string, want snapshot.Dir) error {
	s, ok, err := p.locate(path, false)
	switch {
	case !ok:
		return err
	case s.Kind != worktree.Folder:
		// A folder that held only uncovered things would come back as an empty shell.
		if want.Exists && want.Holds != snapshot.Others {
			p.create(path, s, want.Perm)
		}
	case !want.Exists:
		p.unwanted = append(p.unwanted, path)
	case s.Perm == want.Perm:
	case s.Mine():
		p.folders[path] = Folder{Path: snapshot.Name(path), Old: folderOf(s.Perm), New: folderOf(want.Perm)}
	default:
		p.keep(path, "has other permissions now, and belongs to another user")
	}
	return nil
}

func folderOf(perm fs.FileMode) snapshot.Dir { return snapshot.Dir{Exists: true, Perm: perm} }

func (p *planner) create(dir string, s diskEntry, perm fs.FileMode) {
	p.folders[dir] = Folder{Path: snapshot.Name(dir), New: folderOf(perm)}
	if s.Kind != worktree.Absent {
		p.needs[dir] = dir
	} else if s.blocker != "" {
		p.needs[dir] = s.blocker
	}
}

// addParents creates the missing folders above whatever is created.
func (p *planner) addParents() error {
	parents := map[string]bool{}
	for path, f := range p.files {
		if !f.New.IsZero() {
			parents[snapshot.Parent(path)] = true
		}
	}
	for path := range p.folders {
		parents[snapshot.Parent(path)] = true
	}
	for dir := range parents {
		for ; dir != "" && !p.folders[dir].New.Exists; dir = snapshot.Parent(dir) {
			s, err := p.folder(dir)
			if err != nil {
				return err
			}
			if s.Kind == worktree.Folder {
				break
			}
			perm, err := p.goal.folderPerm(dir)
			if err != nil {
				return err
			}
			p.create(dir, s, perm)
		}
	}
	return nil
}

// removeEmptied goes deepest first, so that a folder which holds only such folders goes too.
func (p *planner) removeEmptied() error {
	slices.Sort(p.unwanted)
	for _, dir := range slices.Backward(p.unwanted) {
		stays, err := p.survivor(dir)
		if err != nil {
			return err
		}
		s, err := p.folder(dir)
		if err != nil {
			return err
		}
		if stays == "" && dir != "" {
			p.folders[dir] = Folder{Path: snapshot.Name(dir), Old: folderOf(s.Perm)}
		}
	}
	return nil
}

// survivor returns a path in the folder dir that the plan leaves there, or "".
func (p *planner) survivor(dir string) (string, error) {
	names, err := p.list(dir)
	if errors.Is(err, fs.ErrPermission) {
		return dir, nil
	}
	for _, name := range names {
		if path := snapshot.Join(dir, name); !p.removes(path) && (p.debris == "" || !strings.HasPrefix(name, p.debris)) {
			return path, nil
		}
	}
	return "", err
}

// removes reports whether the plan removes what is now at path.
func (p *planner) removes(path string) bool {
	file, folder := p.files[path], p.folders[path]
	return !file.Old.IsZero() && file.New.IsZero() || folder.Old.Exists && !folder.New.Exists
}

// checkWay refuses to create anything whose place is taken by something that stays.
func (p *planner) checkWay() error {
	for path, blocker := range p.needs {
		if p.removes(blocker) || p.obstacles[blocker] != "" {
			continue
		}
		s, err := p.folder(blocker)
		switch {
		case err != nil:
			return err
		case !snapshot.Within(path, blocker):
			p.obstacles[path] = clash(blocker)
		case s.Kind != worktree.Folder:
			p.obstacles[blocker] = "must become a folder, but what is there now is ignored, kept or not selected"
		default:
			stays, err := p.survivor(blocker)
			if err != nil {
				return err
			}
			if p.obstacles[path] = "must become a file, but is a folder that is ignored or kept"; stays != "" {
				p.obstacles[path] = fmt.Sprintf("must become a file, but is a folder that holds %q, which may not be deleted", stays)
			}
		}
	}
	return nil
}

// checkWritable looks at every existing folder in which a name changes.
func (p *planner) checkWritable() error {
	parents := map[string]bool{}
	for _, f := range p.files {
		parents[string(f.Stage)] = true
	}
	for path, f := range p.folders {
		if parent := snapshot.Parent(path); f.Old.Exists != f.New.Exists && (p.folders[parent].Old.Exists || !p.folders[parent].New.Exists) {
			parents[parent] = true
		}
	}
	for dir := range parents {
		denied := p.tree.Writable(dir)
		if denied == nil {
			continue
		}
		s, err := p.folder(dir)
		if err != nil {
			return err
		}
		if !s.Mine() || s.Perm&0o200 != 0 {
			p.obstacles[dir] = "is a folder that cannot be written to (" + errors.Unwrap(denied).Error() + ")"
			continue
		}
		folder, ok := p.folders[dir]
		if !ok {
			folder = Folder{Path: snapshot.Name(dir), Old: folderOf(s.Perm), New: folderOf(s.Perm)}
		}
		folder.Locked = true
		p.folders[dir] = folder
	}
	return nil
}
