// Package ignore decides which paths of a project are left out of snapshots.
package ignore

import (
	"path"
	"slices"
	"strings"
	"sync"

	"timemachine/internal/git/wildmatch"
)

// Verdict says whether a path is left out, and by whose rule.
type Verdict uint8

// The verdicts.
const (
	Covered Verdict = iota
	ByGit           // by git's rules or by its name; being tracked overrides this
	ByOwn           // by .tmignore or the setting, even when tracked
)

// Rules is the rule set in force in one folder. It is immutable and safe for
// concurrent use.
type Rules struct {
	prefix            string // Base.Prefix with a final slash, or ""
	fold, newGit      bool
	exclude, git, own *layer // each strongest first
}

// layer is one source, linked to the next weaker one of its kind.
type layer struct {
	dir      string // from the top level, with a final slash, or ""
	patterns func() *patternList
	weaker   *layer
}

// New returns the rules of b. No source is compiled until a match needs it.
func New(b Base) *Rules {
	plain := Rules{fold: b.IgnoreCase, newGit: slices.Contains(b.Sources, since252)}
	plain.prefix = plain.folder(b.Prefix)
	rules := plain
	// When the repository ignores the whole project, the "*" or "tmp/**" that does
	// so would leave nothing to record. Its narrower rules still hold.
	rootIgnored := sync.OnceValue(func() bool { return plain.ignoresRoot() })
	for _, s := range b.Sources {
		dir := plain.folder(s.Dir)
		parsed := sync.OnceValue(func() *patternList { return newPatternList(parse(s, plain.fold, plain.newGit)) })
		plain.push(s.Kind, dir, parsed)
		rules.push(s.Kind, dir, sync.OnceValue(func() *patternList {
			if root, ok := strings.CutPrefix(rules.prefix, dir); ok && root != "" && rootIgnored() {
				return parsed().withoutBlankets(strings.TrimSuffix(root, "/"))
			}
			return parsed()
		}))
	}
	return &rules
}

// With returns r with s on top, in constant time. s.Dir is relative to the
// project; a folder's sources must be added after those of its parents.
func (r *Rules) With(s Source) *Rules {
	child := *r
	child.push(s.Kind, r.prefix+r.folder(s.Dir), sync.OnceValue(func() *patternList {
		return newPatternList(parse(s, r.fold, r.newGit))
	}))
	return &child
}

// Match judges one entry, given by its project-relative path. It does not look
// at the entry's parents: the caller has found them covered on its way down.
func (r *Rules) Match(entry string, isDir bool) Verdict {
	full := r.prefix + r.folded(entry)
	own := r.own.find(full, isDir)
	switch {
	case own.ignores():
		return ByOwn
	case alwaysLeftOut(path.Base(entry)), own == nil && r.gitIgnores(full, isDir):
		return ByGit
	}
	return Covered
}

func alwaysLeftOut(name string) bool {
	return name == "node_modules" || name == ".venv" || name == "venv" || name == "__pycache__"
}

func (r *Rules) gitIgnores(full string, isDir bool) bool {
	if p := r.git.find(full, isDir); p != nil {
		return p.ignores()
	}
	return r.exclude.find(full, isDir).ignores()
}

// ignoresRoot reports whether git ignores the root or a folder above it.
func (r *Rules) ignoresRoot() bool {
	for i := range len(r.prefix) {
		if r.prefix[i] == '/' && r.gitIgnores(r.prefix[:i], true) {
			return true
		}
	}
	return false
}

// find returns the strongest pattern that matches, or nil.
func (l *layer) find(full string, isDir bool) *pattern {
	for ; l != nil; l = l.weaker {
		if below, ok := strings.CutPrefix(full, l.dir); ok {
			if p := l.patterns().last(below, isDir); p != nil {
				return p
			}
		}
	}
	return nil
}

func (r *Rules) push(kind Kind, dir string, patterns func() *patternList) {
	switch kind {
	case Exclude:
		r.exclude = &layer{dir, patterns, r.exclude}
	case Git:
		r.git = &layer{dir, patterns, r.git}
	case Own:
		r.own = &layer{dir, patterns, r.own}
	}
}

func (r *Rules) folder(dir string) string {
	if dir == "" {
		return ""
	}
	return r.folded(dir) + "/"
}

func (r *Rules) folded(s string) string {
	if r.fold {
		return wildmatch.Fold(s)
	}
	return s
}
