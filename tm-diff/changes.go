package main

import (
	"maps"
	"slices"

	"timemachine/internal/base/words"
	"timemachine/internal/engine/patch"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/session/history"
	"timemachine/internal/ui/cli"
)

// comparison is what differs between two states.
type comparison struct {
	db       *object.DB
	from, to *history.State
	changes  []snapshot.Change
	// skipped gives the reason for each path that one state knew of but did not capture.
	skipped map[string]string
}

// newComparison selects paths before it looks for renames, so that the patch touches
// nothing else. It warns of what it leaves out.
func newComparison(env *cli.Env, db *object.DB, from, to *history.State, paths snapshot.Paths) (*comparison, error) {
	all, _, err := snapshot.Compare(from.Snapshot, to.Snapshot)
	if err != nil {
		return nil, err
	}
	c := &comparison{db: db, from: from, to: to, skipped: map[string]string{}}
	for _, change := range all {
		if !paths.Match(change.Path) {
			continue
		}
		if reason := c.uncaptured(change); reason != "" {
			c.skipped[change.Path] = reason
		} else {
			c.changes = append(c.changes, change)
		}
	}
	if c.changes, err = patch.FindRenames(db, snapshot.PairRenames(c.changes)); err != nil {
		return nil, err
	}
	return c, c.warn(env, paths)
}

// uncaptured says why a file only seems to be added or deleted. A patch must
// not delete a file for having grown too large.
func (c *comparison) uncaptured(change snapshot.Change) string {
	lacking := c.from
	if change.New.IsZero() {
		lacking = c.to
	} else if !change.Old.IsZero() {
		return ""
	}
	reason := lacking.Manifest().SkipReason(change.Path)
	if reason == "" || reason == snapshot.Vanished {
		return ""
	}
	return reason + " at " + lacking.Name
}

// warn tells what the patch leaves out or may overstate.
func (c *comparison) warn(env *cli.Env, paths snapshot.Paths) error {
	for _, state := range []*history.State{c.from, c.to} {
		if state.Torn {
			env.Warnf("files were changing while the snapshot of %s was taken, so it may be inexact", state.Name)
		}
	}
	if skipped := slices.Sorted(maps.Keys(c.skipped)); len(skipped) > 0 {
		env.Warnf("not compared: %q (%s)%s", skipped[0], c.skipped[skipped[0]], andMore(skipped))
	}

	var ignored []string
	coverage := c.to.Coverage()
	for _, change := range c.changes {
		if !change.New.IsZero() {
			continue
		}
		gap, err := coverage.Gap(change.Path, false)
		if err != nil {
			return err
		}
		if gap == snapshot.Ignored {
			ignored = append(ignored, change.Path)
		}
	}
	if len(ignored) > 0 {
		env.Warnf("shown as deleted, but ignored at %s and so perhaps still there: %q%s", c.to.Name, ignored[0], andMore(ignored))
	}

	for _, path := range paths {
		known, err := c.holds(path)
		if err != nil {
			return err
		}
		if !known {
			env.Warnf("%q is in neither snapshot", path)
		}
	}
	return nil
}

// holds reports whether either state has a file or folder at path.
func (c *comparison) holds(path string) (bool, error) {
	for _, state := range []*history.State{c.from, c.to} {
		if dir, err := state.Folder(path); err != nil || dir.Exists {
			return dir.Exists, err
		}
		if file, err := state.Lookup(path); err != nil || !file.IsZero() {
			return !file.IsZero(), err
		}
	}
	return false, nil
}

func andMore(paths []string) string {
	if len(paths) == 1 {
		return ""
	}
	return " and " + words.Count(len(paths)-1, "other file")
}
