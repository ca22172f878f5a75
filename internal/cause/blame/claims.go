package blame

import (
	"bytes"
	"cmp"

	"timemachine/internal/base/linediff"
)

var newline = []byte{'\n'}

// claim says that the answer's line at index line is, in some version, the line at index at.
type claim struct{ at, line int32 }

func byPlace(a, b claim) int { return cmp.Compare(a.at, b.at) }

// divide sorts claims on after into those that before also has, renumbered for
// it, and the rest. Claims are in order of at; kept reuses their memory.
func divide(claims []claim, before, after []byte) (kept, rest []claim) {
	head, tail := sharedEnds(before, after)
	skipped := bytes.Count(after[:head], newline)
	edits := linediff.Edits(linediff.Lines(before[head:len(before)-tail]), linediff.Lines(after[head:len(after)-tail]))
	kept, shift := claims[:0], int32(0)
	for _, c := range claims {
		at := int(c.at) - skipped
		for len(edits) > 0 && edits[0].NewEnd <= at {
			shift, edits = int32(edits[0].OldEnd-edits[0].NewEnd), edits[1:]
		}
		if len(edits) > 0 && edits[0].NewStart <= at {
			rest = append(rest, c)
		} else {
			kept = append(kept, claim{c.at + shift, c.line})
		}
	}
	return kept, rest
}

// sharedEnds measures, in bytes, the whole lines that two texts share at the start
// and then at the end. It saves splitting a long file for a small edit.
func sharedEnds(a, b []byte) (head, tail int) {
	for _, stride := range [...]int{512, 1} {
		for head+stride <= min(len(a), len(b)) && bytes.Equal(a[head:head+stride], b[head:head+stride]) {
			head += stride
		}
	}
	head = bytes.LastIndexByte(a[:head], '\n') + 1
	a, b = a[head:], b[head:]
	for _, stride := range [...]int{512, 1} {
		for tail+stride <= min(len(a), len(b)) && bytes.Equal(a[len(a)-tail-stride:len(a)-tail], b[len(b)-tail-stride:len(b)-tail]) {
			tail += stride
		}
	}
	beginsLine := func(text []byte) bool { return tail == len(text) || text[len(text)-tail-1] == '\n' }
	if beginsLine(a) && beginsLine(b) {
		return head, tail
	}
	_, whole, _ := bytes.Cut(a[len(a)-tail:], newline)
	return head, len(whole)
}
