package linediff

import (
	"bytes"
	"slices"
	"strconv"
)

// Range is a run of lines, counted from 1 and including both ends.
type Range struct {
	First int `json:"first"`
	Last  int `json:"last"`
}

func (l Range) String() string {
	if l.First == l.Last {
		return strconv.Itoa(l.First)
	}
	return strconv.Itoa(l.First) + "-" + strconv.Itoa(l.Last)
}

// mergeSide is one edited text, with the edits that are yet to be merged.
type mergeSide struct {
	lines [][]byte
	edits []Edit
	// shift turns a line of the base, past the merged edits, into one of this side.
	shift int
}

func newMergeSide(base [][]byte, text []byte) *mergeSide {
	lines := Lines(text)
	return &mergeSide{lines: lines, edits: Edits(base, lines)}
}

// take consumes the next edit if it begins at or before end, and moves end past it.
func (s *mergeSide) take(end *int) bool {
	if len(s.edits) == 0 || s.edits[0].OldStart > *end {
		return false
	}
	e := s.edits[0]
	s.edits, s.shift, *end = s.edits[1:], e.NewEnd-e.OldEnd, max(*end, e.OldEnd)
	return true
}

// Merge applies to ours the changes that lead from base to theirs. As in git, two
// changes that overlap or touch conflict unless they are the same. If any do,
// the result is nil and the conflicts are given as lines of ours.
func Merge(base, ours, theirs []byte) (merged []byte, conflicts []Range) {
	lines := Lines(base)
	our, their := newMergeSide(lines, ours), newMergeSide(lines, theirs)
	result := make([][]byte, 0, len(our.lines))
	done := 0
	for len(our.edits)+len(their.edits) > 0 {
		start := len(lines)
		for _, s := range []*mergeSide{our, their} {
			if len(s.edits) > 0 {
				start = min(start, s.edits[0].OldStart)
			}
		}
		end, ourStart, theirStart := start, start+our.shift, start+their.shift
		var weChanged, theyChanged bool
		for more := true; more; {
			we, they := our.take(&end), their.take(&end)
			weChanged, theyChanged, more = weChanged || we, theyChanged || they, we || they
		}
		chosen, other := our.lines[ourStart:end+our.shift], their.lines[theirStart:end+their.shift]
		switch {
		case !weChanged:
			chosen = other
		case theyChanged && !slices.EqualFunc(chosen, other, bytes.Equal):
			// Lines that we deleted are named by the one that now stands in their place.
			first := max(1, min(ourStart+1, len(our.lines)))
			conflicts = append(conflicts, Range{first, max(first, ourStart+len(chosen))})
		}
		result, done = append(append(result, lines[done:start]...), chosen...), end
	}
	if len(conflicts) > 0 {
		return nil, conflicts
	}
	return bytes.Join(append(result, lines[done:]...), nil), nil
}
