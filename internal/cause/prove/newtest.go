package prove

import (
	"cmp"
	"slices"

	"timemachine/internal/engine/snapshot"
)

// whereAdded gives u the step with which a test that never passed began to fail, if that changed the check.
func (q *inquiry) whereAdded(u *Unproven) error {
	states, err := q.chainOf(nil, q.Steps, nil)
	if err != nil {
		return err
	}
	tried := 0
	for i := len(states) - 1; i > 0 && tried < maxNamed; i-- {
		if !slices.ContainsFunc(states[i].paths, func(path string) bool { return slices.Contains(q.Carry, path) }) {
			continue
		}
		if tried++; q.judge(states[i].files, states[i].name) != Fail {
			break
		} else if q.judge(states[i-1].files, states[i-1].name) != Fail {
			for _, step := range states[i].steps() {
				u.Range = append(u.Range, step.N)
			}
			break
		}
	}
	return cmp.Or(q.err, error(u))
}

// exploreRenamed is for a check that builds on no older code, as when what it calls was renamed after the fault.
// It gives every state the steps that the check needs, and returns their files too. The search is nil if it finds nothing.
func (q *inquiry) exploreRenamed() (*search, []cause, []string) {
	states, err := q.firstChain(nil)
	if err != nil {
		return nil, nil, nil
	}
	w, err := newWeave(q.DB, states)
	if err != nil {
		return nil, nil, nil
	}
	needed := reach(w.findNeeds(), w.inFiles(q.Carry))
	base := w.withEarlier(w.all().where(func(id int) bool {
		return slices.ContainsFunc(needed, func(other int) bool { return w.hunks[other].link == w.hunks[id].link })
	}))
	if !slices.ContainsFunc(w.all().minus(base), func(id int) bool { return w.hunks[id].changesCode() }) ||
		!slices.ContainsFunc(base, func(id int) bool { return w.hunks[id].changesCode() }) {
		return nil, nil, nil
	}
	carry := func(state *snapshot.Snapshot) (*snapshot.Snapshot, error) {
		at := slices.IndexFunc(states, func(l link) bool { return l.files.ID == state.ID })
		if at < 0 {
			return state, nil
		}
		return w.state(union(base, w.upTo(at)))
	}
	if first, err := carry(states[0].files); err != nil || q.judge(first, states[0].name+" with what the test needs to build") != Pass {
		return nil, nil, nil
	}
	s, causes, err := q.explore(carry)
	if err != nil {
		return nil, nil, nil
	}
	var paths []string
	for _, id := range base {
		paths = append(paths, w.hunks[id].path)
	}
	return s, causes, paths
}
