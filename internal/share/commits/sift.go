package commits

import (
	"cmp"
	"context"
	"slices"

	"timemachine/internal/engine/snapshot"
)

// change leads from one version of a file to the next.
type change struct{ old, new snapshot.File }

// sift leaves out the edits that HEAD has, and those that were taken out by hand or by git, of which no restore tells.
func (m *maker) sift(ctx context.Context) error {
	if len(m.edits) == 0 {
		return nil
	}
	named, err := m.git.committed(ctx, m.History.Session.ID, cmp.Or(m.steps[0].HeadBefore, m.steps[0].Head))
	if err != nil {
		return err
	}
	for path, edits := range m.edits {
		// between[i] is what others did to the file after edit i, up to the next or to the present.
		between := make([]change, len(edits))
		for i, e := range edits {
			if between[i] = (change{e.new, m.disk[path]}); i+1 < len(edits) {
				between[i].new = edits[i+1].old
			}
			switch {
			case e.old == e.new:
				m.leave(e, NoEffect)
			case named[path].has(e.step.N):
				m.leave(e, Committed)
			}
		}
		m.siftUndone(edits, between)
		m.siftCommitted(edits, between, m.head[path])
	}
	return m.err
}

func (m *maker) siftUndone(edits []*edit, between []change) {
	// An edit that rewrote an undone one is gone if the file is as it was before both.
	var origin *edit
	for i, e := range edits {
		lacks := func(f snapshot.File) bool {
			return m.has(f, e.new, e.old) || origin != nil && origin.old != e.new && m.has(f, e.new, origin.old)
		}
		gone := false
		for j, c := range between[i:] {
			brings := func(d *edit) bool { return m.has(c.new, d.old, d.new) && !m.has(c.old, d.old, d.new) }
			switch {
			case c.old == c.new || !e.pending():
			case gone:
				// Someone else's lines in its place are no sign that it is back. A later edit, which may have rewritten it, is.
				gone = lacks(c.new) || !slices.ContainsFunc(edits[i:i+j+1], brings)
			default:
				gone = lacks(c.new) && !lacks(c.old) || m.takesOut(c, e)
			}
		}
		if gone {
			m.leave(e, Undone)
			origin = cmp.Or(origin, e)
		} else {
			origin = nil
		}
	}
}

// takesOut reports whether c takes e back where later work stands right next to it, which no plain merge shows.
func (m *maker) takesOut(c change, e *edit) bool {
	without, ok := m.without(c.old, e.old, e.new)
	return ok && m.holds(c.new, c.old, without)
}

func (m *maker) siftCommitted(edits []*edit, between []change, head snapshot.File) {
	// whole says that HEAD has the file just as it was at some time after the edit.
	whole := false
	// later lists the changes after the edit that HEAD has, or that fit it. If one of them
	// rewrote the edit's lines, HEAD is past the edit.
	var later []change
	for i, e := range slices.Backward(edits) {
		if cmp.Or(e.step.HeadBefore, e.step.Head) == m.git.head && len(e.step.Moves) == 0 {
			continue // nothing has been committed since
		}
		c := between[i]
		if whole = whole || e.new == head || c.new == head; whole {
			m.leave(e, Committed)
			continue
		}
		if c.old != c.new && m.holds(head, c.old, c.new) {
			later = append(later, c)
		}
		merged, clean := m.merge(e.old, head, e.new)
		rewrote := func(c change) bool {
			without, ok := m.merge(e.new, c.old, e.old)
			if !ok {
				without = e.old
			}
			_, apart := m.merge(c.old, without, c.new)
			return !apart
		}
		if clean && merged == head || !clean && (m.has(head, e.old, e.new) || slices.ContainsFunc(later, rewrote)) {
			m.leave(e, Committed)
		}
		if clean || e.out == Committed {
			later = append(later, change{e.old, e.new})
		}
	}
}
