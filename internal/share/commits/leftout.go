package commits

import (
	"cmp"
	"context"
	"slices"

	"timemachine/internal/session/timeline"
)

// Reason says why a change is in no commit.
type Reason string

// The reasons.
const (
	Undone    Reason = "undone"
	Committed Reason = "committed"
	NotAgents Reason = "external"
	Picked    Reason = "picked"
	Ignored   Reason = "ignored"
	Nested    Reason = "nested"
	Excluded  Reason = "excluded"
	NotChosen Reason = "not_chosen"
	NoEffect  Reason = "no_effect"
	Unknown   Reason = "not_recorded"
)

// LeftOut is the changes of one turn, or of none, that are left out for one reason.
type LeftOut struct {
	Reason Reason   `json:"reason"`
	Turn   int      `json:"turn,omitempty"`
	Steps  []int    `json:"steps"`
	Paths  []string `json:"paths"`
}

type leftKey struct {
	reason Reason
	turn   int
}

type leftOuts map[leftKey]*LeftOut

// add takes a nil step for a change that no step holds.
func (l leftOuts) add(reason Reason, step *timeline.Step, paths ...string) {
	key := leftKey{reason: reason}
	if step != nil && reason != Ignored { // no choice of turns would bring an ignored file in
		key.turn = step.OwnTurn()
	}
	entry := l[key]
	if entry == nil {
		entry = &LeftOut{reason, key.turn, []int{}, []string{}}
		l[key] = entry
	}
	if entry.Paths = append(entry.Paths, paths...); step != nil {
		entry.Steps = append(entry.Steps, step.N)
	}
}

func (l leftOuts) list() []LeftOut {
	list := []LeftOut{}
	for _, entry := range l {
		entry.Steps, entry.Paths = set(entry.Steps), set(entry.Paths)
		list = append(list, *entry)
	}
	slices.SortFunc(list, func(a, b LeftOut) int { return cmp.Or(a.Turn-b.Turn, cmp.Compare(a.Reason, b.Reason)) })
	return list
}

func set[T cmp.Ordered](items []T) []T {
	slices.Sort(items)
	return slices.Compact(items)
}

// noteOthers lists the edits that no group took, and the files in which someone else's changes stay uncommitted.
func (m *maker) noteOthers(ctx context.Context) error {
	for path, edits := range m.edits {
		rest := m.tip[path]
		for _, e := range edits {
			if e.pending() {
				m.left.add(NotChosen, e.step, path)
				rest, _ = m.mergeBy(mergeBeside, e.old, rest, e.new)
			}
		}
		if rest != m.disk[path] {
			m.leaveOthers(path)
		}
	}
	// A file that the agent changed, and that is listed already, is not listed again.
	listed := map[string]bool{}
	for key, entry := range m.left {
		for _, path := range entry.Paths {
			listed[path] = listed[path] || key.reason != Undone
		}
	}
	for _, path := range m.dirty {
		if listed[path] {
			continue
		}
		is, err := m.now.Lookup(path)
		if err == nil && !m.head[path].IsZero() {
			is, err = m.git.clean(ctx, path, is, m.head[path])
		}
		if err != nil {
			return err
		}
		if is != m.head[path] {
			m.leaveOthers(path)
		}
	}
	return m.err
}

func (m *maker) leaveOthers(path string) {
	if step := m.others[path]; step != nil && step.Kind == timeline.Restored {
		m.left.add(Picked, step, path)
	} else {
		m.left.add(NotAgents, step, path)
	}
}
