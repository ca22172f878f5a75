package plan

import (
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"timemachine/internal/base/inuse"
	"timemachine/internal/base/sqlite"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/undo/worktree"
)

// SQLite applies whatever log or journal it finds beside a database, and ruins
// the database if that was made for another state of it. So a database's
// files all go to the goal or all stay, whatever is selected or ignored.

// database returns the main file of the database that path is part of, now or at the goal; "" if there is none.
func (p *planner) database(path string) string {
	for _, main := range slices.Compact([]string{path, sqlite.Main(path)}) {
		then, _ := p.goal.source(main).Lookup(main) // what cannot be read fails the plan elsewhere
		if planned := p.files[main].New; !planned.IsZero() {
			then = planned
		}
		if p.now.IsDatabase(then) || p.reads(main, sqlite.IsDatabase) {
			return main
		}
	}
	return ""
}

func (p *planner) reads(path string, test func(io.Reader) bool) (passes bool) {
	_, _ = p.tree.Read(path, func(r io.ReadSeeker, _ int64) (object.ID, error) { // the planner leaves what cannot be read
		passes = test(r)
		return object.ID{}, nil
	})
	return passes
}

// selectDatabases makes the name of any file of a database stand for them all.
func (p *planner) selectDatabases() error {
	widen := func(paths snapshot.Paths) snapshot.Paths {
		wide := slices.Clone(paths)
		for _, path := range paths {
			if main := p.database(path); main != "" {
				wide = append(wide, sqlite.Files(main)...)
			}
		}
		return wide
	}
	p.named, p.selection = p.selection.Paths, Selection{widen(p.selection.Paths), widen(p.selection.Exclude)}
	return nil
}

// joinDatabases completes the plan for each database that differs from the goal.
func (p *planner) joinDatabases() error {
	mains := maps.Clone(p.private)
	for _, path := range slices.Concat(slices.Collect(maps.Keys(p.files)), slices.Collect(maps.Keys(p.obstacles)), p.goal.unseen(p.now)) {
		if main := p.database(path); main != "" && p.selection.Match(path) {
			mains[main] = true
		}
	}
	for _, main := range slices.Sorted(maps.Keys(mains)) {
		if err := p.joinDatabase(main); err != nil {
			return err
		}
		if slices.ContainsFunc(sqlite.Files(main), p.changes) {
			p.databases = append(p.databases, main)
		}
	}
	held, err := HeldOpen(p.tree, p.databases)
	for _, note := range held {
		// The index changes with every reader, and is no reason to stop a server.
		if files := sqlite.Files(note.Path); slices.ContainsFunc(files[:len(files)-1], p.changes) {
			p.obstacles[note.Path] = note.Reason
		} else {
			p.leaveSides(note.Path)
			p.databases = slices.DeleteFunc(p.databases, func(main string) bool { return main == note.Path })
		}
	}
	return err
}

func (p *planner) changes(path string) bool {
	_, planned := p.files[path]
	return planned || p.obstacles[path] != ""
}

func (p *planner) joinDatabase(main string) error {
	if p.private[main] {
		if p.kept[main] != "" {
			p.leaveSides(main)
		}
		return nil
	}
	source := p.goal.source(main)
	if goes, err := p.wantMain(main, source); err != nil || !goes {
		p.leaveSides(main)
		return err
	}
	replaced := p.files[main].Old.ID != p.files[main].New.ID
	var stray []File
	for _, path := range sqlite.Sides(main) {
		file, err := p.sideFile(path)
		if err != nil {
			return err
		}
		stamp := source.Manifest().Sides[snapshot.Name(path)]
		lacking := file.New.IsZero() && source.LacksSide(path) && path != main+sqlite.Index
		switch e, err := p.tree.Stat(path); {
		case err != nil:
			return err
		case e.Kind == worktree.File && stamp == snapshot.Stamp(e.Size, e.Modified):
			continue // it is still the one that was there then
		case lacking && !replaced:
			p.keep(path, fmt.Sprintf("was not captured then, so the changes that it held or holds for %q are not restored", main))
			continue
		case lacking && strings.HasSuffix(path, sqlite.Journal):
			p.obstacles[main] = "is a database that was captured in the middle of a write, without the journal that repairs it"
		case lacking:
			p.warnings[main] = fmt.Sprintf("lacks the changes that were only in %q then, since no snapshot holds that file", path)
		}
		if file.Old != file.New {
			stray = append(stray, file)
		}
	}
	matters := func(f File) bool {
		return p.changes(string(f.Path)) || !f.New.IsZero() && !f.Hidden || p.reads(string(f.Path), sqlite.HoldsPages)
	}
	if !replaced && !slices.ContainsFunc(stray, matters) {
		return nil
	}
	for _, file := range stray {
		path := string(file.Path)
		delete(p.kept, path)
		delete(p.obstacles, path)
		captured, err := p.now.Lookup(path)
		switch {
		case err != nil:
			return err
		case !file.Old.IsZero() && (file.Old.ID.IsZero() || !file.Hidden && file.Old != captured):
			p.obstacles[path] = Changing
			continue
		case file.Hidden && file.New.IsZero() && !p.removes(main) && strings.HasSuffix(path, sqlite.Log) && p.warnings[main] == "" && p.reads(path, sqlite.HoldsPages):
			p.warnings[main] = fmt.Sprintf("goes back without the changes in %q, which is saved first and returns if you take this back", path)
		}
		p.files[path] = file
	}
	return nil
}

// wantMain reports whether the main file is as the goal has it, or is planned to be.
func (p *planner) wantMain(main string, source *snapshot.Snapshot) (bool, error) {
	if p.changes(main) || p.kept[main] != "" {
		return p.kept[main] == "" && p.obstacles[main] == "", nil
	}
	want, err := source.Lookup(main)
	if err != nil || want.IsZero() {
		return false, err
	}
	err = p.wantFile(main, want, want)
	return p.kept[main] == "" && p.obstacles[main] == "", err
}

// sideFile is the change to a side file. Unlike other files, one that no snapshot covers
// is displaced all the same, and is saved among the kept copies.
func (p *planner) sideFile(path string) (File, error) {
	s, err := p.find(path, true)
	if err != nil || s.Kind == worktree.Folder || s.Kind == worktree.Special {
		return File{}, err
	}
	if planned, ok := p.files[path]; ok {
		return planned, nil
	}
	captured, err := p.now.Lookup(path)
	if err != nil {
		return File{}, err
	}
	want, err := p.goal.file(path)
	hidden := captured.IsZero() && !s.File.IsZero()
	return File{Path: snapshot.Name(path), Old: s.File, New: want, Stage: snapshot.Name(s.stage), Hidden: hidden, Private: hidden, Taken: s.blocker != ""}, err
}

func (p *planner) leaveSides(main string) {
	for _, path := range sqlite.Sides(main) {
		if p.changes(path) && p.obstacles[main] == "" {
			p.keep(path, fmt.Sprintf("is part of the database %q, which stays as it is", main))
		}
		delete(p.files, path)
		delete(p.obstacles, path)
	}
}

// Recheck looks again for databases that a process has open.
func (p *Plan) Recheck(tree *worktree.Tree) ([]Note, error) { return HeldOpen(tree, p.databases) }

// HeldOpen returns the obstacle of each of these databases that a process has open. That
// would go on with the old files, and write its log beside the new ones.
func HeldOpen(tree *worktree.Tree, mains []string) ([]Note, error) {
	var files, owners []string
	for _, main := range mains {
		for _, path := range sqlite.Files(main) {
			if e, err := tree.Stat(path); err == nil && e.Kind == worktree.File && e.File.Mode != object.Symlink {
				files, owners = append(files, filepath.Join(tree.Root, path)), append(owners, main)
			}
		}
	}
	holders, err := inuse.By(files)
	reasons := map[string]string{}
	for i, file := range slices.Backward(files) {
		if holders[file] != "" {
			reasons[owners[i]] = "is a database that " + holders[file] + " holds open; stop that first"
		}
	}
	return notes(reasons), err
}

// IgnoredSides lists the side files that differ between two snapshots, although neither holds them.
func IgnoredSides(a, b *snapshot.Snapshot) (paths []string) {
	for _, sides := range []snapshot.ByName[string]{a.Manifest().Sides, b.Manifest().Sides} {
		for name, stamp := range sides {
			if stamp == "" || a.Manifest().Sides[name] != b.Manifest().Sides[name] {
				paths = append(paths, string(name))
			}
		}
	}
	return paths
}
