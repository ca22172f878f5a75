// Package linediff compares texts line by line, exactly: line endings are part
// of a line, and a line may be of any length.
//
// Ordinary changes get a shortest list of edits. The search for one is bounded
// by counting its steps, never by a clock, so a pathological pair of texts gets
// a longer list, quickly, and the same one every time.
package linediff

import (
	"bytes"
	"slices"
)

// SniffLength is how much of a file IsBinary looks at.
const SniffLength = 8000

// Edit replaces old[OldStart:OldEnd] with new[NewStart:NewEnd].
type Edit struct{ OldStart, OldEnd, NewStart, NewEnd int }

// Lines splits data after each newline. The lines share memory with data.
func Lines(data []byte) [][]byte {
	lines := make([][]byte, 0, bytes.Count(data, []byte("\n"))+1)
	return slices.AppendSeq(lines, bytes.Lines(data))
}

// IsBinary applies git's test: a NUL byte near the start.
func IsBinary(data []byte) bool {
	return bytes.IndexByte(data[:min(len(data), SniffLength)], 0) >= 0
}

// Count gives the number of lines that Unified would show as added and removed.
func Count(before, after []byte) (added, removed int) {
	for _, e := range Edits(Lines(before), Lines(after)) {
		added += e.NewEnd - e.NewStart
		removed += e.OldEnd - e.OldStart
	}
	return added, removed
}

// Edits lists, in order, the changes that turn before into after. At least one
// unchanged line lies between any two.
func Edits(before, after [][]byte) []Edit {
	head, tail := commonEnds(before, after, bytes.Equal)
	partners := match(before[head:len(before)-tail], after[head:len(after)-tail])

	var edits []Edit
	i, j := head, head // the first lines not yet accounted for
	reach := func(nextI, nextJ int) {
		if nextI > i || nextJ > j {
			edits = appendEdit(edits, Edit{i, nextI, j, nextJ}, before, after)
		}
		i, j = nextI+1, nextJ+1
	}
	for line, partner := range partners {
		if partner != unmatched {
			reach(head+line, head+int(partner))
		}
	}
	reach(len(before)-tail, len(after)-tail)
	return edits
}

// appendEdit adds e, joining it to the last edit where one of the two only adds
// or only removes and can slide over the lines between them. Otherwise a new
// function would be cut in two at its blank line or closing brace.
func appendEdit(edits []Edit, e Edit, before, after [][]byte) []Edit {
	if len(edits) == 0 {
		return append(edits, e)
	}
	last := &edits[len(edits)-1]
	gap := e.OldStart - last.OldEnd
	repeats := func(lines [][]byte, i, j int) bool {
		return slices.EqualFunc(lines[i:i+gap], lines[j:j+gap], bytes.Equal)
	}
	switch {
	case e.OldStart == e.OldEnd && repeats(after, e.NewStart-gap, e.NewEnd-gap),
		e.NewStart == e.NewEnd && repeats(before, e.OldStart-gap, e.OldEnd-gap):
		last.OldEnd, last.NewEnd = e.OldEnd-gap, e.NewEnd-gap
	case last.OldStart == last.OldEnd && repeats(after, last.NewStart, last.NewEnd),
		last.NewStart == last.NewEnd && repeats(before, last.OldStart, last.OldEnd):
		*last = Edit{last.OldStart + gap, e.OldEnd, last.NewStart + gap, e.NewEnd}
	default:
		return append(edits, e)
	}
	return edits
}

// commonEnds counts the elements that a and b share at the start and, after those, at the end.
func commonEnds[T any](a, b []T, equal func(T, T) bool) (head, tail int) {
	shorter := min(len(a), len(b))
	for head < shorter && equal(a[head], b[head]) {
		head++
	}
	for head+tail < shorter && equal(a[len(a)-1-tail], b[len(b)-1-tail]) {
		tail++
	}
	return head, tail
}
