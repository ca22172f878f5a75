package apply

import (
	"errors"
	"io/fs"
	"strings"

	"timemachine/internal/engine/scan"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/undo/plan"
	"timemachine/internal/undo/worktree"
)

const maxRescuedName = 200

// Sweep clears away the journal's temporary files, as after a kill. One that
// holds bytes which the store lacks goes back into the project instead.
func (a *Applier) Sweep() error {
	for _, f := range a.Journal.Files {
		if err := a.sweep(f); err != nil {
			return err
		}
	}
	return nil
}

// SweepMoved is for temporary files that were found away from where the journal
// put them. It removes those that are its own and hold nothing that the store
// lacks, and returns the others.
func (a *Applier) SweepMoved(paths []string) (left []string, err error) {
	own := map[string]plan.File{}
	for _, f := range a.Journal.Files {
		own[snapshot.Base(a.Journal.temp(f))] = f
	}
	for _, path := range paths {
		name, halfWritten := strings.CutSuffix(snapshot.Base(path), partSuffix)
		f, gone := own[strings.TrimSuffix(name, worktree.AsideSuffix)]
		if gone && halfWritten {
			err = a.Tree.Remove(path)
		} else if gone {
			gone, err = a.drop(f, path)
		}
		if err != nil {
			return nil, err
		}
		if !gone {
			left = append(left, path)
		}
	}
	return left, nil
}

func (a *Applier) sweep(f plan.File) error {
	temp := a.Journal.temp(f)
	if e, err := a.Tree.Stat(temp + partSuffix); err != nil {
		return err
	} else if e.Kind != worktree.Absent {
		if err := a.Tree.Remove(temp + partSuffix); err != nil {
			return err
		}
	}
	if e, err := a.Tree.Stat(temp + worktree.AsideSuffix); err != nil {
		return err
	} else if e.Kind != worktree.Absent {
		// An exchange in several steps was cut off, perhaps with the path empty.
		if err := a.Tree.Move(temp+worktree.AsideSuffix, string(f.Path)); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
		if err := a.dropOrPutBack(f, temp); err != nil {
			return err
		}
		if err := a.Tree.SetAside(temp+worktree.AsideSuffix, temp); err != nil && !worktree.IsAbsent(err) {
			return err
		}
	}
	return a.dropOrPutBack(f, temp)
}

// dropOrPutBack unlinks temp if the store has its bytes, and otherwise gives it back its name.
func (a *Applier) dropOrPutBack(f plan.File, temp string) error {
	if dropped, err := a.drop(f, temp); err != nil || dropped {
		return err
	}
	path := string(f.Path)
	a.Raced = append(a.Raced, path)
	if err := a.Tree.Move(temp, path); !errors.Is(err, fs.ErrExist) && !worktree.IsAbsent(err) {
		return err
	}
	if e, err := a.Tree.StatAndHash(path); err == nil && e.Kind == worktree.File && written(e, f) {
		if err := a.Tree.Exchange(temp, path); err != nil {
			return err
		}
		if dropped, err := a.drop(f, temp); err != nil || dropped {
			return err
		}
	}
	// Two saves came in a row, and only one can have the name.
	base := snapshot.Base(path)
	rescued := snapshot.Join(string(f.Stage), base[:min(len(base), maxRescuedName)]+".saved-"+strings.TrimPrefix(snapshot.Base(temp), scan.TempPrefix))
	if err := a.Tree.Move(temp, rescued); err != nil {
		return err
	}
	a.Rescued = append(a.Rescued, rescued)
	return nil
}

// drop unlinks temp if it is the plan's old file or its new one, and reports whether it is gone.
func (a *Applier) drop(f plan.File, temp string) (bool, error) {
	switch e, err := a.Tree.StatAndHash(temp); {
	case errors.Is(err, fs.ErrPermission):
		return false, nil
	case err != nil || e.Kind == worktree.Absent:
		return true, err
	case e.Holds(f.Old) || written(e, f):
		return true, a.Tree.Remove(temp)
	}
	return false, nil
}

// written goes by the bytes alone, since some file systems keep no permissions.
func written(e worktree.Entry, f plan.File) bool {
	return !f.New.IsZero() && e.File.ID == f.New.ID && f.New.ID != f.Old.ID || e.Holds(f.New)
}
