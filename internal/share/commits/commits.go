// Package commits turns the agent's changes that still stand into git commits on top of
// the project's HEAD. It makes them in a repository of its own, and only reads the user's.
package commits

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"

	"timemachine/internal/base/fail"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
)

// Request says which commits to make.
type Request struct {
	History *history.History
	// Groups are as typed: t1, t1,t3 or t1..t3. With none, each turn is a group.
	Groups []string
	// Messages replace those of the first commits; an empty one replaces nothing.
	Messages []string
	Exclude  snapshot.Paths
	// Turns has the prompts, masked.
	Turns map[int]timeline.Turn
	// Mbox asks for patches in place of a bundle.
	Mbox bool
}

// Commit is one commit that was made.
type Commit struct {
	ID      string `json:"id"`
	Subject string `json:"subject"`
	Turns   []int  `json:"turns"`
	Steps   []int  `json:"steps"`
	// Paths are from the project's root.
	Paths []string `json:"paths"`

	message string
	files   tree
}

// Result is the commits, and the way to take them in.
type Result struct {
	Session string `json:"session"`
	// Base is the commit that they stand on; "" on a branch that has none yet.
	Base    string    `json:"base"`
	Commits []*Commit `json:"commits"`
	LeftOut []LeftOut `json:"left_out"`
	// File is the bundle or the patches. It lies in Dir, a new temporary folder.
	File string `json:"file,omitempty"`
	Dir  string `json:"-"`
	// LFS says that the commits point to Git LFS objects that the repository lacks.
	LFS  bool   `json:"-"`
	Take string `json:"take"`
}

// tree has files as git stores them, by their path from the project's root. A zero File is an absent one.
type tree map[string]snapshot.File

// maker is one run of Make.
type maker struct {
	Request
	merger
	git      *workshop
	steps    []timeline.Step
	now      *snapshot.Snapshot
	coverage *snapshot.Coverage
	// edits has the agent's changes to each path, oldest first.
	edits map[string][]*edit
	// others has the last step in which someone else changed each path.
	others map[string]*timeline.Step
	// dirty lists the paths without edits that may differ from HEAD.
	dirty []string
	// head, disk and tip hold the paths of edits: in HEAD, as they are now, and after the commits so far.
	head, disk, tip tree
	left            leftOuts
}

// Make makes the commits. If nothing is left to commit, the Result has none, and no File.
// A group that cannot stand by itself gives a *DependsError.
func Make(ctx context.Context, r Request) (*Result, error) {
	h := r.History
	m := &maker{Request: r, merger: merger{db: h.Store.DB}, edits: map[string][]*edit{}, others: map[string]*timeline.Step{}, left: leftOuts{}}
	var err error
	if m.steps, err = h.Steps(h.Session); err != nil {
		return nil, err
	}
	groups, err := m.groups()
	if err != nil {
		return nil, err
	}
	if m.git, err = openWorkshop(ctx, h.Store); err != nil {
		return nil, err
	}
	defer os.RemoveAll(m.git.dir)
	now, err := h.Resolve(ctx, history.Now)
	if err != nil {
		return nil, err
	}
	m.now, m.coverage = now.Snapshot, now.Coverage()
	m.db.KeepInMemory() // what is merged and converted here is no part of the history
	for _, stage := range []func(context.Context) error{m.gather, m.convert, m.sift} {
		if err := stage(ctx); err != nil {
			return nil, err
		}
	}
	result := &Result{Session: h.Session.ID, Base: m.git.head}
	if result.Commits, err = m.build(groups); m.err != nil || err != nil {
		return nil, cmp.Or(m.err, err)
	}
	if err := m.noteOthers(ctx); err != nil {
		return nil, err
	}
	if result.LeftOut = m.left.list(); len(result.Commits) == 0 {
		return result, nil
	}
	if len(r.Messages) > len(result.Commits) {
		return nil, fail.Usage("there are %d messages, and commits for only %d", len(r.Messages), len(result.Commits)).
			Hint("give -m once for each commit, in order; run without -m to see the commits")
	}
	for i, c := range result.Commits {
		m.word(c, i)
	}
	return result, m.deliver(ctx, result)
}

func sortedPaths[V any](byPath map[string]V) []string { return slices.Sorted(maps.Keys(byPath)) }
