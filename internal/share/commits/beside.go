package commits

import (
	"bytes"
	"cmp"
	"slices"

	"timemachine/internal/base/linediff"
)

// mergeLines merges as git does: changes that touch conflict.
func mergeLines(base, ours, theirs []byte) ([]byte, bool) {
	merged, conflicts := linediff.Merge(base, ours, theirs)
	return merged, len(conflicts) == 0
}

// mergeBeside also takes changes to neighbouring lines, unless their order is open or one may repeat the other.
func mergeBeside(base, ours, theirs []byte) ([]byte, bool) {
	return interleave(base, ours, theirs, true)
}

// mergeApart is mergeBeside for sides that have no change in common.
func mergeApart(base, ours, theirs []byte) ([]byte, bool) {
	return interleave(base, ours, theirs, false)
}

func interleave(base, ours, theirs []byte, mayShare bool) ([]byte, bool) {
	type hunk struct {
		start, end int
		lines      [][]byte
	}
	old := linediff.Lines(base)
	var hunks []hunk
	for _, side := range [][][]byte{linediff.Lines(ours), linediff.Lines(theirs)} {
		for _, e := range linediff.Edits(old, side) {
			hunks = append(hunks, hunk{e.OldStart, e.OldEnd, side[e.NewStart:e.NewEnd]})
		}
	}
	slices.SortFunc(hunks, func(a, b hunk) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	hunks = slices.CompactFunc(hunks, func(a, b hunk) bool {
		return mayShare && a.start == b.start && a.end == b.end && slices.EqualFunc(a.lines, b.lines, bytes.Equal)
	})
	var merged [][]byte
	var last hunk
	for i, h := range hunks {
		if h.start < last.end || i > 0 && h.start == last.end && (h.end == last.start || shareALine(last.lines, h.lines)) {
			return nil, false
		}
		merged, last = append(append(merged, old[last.end:h.start]...), h.lines...), h
	}
	merged = append(merged, old[last.end:]...)
	text := bytes.Join(merged, nil)
	return text, len(linediff.Lines(text)) == len(merged) // else a last line without its end ran into another
}

func shareALine(a, b [][]byte) bool {
	inA := map[string]bool{}
	for _, line := range a {
		inA[string(line)] = len(bytes.TrimSpace(line)) > 0
	}
	return slices.ContainsFunc(b, func(line []byte) bool { return inA[string(line)] })
}
