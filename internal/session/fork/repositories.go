package fork

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/gitcopy"
	"timemachine/internal/git/gitrepo"
)

// addRepositories gives the fork a repository for the project's, and one for each inside it.
func (m *maker) addRepositories(ctx context.Context) error {
	type made struct {
		*gitcopy.Source
		head string
	}
	var outer []made
	if m.repo != nil {
		source, err := gitcopy.Read(ctx, m.repo)
		if err != nil {
			return err
		}
		at, err := source.Keep(ctx, m.stage, m.part, m.state.Head, m.moment())
		if err != nil {
			return err
		}
		if at.Head != m.state.Head {
			m.note(".git", "at today's HEAD, since the step's commit is gone")
		}
		m.Git, outer = &at, append(outer, made{source, at.Head})
	}
	slices.SortFunc(m.nested, func(a, b *gitrepo.Repo) int { return strings.Compare(a.Top, b.Top) }) // parents first
	for _, repo := range m.nested {
		dir, _ := m.from.Rel(repo.Top)
		source, err := gitcopy.Read(ctx, repo)
		if err != nil {
			m.note(snapshot.Join(dir, ".git"), "not copied: git cannot read it")
			continue
		}
		// No step records this HEAD, but a submodule's is in its parent's commit.
		var pinned string
		for _, parent := range outer {
			if snapshot.Within(repo.Top, parent.Top) {
				pinned = parent.Submodule(ctx, parent.head, repo.Top[len(parent.Top)+1:])
			}
		}
		at, err := source.Keep(ctx, filepath.Join(m.staged, dir), "", cmp.Or(pinned, repo.Head()), time.Now())
		if err != nil {
			return err
		}
		if at.Head != pinned {
			m.note(snapshot.Join(dir, ".git"), "a nested repository, at today's HEAD")
		}
		outer = append(outer, made{source, at.Head})
	}
	return nil
}

// moment is when the files were as the state has them.
func (m *maker) moment() time.Time {
	step := m.state.Step
	if m.state.Before {
		return step.Time.Add(-time.Duration(step.DurationMS) * time.Millisecond)
	}
	return step.Time
}
