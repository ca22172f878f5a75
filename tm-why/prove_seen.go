package main

import (
	"context"
	"slices"
	"strings"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/shell"
	"timemachine/internal/cause/prove"
	"timemachine/internal/engine/snapshot"
)

// filesSeen is the failing step's snapshot without what its line changed after the check.
func (e *experiment) filesSeen(c shell.Check) (*snapshot.Snapshot, error) {
	step := e.answer.Failing
	unclear := func(why string) error {
		return fail.Refused("it is not known which files the check of step %d saw: %s", step.N, why).Hint("give the check yourself: %s", ownCheck(step))
	}
	early, late := e.inProject(c.Early), e.inProject(c.Late)
	if slices.ContainsFunc(early, func(name string) bool { return overlaps(late, name) }) {
		return nil, unclear("its line may have changed the same files before and after it")
	} else if len(late) == 0 || step.FilesTotal == 0 {
		return e.Bad, nil
	}
	before, err := snapshot.Load(e.history.Store.DB, step.Before)
	if err != nil || step.Before.IsZero() {
		return nil, unclear("its line changed files afterwards, and no snapshot has them as they were")
	}
	changes, _, err := snapshot.Compare(before, e.Bad)
	if err != nil {
		return nil, err
	}
	made := map[string]snapshot.File{}
	for _, change := range changes {
		if overlaps(early, change.Path) {
			made[change.Path] = change.New
		}
	}
	return before.With(made)
}

// inProject gives those of a line's paths that lie in the project, from its root. The root itself is empty.
func (e *experiment) inProject(names []string) (paths []string) {
	for _, name := range names {
		if name == shell.AnyFile {
			paths = append(paths, "")
		} else if rel, inside := e.fromRoot(name); inside {
			paths = append(paths, rel)
		}
	}
	return paths
}

func overlaps(paths []string, name string) bool {
	holds := func(dir, file string) bool { return dir == "" || strings.HasPrefix(file+"/", dir+"/") }
	return slices.ContainsFunc(paths, func(path string) bool { return holds(path, name) || holds(name, path) })
}

// rewind makes the bad state the one that the check saw, and plans the search again.
func (e *experiment) rewind(c shell.Check) error {
	seen, err := e.filesSeen(c)
	if err != nil || seen.ID == e.Bad.ID {
		return err
	}
	if e.answer, err = e.answer.On(context.Background(), e.history, seen); err != nil {
		return err
	}
	if e.Case, err = prove.OfRun(e.history, e.answer, e.also); err != nil {
		return err
	}
	e.Steps = slices.Clone(e.Steps)
	e.Steps[len(e.Steps)-1].Snapshot = seen.ID
	return nil
}
