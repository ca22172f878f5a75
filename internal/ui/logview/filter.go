package logview

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"timemachine/internal/base/fail"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
)

// Filter selects the steps that meet all of its conditions. The zero Filter selects every step.
type Filter struct {
	// Branch selects the steps that lead to that branch's last one.
	Branch string
	// Tools selects calls of any of these, in any letter case.
	Tools []string
	// Failed selects errors, denials, interruptions and failing tests.
	Failed bool
	// Paths selects the steps that changed or named one of these.
	Paths snapshot.Paths
	// Text selects the steps that changed how often it occurs in a file, of Paths if given.
	Text string
	// Since and Until, unless zero, select the steps that ended between them.
	Since, Until time.Time
	// Unsearched, if set, is told of each step whose files are gone, which is otherwise an error.
	Unsearched func(*timeline.Step)
}

// IsZero reports whether the filter selects every step.
func (f Filter) IsZero() bool {
	return f.Branch == "" && len(f.Tools) == 0 && !f.Failed && len(f.Paths) == 0 && f.Text == "" && f.Since.IsZero() && f.Until.IsZero()
}

func (f Filter) during(t time.Time) bool {
	return !t.Before(f.Since) && (f.Until.IsZero() || !t.After(f.Until))
}

// Apply selects from all the steps of a session.
func (f Filter) Apply(st *store.Store, steps []timeline.Step) ([]timeline.Step, error) {
	if f.IsZero() {
		return steps, nil
	}
	if f.Branch != "" {
		var err error
		if steps, err = lineage(steps, f.Branch); err != nil {
			return nil, err
		}
	}
	var kept []timeline.Step
	for i := range steps {
		step := &steps[i]
		isTool := func(tool string) bool { return strings.EqualFold(tool, step.Tool) }
		if !f.during(step.Time) || f.Failed && !failed(step) || len(f.Tools) > 0 && !slices.ContainsFunc(f.Tools, isTool) {
			continue
		}
		if ok, err := f.touches(st, step); err != nil {
			return nil, err
		} else if ok {
			kept = append(kept, *step)
		}
	}
	if f.Text != "" {
		return f.search(st.DB, kept)
	}
	return kept, nil
}

func lineage(steps []timeline.Step, branch string) ([]timeline.Step, error) {
	var known []string
	for _, step := range slices.Backward(steps) {
		if step.Branch == branch {
			return history.Lineage(steps, step.N), nil
		}
		if !slices.Contains(known, step.Branch) {
			known = append(known, step.Branch)
		}
	}
	slices.Sort(known)
	return nil, fail.New("this session has no branch %q", branch).Hint("use one of: %s", strings.Join(known, ", "))
}

func failed(step *timeline.Step) bool {
	return step.Status == timeline.Error || step.Status == timeline.Denied || step.Status == timeline.Interrupted ||
		step.Test != nil && step.Test.Verdict == timeline.Fail
}

func (f Filter) touches(st *store.Store, step *timeline.Step) (bool, error) {
	either := func(path, from string) bool { return f.Paths.Match(path) || from != "" && f.Paths.Match(from) }
	if len(f.Paths) == 0 || slices.ContainsFunc(step.Files, func(c timeline.File) bool { return either(c.Name(), c.OldName()) }) {
		return true, nil
	}
	if slices.ContainsFunc(step.Ignored, func(c timeline.IgnoredChange) bool { return f.Paths.Match(c.Name()) }) {
		return true, nil
	}
	for _, path := range step.Paths {
		for _, dir := range []string{step.Cwd, st.Root} {
			if !filepath.IsAbs(path) {
				path = filepath.Join(dir, path)
			}
		}
		// A name counts as given, and as what its symlinks lead to.
		resolved := filepath.Join(store.Resolve(filepath.Dir(path)), filepath.Base(path))
		for _, name := range []string{filepath.Clean(path), resolved, store.Resolve(path)} {
			if rel, ok := st.Rel(name); ok && f.Paths.Match(rel) {
				return true, nil
			}
		}
	}
	if step.FilesTotal <= len(step.Files) {
		return false, nil
	}
	changes, err := Changes(st.DB, step)
	return slices.ContainsFunc(changes, func(c snapshot.Change) bool { return either(c.Path, c.From) }), err
}
