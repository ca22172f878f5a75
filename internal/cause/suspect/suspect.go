// Package suspect ranks changed files by how likely each is to have caused a
// failure. It reads snapshots and runs nothing, so its answer is a clue.
package suspect

import (
	"cmp"
	"fmt"
	"slices"

	"timemachine/internal/base/linediff"
	"timemachine/internal/cause/outline"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
)

// Change is a file that differs between the passing run and the failing one.
type Change struct {
	snapshot.Change
	// Steps changed it, in rising order.
	Steps []int
	// Earlier are the steps of earlier sessions that did, as ID:N.
	Earlier []string
	// ByRun says that only test runs changed it.
	ByRun bool
}

// Suspect is a change with the case against it.
type Suspect struct {
	Change
	// Score orders the suspects of one failure and has no unit.
	Score float64
	// Evidence is in words, the weightiest first.
	Evidence []string
	// Hunk is the part of the change most likely to matter, and Line where that
	// is in the failing version. A file that was not read as text has neither.
	Hunk string
	Line int
	// Reached says that the hunk changes what the code under test does, where the failing tests may run it.
	Reached bool
	// Edit is the lines of the hunk.
	Edit linediff.Edit
	// Leads has each run of changed lines, in the file's order, or else the whole file.
	Leads []Lead
}

// Lead is a place where the cause may be.
type Lead struct {
	Path string
	// First and Last are lines of the failing version. Where lines were only removed, both are the line after.
	First, Last int
	Score       float64
}

// Rank returns every change, the likeliest cause first. files is the project as the failing run saw it.
func Rank(db *object.DB, files *snapshot.Snapshot, changes []Change, failure Failure) ([]Suspect, error) {
	if len(changes) == 0 {
		return nil, nil
	}
	p, err := openProject(db, files)
	if err != nil {
		return nil, fmt.Errorf("list the files of the failing run: %w", err)
	}
	revisions := readRevisions(p, changes, failure)
	j := newJudge(p, locateFailure(p, failure), changes)
	suspects := make([]Suspect, len(changes))
	for i, c := range changes {
		suspects[i] = j.weigh(c, revisions[c.Path])
	}
	if p.err != nil {
		return nil, fmt.Errorf("read the changed files: %w", p.err)
	}
	slices.SortStableFunc(suspects, func(a, b Suspect) int { return cmp.Compare(b.Score, a.Score) })
	return suspects, nil
}

// readRevisions reads as many changes as the bound allows: first those that
// the failure mentions, then those of the steps that changed the fewest files.
func readRevisions(p *project, changes []Change, failure Failure) map[string]*revision {
	mentioned, sizes := map[string]bool{}, map[int]int{}
	for _, word := range outline.Words(failure.Output) {
		mentioned[word] = true
	}
	for _, c := range changes {
		for _, n := range c.Steps {
			sizes[n]++
		}
	}
	order := map[string]int{}
	for _, c := range changes {
		if !mentioned[outline.Stem(c.Path)] {
			order[c.Path] = len(changes)
			for _, n := range c.Steps {
				order[c.Path] = min(order[c.Path], sizes[n])
			}
		}
	}
	changes = slices.Clone(changes)
	slices.SortStableFunc(changes, func(a, b Change) int { return order[a.Path] - order[b.Path] })
	revisions, spent := map[string]*revision{}, 0
	for _, c := range head(changes, maxContextFiles/2) {
		if spent > maxChangedBytes {
			break
		}
		before, oldIsText := p.read(c.Old.ID)
		after, newIsText := p.read(c.New.ID)
		if spent += len(before) + len(after); oldIsText && newIsText {
			revisions[c.Path] = newRevision(c.Path, before, after)
			p.keep(revisions[c.Path].new)
		}
	}
	return revisions
}
