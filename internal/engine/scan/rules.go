package scan

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"sync"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/vcs"
	"timemachine/internal/engine/repos"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/gitrepo"
	"timemachine/internal/git/ignore"
	"timemachine/internal/git/object"
)

var errWorktree = errors.New("a linked worktree is a project of its own")

// scope is all that decides which of a folder's entries are covered.
type scope struct {
	rules       *ignore.Rules
	rulesDigest digest
	// ignored is set inside a folder that was entered only for its tracked files.
	ignored bool

	repos         *enclosingRepo
	trackedDigest digest // of the stamps of their indexes, so none is parsed to compare it
}

// enclosingRepo is a repository around a folder, linked to the next one out.
type enclosingRepo struct {
	dir     string // its top level, from the project's root, if it lies inside
	prefix  string // the project's root, from its top level, if it lies outside
	tracked func() (*gitrepo.Tracked, error)
	outer   *enclosingRepo
}

func (s *scan) rootScope(ctx context.Context) scope {
	in := scope{rules: ignore.New(s.base), rulesDigest: s.lostDigest.number(s.base.Digest()), trackedDigest: emptyDigest}
	if s.repo != nil {
		in.enter(ctx, s.repo, "", s.base.Prefix)
	}
	return in
}

func (in *scope) enter(ctx context.Context, repo *gitrepo.Repo, dir, prefix string) {
	tracked := sync.OnceValues(func() (*gitrepo.Tracked, error) { return repo.Tracked(ctx) })
	in.repos = &enclosingRepo{dir, prefix, tracked, in.repos}
	in.trackedDigest = in.trackedDigest.text(dir).text(repo.IndexStamp())
}

// tracks reports whether any of the repositories tracks path or, for a folder,
// something in it. An error means that one which could not be read may.
func (r *enclosingRepo) tracks(path string, isDir bool) (yes bool, failure error) {
	for ; r != nil; r = r.outer {
		tracked, err := r.tracked()
		if err != nil {
			failure = err
			continue
		}
		name := snapshot.Join(r.prefix, strings.TrimPrefix(path[len(r.dir):], "/"))
		if tracked.Has(name) || isDir && tracked.HasUnder(name) {
			return true, nil
		}
	}
	return false, failure
}

// addRules extends the scope with the folder's own rule files and repository.
// The files are read every time, so that no cache can make a rule go unseen.
func (s *scan) addRules(ctx context.Context, p *folderVisit) error {
	p.sources = nil
	s.addLost(p)
	if p.hasGit {
		s.find(repos.Others(s.Root, p.path)...)
	}
	if p.hasGit && p.parent != nil {
		if err := s.addRepo(ctx, p); err != nil {
			return err
		}
	}
	for _, file := range snapshot.RuleFiles {
		if p.find(file.Name) != nil {
			if err := p.addSource(file.Kind, filepath.Join(s.Root, p.path, file.Name)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *scan) addRepo(ctx context.Context, p *folderVisit) error {
	repo, ok := gitrepo.At(filepath.Join(s.Root, p.path))
	if !ok {
		return nil
	}
	exclude := repo.InfoExclude()
	if target, err := disk.RealPath(exclude); err == nil {
		exclude = target // git follows a link here, though not at a .gitignore
	}
	text, err := ignore.ReadFile(ignore.Exclude, exclude)
	if err == nil {
		s.find(repos.Git(s.Root, repo, ignore.Base{Sources: []ignore.Source{{Kind: ignore.Exclude, Text: text}}}))
	}
	if repo.Linked() {
		return errWorktree
	}
	p.scope.enter(ctx, repo, p.path, "")
	p.add(ignore.Exclude, text)
	return err
}

func (p *folderVisit) addSource(kind ignore.Kind, file string) error {
	text, err := ignore.ReadFile(kind, file)
	p.add(kind, text)
	return err
}

func (p *folderVisit) add(kind ignore.Kind, text string) {
	if text != "" {
		source := ignore.Source{Kind: kind, Dir: p.path, Text: text}
		p.sources = append(p.sources, source)
		p.scope.rules = p.scope.rules.With(source)
		p.scope.rulesDigest = p.scope.rulesDigest.text(string(kind)).text(p.path).text(text)
	}
}

// judge applies the rules to the entries that are new, or whose verdict may
// have changed. It counts the files let in, and returns the folders to visit.
func (s *scan) judge(p folderVisit) (below []folderVisit) {
	newRules, newIndex := p.rules != p.scope.rulesDigest, p.tracked != p.scope.trackedDigest
	if newRules {
		p.markStale()
	}
	p.rules, p.tracked, p.files = p.scope.rulesDigest, p.scope.trackedDigest, 0
	for i := range p.entries {
		e := &p.entries[i]
		if newRules || e.state == fresh {
			e.verdict = p.scope.rules.Match(snapshot.Join(p.path, e.name), e.isDir)
			if e.verdict == ignore.Covered && p.scope.ignored {
				e.verdict = ignore.ByGit
			}
			p.admit(e)
		} else if e.state == noIndex {
			p.admit(e)
		} else if e.verdict == ignore.ByGit && newIndex {
			p.admit(e)
			s.learned.Store(true)
		}
		if e.sub != nil {
			if in := p.scopeOf(e); !s.passesOver(p.folder, e, in) {
				below = append(below, folderVisit{e.sub, snapshot.Join(p.path, e.name), in})
			}
		} else if e.state.admitted() {
			p.files++
		}
	}
	return below
}

// admit sets an entry's state from its verdict.
func (p *folderVisit) admit(e *entry) {
	covered := e.verdict == ignore.Covered
	var failure error
	if e.verdict == ignore.ByGit {
		covered, failure = p.scope.repos.tracks(snapshot.Join(p.path, e.name), e.isDir)
	}
	switch {
	case failure != nil:
		p.skipFile(e, noIndex)
	case !covered:
		p.skipFile(e, ignored)
	case object.IsGitAlias(e.name):
		p.skipFile(e, gitName)
	case vcs.Reserves(e.name):
		p.skipFile(e, vcsName)
	case e.state.admitted():
	case e.isDir:
		e.state, e.sub = entered, newFolder(p.folder)
	default:
		e.state = pending
	}
}

func (p *folderVisit) scopeOf(e *entry) scope {
	in := p.scope
	if e.verdict != ignore.Covered && !in.ignored {
		in.ignored, in.rulesDigest = true, in.rulesDigest.text("ignored")
	}
	return in
}
