package apply

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"time"

	"timemachine/internal/base/parallel"
	"timemachine/internal/git/object"
	"timemachine/internal/undo/plan"
	"timemachine/internal/undo/worktree"
)

const (
	partSuffix = ".part"
	// workers is set by how many syncs a disk can share, not by the cores.
	workers = 16
)

// Prepare writes the new files under temporary names, checking their bytes as it
// reads them. No file of the project changes; Abandon takes it all back.
func (a *Applier) Prepare(ctx context.Context, p *plan.Plan) error {
	for _, f := range p.Folders {
		if f.Locked {
			if err := a.Tree.SetFolderPerm(string(f.Path), f.Old.Perm|0o700); err != nil {
				return err
			}
		}
	}
	return parallel.EachOn(ctx, workers, p.Files, func(_ context.Context, f plan.File) error {
		if f.New.IsZero() {
			return nil
		}
		err := a.stage(f)
		if cause := (*fs.PathError)(nil); errors.As(err, &cause) {
			err = cause.Err // the temporary name means nothing to a person
		}
		if err != nil {
			return fmt.Errorf("cannot write %q: %w", f.Path, err)
		}
		return nil
	})
}

// stage gives the file its temporary name only once it is whole. Any other
// bytes found under that name are therefore somebody's save.
func (a *Applier) stage(f plan.File) error {
	model := f.Path
	if f.Old.IsZero() {
		model = f.Stage
	}
	like, err := a.Tree.Stat(string(model))
	if err == nil && like.Kind == worktree.Absent {
		like, err = a.Tree.Stat(string(f.Stage))
	}
	if err != nil {
		return err
	}
	content, _, err := a.Source(f, f.New.ID).Stream(f.New.ID)
	if err != nil {
		return err
	}
	defer content.Close()
	temp := a.Journal.temp(f)
	if err := a.Tree.Create(temp+partSuffix, f.New, content, like); err != nil {
		return err
	}
	return a.Tree.SetAside(temp+partSuffix, temp)
}

// Source returns the database to read id from, which is one side of f.
func (a *Applier) Source(f plan.File, id object.ID) *object.DB {
	if f.Private && a.Kept.Has(id) {
		return a.Kept
	}
	return a.DB
}

// Abandon takes back a Prepare that is not followed by Commit.
func (a *Applier) Abandon(p *plan.Plan) error {
	if err := a.Sweep(); err != nil {
		return err
	}
	for _, f := range slices.Backward(p.Folders) {
		if f.Locked {
			if err := a.Tree.SetFolderPerm(string(f.Path), f.Old.Perm); err != nil {
				return err
			}
		}
	}
	return nil
}

// Changed lists the files that are no longer as the plan found them. One that was
// written a moment ago is first watched until it has been still for quiet(path):
// a restore is over so soon that it would otherwise slip between two lines of a log.
func (a *Applier) Changed(ctx context.Context, p *plan.Plan, quiet func(path string) time.Duration) ([]string, error) {
	var wait time.Duration
	for _, f := range p.Files {
		e, err := a.Tree.Stat(string(f.Path))
		if err != nil {
			return nil, err
		}
		if age := time.Since(e.Modified); !f.Old.IsZero() && age >= 0 {
			wait = max(wait, quiet(string(f.Path))-age)
		}
	}
	select {
	case <-time.After(wait):
	case <-ctx.Done():
	}
	var changed []string
	var mu sync.Mutex
	err := parallel.EachOn(ctx, workers, p.Files, func(_ context.Context, f plan.File) error {
		if f.Taken {
			return nil
		}
		e, err := a.Tree.StatAndHash(string(f.Path))
		if err == nil && !e.Holds(f.Old) {
			mu.Lock()
			defer mu.Unlock()
			changed = append(changed, string(f.Path))
		}
		return err
	})
	slices.Sort(changed)
	return changed, err
}
