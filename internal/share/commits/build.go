package commits

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"timemachine/internal/engine/snapshot"
)

// DependsError says that a group's change to a file stands on one that no commit before it holds.
type DependsError struct {
	Group, Path string
	// On names the turns that it needs. With none, it needs changes that are not the agent's, or are undone.
	On []string
	// Regrouped is the groups with those turns joined to this one.
	Regrouped []string
	// Untracked says that HEAD has no such file.
	Untracked bool
}

func (e *DependsError) Error() string {
	if len(e.On) == 0 {
		return fmt.Sprintf("%s depends on uncommitted changes to %q that are left out, such as your own", e.Group, e.Path)
	}
	return fmt.Sprintf("%s depends on what %s did to %q, which no commit before it holds", e.Group, strings.Join(e.On, " and "), e.Path)
}

// build makes each group's edits on top of the last. A group that changes nothing gives no commit.
func (m *maker) build(groups []group) ([]*Commit, error) {
	byStep, place := map[int][]*edit{}, map[int]int{}
	for _, path := range sortedPaths(m.edits) {
		for _, e := range m.edits[path] {
			byStep[e.step.N] = append(byStep[e.step.N], e)
		}
	}
	for i, g := range groups {
		for _, step := range g.steps {
			place[step.N] = i
		}
	}
	m.tip = maps.Clone(m.head)
	commits := []*Commit{}
	for i, g := range groups {
		before := tree{}
		var made []*edit
		for _, step := range g.steps {
			// A rename reads the old name, which the same step removes.
			writes := tree{}
			for _, e := range byStep[step.N] {
				if !e.pending() {
					continue
				}
				// A change next to a missing turn's builds on it. One next to the user's lines does not.
				f, ok := m.apply(mergeLines, e, m.tip[e.path])
				if !ok && len(m.needs(e)) == 0 {
					f, ok = m.apply(mergeBeside, e, m.tip[e.path])
				}
				// An edit that only takes back an earlier one finds nothing to do, but must still come after it.
				early := f == m.tip[e.path] && slices.ContainsFunc(m.missing(e), func(d *edit) bool { return place[d.step.N] > i })
				if !ok || early {
					return nil, m.depends(groups, i, e, early)
				}
				if _, seen := before[e.path]; !seen {
					before[e.path] = m.tip[e.path]
				}
				writes[e.path], made = f, append(made, e)
			}
			for _, e := range byStep[step.N] {
				e.made = e.out == ""
			}
			maps.Copy(m.tip, writes)
		}
		if e := m.displacing(made); e != nil {
			return nil, m.depends(groups, i, e, false)
		}
		if c := m.commitOf(made, before); c != nil {
			commits = append(commits, c)
		}
	}
	return commits, nil
}

// apply returns the file with the edit made in it.
func (m *maker) apply(how textMerge, e *edit, is snapshot.File) (snapshot.File, bool) {
	switch {
	case e.new.IsZero():
		return e.new, true
	case e.from != nil && e.from.out == "" && is.IsZero():
		f, ok := m.mergeBy(how, e.from.old, m.tip[e.from.path], e.new)
		return f, ok && !f.IsZero()
	}
	return m.mergeBy(how, e.old, is, e.new)
}

// displacing returns an edit that made a file where the tip still has a folder, or the reverse.
func (m *maker) displacing(made []*edit) *edit {
	var folders map[string]bool
	for _, e := range made {
		if !e.old.IsZero() || m.tip[e.path].IsZero() {
			continue
		}
		if folders == nil {
			folders = m.git.foldersWith(m.tip)
		}
		clash := folders[e.path]
		for dir := snapshot.Parent(e.path); dir != ""; dir = snapshot.Parent(dir) {
			clash = clash || !m.tip[dir].IsZero()
		}
		if clash {
			return e
		}
	}
	return nil
}

func (m *maker) commitOf(made []*edit, before tree) *Commit {
	c := &Commit{files: tree{}, Turns: []int{}}
	for _, e := range made {
		if m.tip[e.path] == before[e.path] {
			m.left.add(NoEffect, e.step, e.path)
			continue
		}
		if c.files[e.path], c.Steps = m.tip[e.path], append(c.Steps, e.step.N); e.step.Turn > 0 {
			c.Turns = append(c.Turns, e.step.Turn)
		}
	}
	if len(c.files) == 0 {
		return nil
	}
	c.Steps, c.Turns, c.Paths = set(c.Steps), set(c.Turns), sortedPaths(c.files)
	return c
}

// missing lists the earlier edits of e's file that no commit holds yet.
func (m *maker) missing(e *edit) (earlier []*edit) {
	for _, d := range m.edits[e.path] {
		if d.step.N < e.step.N && d.pending() {
			earlier = append(earlier, d)
		}
	}
	return earlier
}

// needs returns few enough of the missing edits with which e can be made, or none if they would not help.
func (m *maker) needs(e *edit) []*edit {
	if e.made { // it has lost its place to a file or a folder
		var removals []*edit
		for path, edits := range m.edits {
			if last := edits[len(edits)-1]; last.pending() && (snapshot.Within(path, e.path) || snapshot.Within(e.path, path)) {
				removals = append(removals, last)
			}
		}
		return removals
	}
	if e.from != nil {
		e = &edit{step: e.step, path: e.from.path, old: e.from.old, new: e.new}
	}
	if needed := m.fewest(mergeLines, e); len(needed) > 0 {
		return needed
	}
	return m.fewest(mergeBeside, e)
}

func (m *maker) fewest(how textMerge, e *edit) []*edit {
	enough := func(edits []*edit) bool {
		var ok bool
		f := m.tip[e.path]
		for _, d := range edits {
			if f, ok = m.mergeBy(mergeBeside, d.old, f, d.new); !ok {
				return false
			}
		}
		f, ok = m.mergeBy(how, e.old, f, e.new)
		return ok && !f.IsZero()
	}
	needed := m.missing(e)
	for i := len(needed) - 1; i >= 0; i-- {
		if fewer := slices.Delete(slices.Clone(needed), i, i+1); enough(fewer) {
			needed = fewer
		}
	}
	if !enough(needed) {
		return nil
	}
	return needed
}

func (m *maker) depends(groups []group, at int, e *edit, early bool) error {
	needed := m.missing(e)
	if !early {
		needed = m.needs(e)
	}
	slices.SortFunc(needed, func(a, b *edit) int { return a.step.N - b.step.N })
	refusal := &DependsError{Group: groups[at].name, Path: e.path, Untracked: m.head[e.path].IsZero()}
	// A needed turn that is in a later group brings that group along.
	var joined []string
	for _, d := range needed {
		name := unit(d.step)
		if slices.Contains(refusal.On, name) {
			continue
		}
		refusal.On = append(refusal.On, name)
		if i := slices.IndexFunc(groups, func(g group) bool { return slices.Contains(g.steps, d.step) }); i >= 0 {
			name = groups[i].name
		}
		if !slices.Contains(joined, name) {
			joined = append(joined, name)
		}
	}
	for i, g := range groups {
		if i == at {
			refusal.Regrouped = append(refusal.Regrouped, strings.Join(append(joined, g.name), ","))
		} else if !slices.Contains(joined, g.name) {
			refusal.Regrouped = append(refusal.Regrouped, g.name)
		}
	}
	return refusal
}
