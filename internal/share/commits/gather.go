package commits

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/gitrepo"
	"timemachine/internal/session/history"
	"timemachine/internal/session/standing"
	"timemachine/internal/session/timeline"
	"timemachine/internal/undo/revert"
)

// edit is what one of the agent's steps did to one path.
type edit struct {
	step     *timeline.Step
	path     string
	old, new snapshot.File
	// from is the removal of the old name, if the edit gave a file this one.
	from *edit
	// out is set if the edit is left out, and made once a commit holds it.
	out  Reason
	made bool
}

func (e *edit) pending() bool { return e.out == "" && !e.made }

func (m *maker) leave(e *edit, reason Reason) {
	if e.pending() {
		e.out = reason
		m.left.add(reason, e.step, e.path)
	}
}

// gather finds the edits of the steps that stand, and the paths that others changed.
func (m *maker) gather(ctx context.Context) error {
	st := m.History.Store
	if err := standing.Fill(st, m.steps); err != nil {
		return err
	}
	var steps []*timeline.Step
	for i := range m.steps {
		step := &m.steps[i]
		if step.ByAgent() {
			if m.usable(step) {
				steps = append(steps, step)
			}
		} else if step.Kind != timeline.Baseline && step.Kind != timeline.Restored || m.bringsIn(step) {
			for _, path := range history.PathsOf(st.DB, step) {
				m.others[path] = step
			}
		}
	}
	work, err := revert.Request{Store: st, Session: m.History.Session}.OwnWork(ctx, steps, m.now)
	for i := 0; err == nil && i < len(steps); i++ {
		err = m.addWork(steps[i], work[i])
	}
	return err
}

// bringsIn reports whether a step is a pick that stands, of work that no turn of this session did.
func (m *maker) bringsIn(step *timeline.Step) bool {
	foreign := func(ref string) bool { return !strings.HasPrefix(ref, step.Session+":") }
	return revert.PickStands(m.History.Store, step) && (step.Restore.Fork != nil || slices.ContainsFunc(step.Restore.Picks, foreign))
}

// usable reports whether a step has changes to commit, and lists those that it cannot give.
func (m *maker) usable(step *timeline.Step) bool {
	for _, c := range step.Ignored {
		m.left.add(Ignored, step, c.Name())
	}
	switch {
	case step.Standing == timeline.Undone:
		m.left.add(Undone, step, history.PathsOf(m.db, step)...)
	case step.SnapshotError != "", step.Expired && step.FilesTotal > 0:
		m.left.add(Unknown, step, history.PathsOf(m.db, step)...)
	default:
		for _, skip := range step.Skipped {
			m.leaveUnknown(step, skip.Name())
		}
		return step.Before != step.Snapshot
	}
	return false
}

// leaveUnknown lists a path that a step's snapshots lack. That is also so when the step changed whether git ignores it.
func (m *maker) leaveUnknown(step *timeline.Step, path string) {
	reason := Unknown
	gap, _ := m.coverage.Gap(path, false) // it is listed either way
	if gap == snapshot.Ignored && !m.now.Has(path) || slices.ContainsFunc(step.Ignored, func(c timeline.IgnoredChange) bool { return c.Name() == path }) {
		reason = Ignored
	}
	m.left.add(reason, step, path)
}

func (m *maker) addWork(step *timeline.Step, work revert.Work) (err error) {
	for path := range work.Unknown {
		m.leaveUnknown(step, path)
	}
	var undone map[string]bool
	if step.Standing == timeline.Partly {
		if undone, err = standing.UndonePaths(m.History.Store, step); err != nil {
			return err
		}
	}
	add := func(e *edit) *edit {
		if undone[e.path] {
			m.left.add(Undone, step, e.path)
			return nil
		}
		m.edits[e.path] = append(m.edits[e.path], e)
		return e
	}
	for _, c := range work.Changes {
		if c.From == "" {
			add(&edit{step: step, path: c.Path, old: c.Old, new: c.New})
		} else {
			add(&edit{step: step, path: c.Path, new: c.New, from: add(&edit{step: step, path: c.From, old: c.Old})})
		}
	}
	return nil
}

// convert drops the paths that git would not add, and puts every version of the rest as git would store it.
func (m *maker) convert(ctx context.Context) (err error) {
	if m.dirty, err = m.git.listHead(ctx); err != nil {
		return err
	}
	nested := m.nestedRepositories()
	err = m.now.Walk(nil, func(path string, _ snapshot.File) error {
		if _, tracked := m.git.entries[path]; !tracked && !nested(path) {
			m.dirty = append(m.dirty, path)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if m.head, err = m.git.readHead(ctx, set(append(sortedPaths(m.edits), m.dirty...))); err != nil {
		return err
	}
	m.dirty, m.disk = slices.DeleteFunc(m.dirty, func(path string) bool { return m.edits[path] != nil }), tree{}
	for _, path := range sortedPaths(m.edits) {
		edits := m.edits[path]
		is, err := m.now.Lookup(path)
		gap := ""
		if err == nil && is.IsZero() {
			gap, err = m.coverage.Gap(path, false)
		}
		if err != nil {
			return err
		}
		var reason Reason
		switch {
		case nested(path):
			reason = Nested
		case len(m.Exclude) > 0 && m.Exclude.Match(path):
			reason = Excluded
		case gap == snapshot.Ignored && m.head[path].IsZero():
			reason = Ignored
		case gap != "" && gap != snapshot.Ignored:
			reason = Unknown
		}
		if reason != "" {
			for _, e := range edits {
				m.leave(e, reason)
			}
			delete(m.edits, path)
			continue
		}
		versions := []*snapshot.File{&is}
		for _, e := range edits {
			versions = append(versions, &e.old, &e.new)
		}
		for _, f := range versions {
			if *f, err = m.git.clean(ctx, path, *f, m.head[path]); err != nil {
				return err
			}
		}
		m.disk[path] = is
	}
	return nil
}

// nestedRepositories returns a test for the paths that lie in a submodule, in another
// repository, or in one that has since been deleted with its folder.
func (m *maker) nestedRepositories() func(path string) bool {
	known := map[string]bool{}
	for i := range m.steps {
		for _, lost := range m.steps[i].LostRepos {
			if dir := snapshot.Parent(lost.Name()); !m.now.Has(dir) {
				known[dir] = true
			}
		}
	}
	return func(path string) bool {
		for dir := snapshot.Parent(path); dir != ""; dir = snapshot.Parent(dir) {
			if _, ok := known[dir]; !ok {
				_, known[dir] = gitrepo.At(filepath.Join(m.History.Store.Root, dir))
			}
			// As in git, a folder whose files are tracked stays the project's own.
			if slices.Contains(m.git.submodules, dir) || known[dir] && !m.git.folders[dir] {
				return true
			}
		}
		return false
	}
}
