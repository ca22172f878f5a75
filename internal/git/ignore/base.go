package ignore

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"timemachine/internal/git/gitrepo"
)

// Base holds every rule that comes from outside the project's files. It passes
// through JSON byte for byte.
type Base struct {
	Prefix     string // the root's path below the repository's top level
	IgnoreCase bool
	Sources    []Source // each Dir is relative to the top level
}

// since252 is a source without rules. It keeps with a snapshot how its git read
// "a**/b", so that a later git does not change what the snapshot covered.
var since252 = Source{Kind: Exclude, Text: "# as git 2.52 reads them"}

// LoadBase reads the global excludes file, info/exclude and the .gitignore files
// above root, and adds the patterns of extra, anchored at root. repo is nil for
// a project outside any repository.
func LoadBase(root string, repo *gitrepo.Repo, config gitrepo.Config, extra []string) (Base, error) {
	b := Base{IgnoreCase: repo != nil && config.IgnoreCase}
	if !config.Before252 {
		b.Sources = []Source{since252}
	}
	excludes, top := config.ExcludesFile, root
	if repo != nil {
		top = repo.Top
	}
	if excludes != "" && !filepath.IsAbs(excludes) {
		excludes = top + "/" + excludes
	}
	if err := b.add(Exclude, "", excludes, 0); err != nil {
		return Base{}, err
	}
	if repo != nil {
		if err := b.addRepo(root, repo); err != nil {
			return Base{}, err
		}
	}
	if len(extra) > 0 {
		b.Sources = append(b.Sources, Source{Kind: Own, Dir: b.Prefix, Text: strings.Join(extra, "\n")})
	}
	return b, nil
}

func (b *Base) addRepo(root string, repo *gitrepo.Repo) error {
	below, err := filepath.Rel(repo.Top, root)
	if err != nil || !filepath.IsLocal(below) {
		return fmt.Errorf("project %q is not inside the repository %q", root, repo.Top)
	}
	if err := b.add(Exclude, "", repo.InfoExclude(), 0); err != nil || below == "." {
		return err
	}
	for name := range strings.SplitSeq(below, "/") {
		if err := b.add(Git, b.Prefix, filepath.Join(repo.Top, b.Prefix, ".gitignore"), syscall.O_NOFOLLOW); err != nil {
			return err
		}
		b.Prefix = path.Join(b.Prefix, name)
	}
	return nil
}

func (b *Base) add(kind Kind, dir, file string, flag int) error {
	text, err := readFile(kind, file, flag)
	if errors.Is(err, fs.ErrPermission) {
		return nil // git goes on without it too, as in a sandbox that hides the home folder
	}
	if text != "" {
		b.Sources = append(b.Sources, Source{Kind: kind, Dir: dir, Text: text})
	}
	return err
}

// WithoutOwn returns b with git's rules alone.
func (b Base) WithoutOwn() Base {
	b.Sources = slices.DeleteFunc(slices.Clone(b.Sources), func(s Source) bool { return s.Kind == Own || s == since252 })
	return b
}

// Over returns b on top of the rules that the same root had under another repository.
func (b Base) Over(old Base) Base {
	both := Base{Prefix: b.Prefix, IgnoreCase: b.IgnoreCase || old.IgnoreCase}
	// Each prefix is an end of the root's path, so the longer one ends in the shorter.
	if len(old.Prefix) > len(b.Prefix) {
		both.Prefix = old.Prefix
	}
	if slices.Contains(b.Sources, since252) {
		both.Sources = []Source{since252}
	}
	for _, base := range []Base{old, b} {
		for _, s := range base.Sources {
			if s != since252 {
				s.Dir = path.Join(strings.TrimSuffix(both.Prefix, base.Prefix), s.Dir)
			}
			if !slices.Contains(both.Sources, s) {
				both.Sources = append(both.Sources, s)
			}
		}
	}
	return both
}

// Digest sums up b, to tell whether the rules have changed.
func (b Base) Digest() uint64 {
	data := fmt.Appendf(nil, "%d:%s%t", len(b.Prefix), b.Prefix, b.IgnoreCase)
	for _, s := range b.Sources {
		data = fmt.Appendf(data, "%s %d:%s%d:%s", s.Kind, len(s.Dir), s.Dir, len(s.Text), s.Text)
	}
	h := fnv.New64a()
	h.Write(data)
	return h.Sum64()
}

type baseJSON struct {
	Prefix     rawString `json:"prefix,omitempty"`
	IgnoreCase bool      `json:"ignore_case,omitempty"`
	Sources    []Source  `json:"sources,omitempty"`
}

// MarshalJSON implements [json.Marshaler].
func (b Base) MarshalJSON() ([]byte, error) {
	return json.Marshal(baseJSON{rawString(b.Prefix), b.IgnoreCase, b.Sources})
}

// UnmarshalJSON implements [json.Unmarshaler].
func (b *Base) UnmarshalJSON(data []byte) error {
	var j baseJSON
	err := json.Unmarshal(data, &j)
	*b = Base{string(j.Prefix), j.IgnoreCase, j.Sources}
	return err
}
