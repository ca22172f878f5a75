package snapshot

import (
	"slices"

	"timemachine/internal/base/vcs"
	"timemachine/internal/git/ignore"
	"timemachine/internal/git/object"
)

// Ignored is the reason given for a path that an ignore rule leaves out.
const Ignored = "ignored"

// Coverage answers whether a snapshot would have held a path, had it existed.
// Only then does the path's absence from the snapshot mean anything.
type Coverage struct {
	snap  *Snapshot
	extra map[string][]ignore.Source
	rules map[string]*ignore.Rules // by folder; nil for one that is ignored
}

// Coverage returns the rules that were in force when s was taken.
func (s *Snapshot) Coverage() *Coverage {
	c := &Coverage{snap: s, extra: map[string][]ignore.Source{}, rules: map[string]*ignore.Rules{}}
	for _, source := range s.manifest.Rules {
		c.extra[source.Dir] = append(c.extra[source.Dir], source)
	}
	return c
}

// Gap says why the snapshot would not have held path; "" if it would.
// A file that is only covered because git tracks it counts as ignored.
func (c *Coverage) Gap(path string, isDir bool) (string, error) {
	if reason := c.snap.manifest.SkipReason(path); reason != "" {
		return reason, nil
	}
	for name := path; name != ""; name = Parent(name) {
		if object.IsGitAlias(Base(name)) {
			return GitName, nil
		}
	}
	if vcs.Within(path) {
		return VCSName, nil
	}
	rules, err := c.in(Parent(path))
	if err != nil {
		return "", err
	}
	if rules == nil || rules.Match(path, isDir) != ignore.Covered {
		return Ignored, nil
	}
	return "", nil
}

func (c *Coverage) in(dir string) (*ignore.Rules, error) {
	rules, ok := c.rules[dir]
	if ok {
		return rules, nil
	}
	if dir == "" {
		rules = ignore.New(c.snap.manifest.Base)
	} else {
		var err error
		if rules, err = c.in(Parent(dir)); err != nil {
			return nil, err
		}
		if rules == nil || rules.Match(dir, true) != ignore.Covered {
			c.rules[dir] = nil
			return nil, nil
		}
	}
	sources := slices.Clone(c.extra[dir])
	for _, file := range RuleFiles {
		f, err := c.snap.Lookup(Join(dir, file.Name))
		if err != nil {
			return nil, err
		}
		if f.IsZero() || f.Mode == object.Symlink {
			continue
		}
		_, text, err := c.snap.db.Read(f.ID)
		if err != nil {
			return nil, err
		}
		sources = append(sources, ignore.Source{Kind: file.Kind, Dir: dir, Text: string(text)})
	}
	for _, source := range sources {
		if !source.Legible() {
			// An earlier release may have obeyed it, so any absent path may have been ignored.
			rules = nil
			break
		}
		rules = rules.With(source)
	}
	c.rules[dir] = rules
	return rules, nil
}

// RuleFiles are the files that add ignore rules to their folder.
var RuleFiles = [...]struct {
	Name string
	Kind ignore.Kind
}{{".gitignore", ignore.Git}, {".tmignore", ignore.Own}}

// IsRuleFile reports whether path names one of RuleFiles.
func IsRuleFile(path string) bool {
	for _, file := range RuleFiles {
		if Base(path) == file.Name {
			return true
		}
	}
	return false
}
