package why

import (
	"bytes"
	"slices"

	"timemachine/internal/base/linediff"
	"timemachine/internal/cause/suspect"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

// maxVersions is how many versions of a file are read to find who wrote a hunk.
const maxVersions = 1000

// Touched reports whether a step changed a suspect's file.
func (a *Answer) Touched(s suspect.Suspect, step *timeline.Step) bool {
	if step.Session == a.Failing.Session {
		return slices.Contains(s.Steps, step.N)
	}
	return slices.Contains(s.Earlier, step.Ref())
}

// authors returns the steps that made a suspect's hunk, the one that made most of it first.
// A step that only changed its spacing counts if no other is found.
func (a *Answer) authors(db *object.DB, s suspect.Suspect) []*timeline.Step {
	var touching []*timeline.Step
	for i := range a.Between {
		if step := &a.Between[i]; a.Touched(s, step) {
			touching = append(touching, step)
		}
	}
	if s.Hunk == "" {
		if len(touching) == 1 {
			return touching
		}
		return nil
	}
	touching = touching[max(0, len(touching)-maxVersions):]
	if found := (versions{db, s, true}).trace(touching); len(found) > 0 {
		return found
	}
	return versions{db, s, false}.trace(touching)
}

// versions reads a suspect's file as it was.
type versions struct {
	db          *object.DB
	of          suspect.Suspect
	ignoreSpace bool
}

// trace follows the hunk's new lines back to the steps that wrote them. Where
// it has none, it looks for the steps that took its old lines out.
func (v versions) trace(touching []*timeline.Step) (found []*timeline.Step) {
	lines, old := v.lines(v.of.New.ID), v.lines(v.of.Old.ID)
	var pending []int
	for i := v.of.Edit.NewStart; i < min(v.of.Edit.NewEnd, len(lines)); i++ {
		if len(lines[i]) > 0 {
			pending = append(pending, i)
		}
	}
	gone := map[string]bool{}
	for i := v.of.Edit.OldStart; i < min(v.of.Edit.OldEnd, len(old)) && len(pending) == 0; i++ {
		if len(old[i]) > 0 {
			gone[string(old[i])] = true
		}
	}
	// place is where the missing lines would be, so that their like elsewhere is not taken for them.
	place, shares := v.of.Edit.NewStart, map[*timeline.Step]int{}
	for i := len(touching) - 1; i >= 0 && len(pending)+len(gone) > 0; i-- {
		step := touching[i]
		after, okAfter := v.in(step.Snapshot)
		before, okBefore := v.in(step.Before)
		if !okAfter || !okBefore {
			break
		}
		unrecorded, edits := linediff.Edits(after, lines), linediff.Edits(before, after)
		pending, place = survivors(unrecorded, pending), earlierPlace(unrecorded, place)
		kept := survivors(edits, pending)
		shares[step] = len(pending) - len(kept)
		for _, e := range edits {
			for _, line := range before[e.OldStart:e.OldEnd] {
				if gone[string(line)] && e.NewStart <= place+nearby && place-nearby <= e.NewEnd {
					delete(gone, string(line))
					shares[step]++
				}
			}
		}
		if pending, lines, place = kept, before, earlierPlace(edits, place); shares[step] > 0 {
			found = append(found, step)
		}
	}
	slices.SortStableFunc(found, func(a, b *timeline.Step) int { return shares[b] - shares[a] })
	return found
}

// nearby is how many lines two diffs may disagree by about where lines were taken out.
const nearby = 20

// survivors gives the old numbers of those lines that the edits did not write.
func survivors(edits []linediff.Edit, lines []int) (kept []int) {
	shift := 0
	for _, line := range lines {
		for ; len(edits) > 0 && edits[0].NewEnd <= line; edits = edits[1:] {
			shift = edits[0].OldEnd - edits[0].NewEnd
		}
		if len(edits) == 0 || line < edits[0].NewStart {
			kept = append(kept, line+shift)
		}
	}
	return kept
}

func earlierPlace(edits []linediff.Edit, line int) int {
	shift := 0
	for _, e := range edits {
		if e.NewEnd <= line {
			shift = e.OldEnd - e.NewEnd
		}
	}
	return line + shift
}

// in reads the file in a snapshot, under its old name if it lacks the new one.
func (v versions) in(id object.ID) ([][]byte, bool) {
	files, err := snapshot.Load(v.db, id)
	if err != nil || id.IsZero() {
		return nil, false
	}
	f, err := files.Lookup(v.of.Path)
	if f.IsZero() && v.of.From != "" {
		f, err = files.Lookup(v.of.From)
	}
	return v.lines(f.ID), err == nil
}

func (v versions) lines(id object.ID) [][]byte {
	if id.IsZero() {
		return nil
	}
	_, data, _ := v.db.Read(id) // a lost version has no lines to follow
	lines := linediff.Lines(data)
	for i := 0; i < len(lines) && v.ignoreSpace; i++ {
		lines[i] = bytes.Join(bytes.Fields(lines[i]), nil)
	}
	return lines
}
