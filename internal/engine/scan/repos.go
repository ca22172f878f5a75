package scan

import (
	"fmt"
	"sync"

	"timemachine/internal/engine/repos"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/gitrepo"
	"timemachine/internal/git/ignore"
)

// recall finds out which repositories are lost, and keeps their rules in force.
func (s *scan) recall() {
	if s.repo != nil {
		s.find(repos.Git(s.Root, s.repo, s.base.WithoutOwn()))
	}
	s.known, s.lost, s.lostDigest = repos.Load(s.ReposFile), map[string][]repos.Repo{}, emptyDigest
	s.known.Check(s.Root, s.found...)
	s.lostTracked = sync.OnceValues(func() (*gitrepo.Tracked, error) { return s.known.Tracked(), nil })
	for _, r := range s.known.Lost {
		if !r.IsGit() {
			continue
		}
		s.lost[r.Dir()] = append(s.lost[r.Dir()], r)
		s.lostDigest = s.lostDigest.text(r.Dir()).number(r.Rules.Digest())
		if r.Dir() == "" {
			s.base = s.base.Over(r.Rules)
		}
	}
}

// addLost extends the scope as the folder's lost repositories did.
func (s *scan) addLost(p *folderVisit) {
	lost := s.lost[p.path]
	if len(lost) == 0 {
		return
	}
	p.scope.repos = &enclosingRepo{p.path, p.path, s.lostTracked, p.scope.repos}
	if p.parent == nil {
		return // the root's rules are in the base
	}
	for _, r := range lost {
		for _, source := range r.Rules.Sources {
			p.add(source.Kind, source.Text)
		}
	}
}

func (s *scan) find(found ...repos.Repo) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.found = append(s.found, found...)
}

// saveRepos stores what a later scan needs should a repository be gone by then.
// An unchanged snapshot has the same rules and files, and so the same forced ones.
func (s *scan) saveRepos(top *folder, newSnapshot bool) error {
	if s.ReposFile == "" || !newSnapshot && !s.known.Changed() {
		return nil
	}
	if err := s.known.Save(top.appendForced(nil, "")); err != nil {
		return fmt.Errorf("remember the project's repositories: %w", err)
	}
	return nil
}

// appendForced adds the files that git's rules leave out and its index lets in.
func (f *folder) appendForced(paths []string, dir string) []string {
	if t := f.watched; t != nil && !t.visited && !t.asksIndex {
		return paths
	}
	for i := range f.entries {
		if e := &f.entries[i]; e.sub != nil {
			paths = e.sub.appendForced(paths, snapshot.Join(dir, e.name))
		} else if e.verdict == ignore.ByGit && e.state.admitted() {
			paths = append(paths, snapshot.Join(dir, e.name))
		}
	}
	return paths
}
