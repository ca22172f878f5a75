// Package apply carries out a plan so that, whenever it fails or is killed, no
// byte is lost, no file is half written, and a journal says how to go on.
//
// Prepare writes every new file under a temporary name, so whatever can run out
// does so while the project is still whole. Commit then only renames. A file
// that it displaces is hashed before it is unlinked, and is put back if it is
// not the one in the safety snapshot.
//
// One race remains: a process that holds a file open and writes to it only
// after that check writes to a file that no longer has a name.
package apply

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"timemachine/internal/base/parallel"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/undo/plan"
	"timemachine/internal/undo/worktree"
)

// Applier carries out one plan. The caller has made the journal and the safety snapshot durable.
type Applier struct {
	Tree    *worktree.Tree
	DB      *object.DB
	Kept    *object.DB // for private files
	Journal *Journal

	// Raced lists the paths that somebody else changed meanwhile, which were left as they saved them.
	Raced []string
	// Rescued lists the files that hold a save whose own name was taken by a later one.
	Rescued []string
}

// Commit moves the prepared files into place. It takes no context, since finishing
// is the quickest way to a whole project. The plan is fully carried out only if
// it returns nil and Raced is empty.
func (a *Applier) Commit(p *plan.Plan) error {
	// Deletions go first, which frees the names of files that change type or only letter case.
	for _, phase := range []func(*plan.Plan) error{a.deleteFiles, a.reshapeFolders, a.placeFiles} {
		if err := phase(p); err != nil {
			return errors.Join(err, a.Sweep())
		}
	}
	if len(a.Raced) > 0 {
		if err := a.Sweep(); err != nil {
			return err
		}
	}
	// The journal also has what an earlier attempt did, and may not have synced.
	var named, moded []string
	for _, f := range a.Journal.Files {
		named = append(named, snapshot.Parent(string(f.Path)))
	}
	for _, f := range a.Journal.Folders {
		named, moded = append(named, snapshot.Parent(string(f.Path))), append(moded, string(f.Path))
	}
	if err := a.syncFolders(named); err != nil {
		return err
	}
	// Deepest first and the root last, since a folder's mode may bar the way to those in it.
	for _, f := range slices.Backward(p.Folders) {
		if f.New.Exists {
			if err := a.outcome(f.Path, a.Tree.SetFolderPerm(string(f.Path), f.New.Perm)); err != nil {
				return err
			}
		}
	}
	return a.syncFolders(moded)
}

// outcome tells somebody else's change to path, which the restore goes around, from a failure.
func (a *Applier) outcome(path snapshot.Name, err error) error {
	if errors.Is(err, fs.ErrExist) || worktree.IsAbsent(err) {
		a.Raced = append(a.Raced, string(path))
		return nil
	}
	return err
}

// splitPrivate lets private files go first and come last. Wherever a kill falls, one is then
// never there without the rule file that keeps it out of the next snapshot.
func splitPrivate(files []plan.File) (private, others []plan.File) {
	for _, f := range files {
		if f.Private {
			private = append(private, f)
		} else {
			others = append(others, f)
		}
	}
	return private, others
}

func (a *Applier) deleteFiles(p *plan.Plan) error {
	private, others := splitPrivate(p.Files)
	for _, f := range slices.Concat(private, others) {
		if !f.New.IsZero() {
			continue
		}
		temp := a.Journal.temp(f)
		if err := a.Tree.SetAside(string(f.Path), temp); err != nil && !worktree.IsAbsent(err) {
			return err
		}
		if err := a.dropOrPutBack(f, temp); err != nil {
			return err
		}
	}
	return nil
}

func (a *Applier) reshapeFolders(p *plan.Plan) error {
	for _, f := range slices.Backward(p.Folders) {
		if f.New.Exists || f.Renamed {
			continue
		}
		if err := a.Tree.RemoveFolder(string(f.Path)); !errors.Is(err, fs.ErrNotExist) {
			if err := a.outcome(f.Path, err); err != nil {
				return err
			}
		}
	}
	for _, f := range p.Folders {
		var err error
		if f.From != "" {
			err = a.Tree.SetAside(f.From, string(f.Path))
		} else if !f.Old.Exists {
			err = a.Tree.MakeFolder(string(f.Path))
		}
		if err := a.outcome(f.Path, err); err != nil {
			return err
		}
	}
	return nil
}

// placeFiles also swaps a file whose mode alone differs: chmod would reach its other hard links.
func (a *Applier) placeFiles(p *plan.Plan) error {
	private, others := splitPrivate(p.Files)
	for _, f := range slices.Concat(others, private) {
		if f.New.IsZero() {
			continue
		}
		var err error
		if temp := a.Journal.temp(f); f.Old.IsZero() {
			err = a.Tree.Move(temp, string(f.Path))
		} else if err = a.Tree.Exchange(temp, string(f.Path)); err == nil {
			err = a.dropOrPutBack(f, temp)
		}
		if err := a.outcome(f.Path, err); err != nil {
			return err
		}
	}
	return nil
}

// syncFolders passes over a folder that is gone, or that its new mode has shut.
func (a *Applier) syncFolders(dirs []string) error {
	slices.Sort(dirs)
	return parallel.EachOn(context.Background(), workers, slices.Compact(dirs), func(_ context.Context, dir string) error {
		if err := a.Tree.SyncFolder(dir); !worktree.IsAbsent(err) && !errors.Is(err, fs.ErrPermission) {
			return err
		}
		return nil
	})
}
