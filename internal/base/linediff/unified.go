package linediff

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strconv"
)

// Unified writes the hunks of a unified diff, with no file header, as git does.
// It writes nothing for equal texts.
//
// pkg/diff's writer is not used: it always adds a header, and misnumbers a hunk
// that has no context.
func Unified(w io.Writer, before, after []byte, context int) error {
	a, b := Lines(before), Lines(after)
	context = min(max(context, 0), len(a))
	out := bufio.NewWriter(w)
	for _, hunk := range Hunks(Edits(a, b), context) {
		writeHunk(out, a, b, hunk, context)
	}
	return out.Flush()
}

// Hunks groups the edits whose lines of context would touch.
func Hunks(edits []Edit, context int) (hunks [][]Edit) {
	first := 0
	for i, e := range edits {
		if i+1 == len(edits) || edits[i+1].OldStart-e.OldEnd > 2*context {
			hunks, first = append(hunks, edits[first:i+1]), i+1
		}
	}
	return hunks
}

func writeHunk(out *bufio.Writer, a, b [][]byte, edits []Edit, context int) {
	first, last := edits[0], edits[len(edits)-1]
	lead, trail := min(context, first.OldStart), min(context, len(a)-last.OldEnd)
	_, _ = fmt.Fprintf(out, "@@ -%s +%s @@\n",
		hunkRange(first.OldStart-lead, last.OldEnd+trail),
		hunkRange(first.NewStart-lead, last.NewEnd+trail))
	at := first.OldStart - lead
	for _, e := range edits {
		writeLines(out, ' ', a[at:e.OldStart])
		writeLines(out, '-', a[e.OldStart:e.OldEnd])
		writeLines(out, '+', b[e.NewStart:e.NewEnd])
		at = e.OldEnd
	}
	writeLines(out, ' ', a[at:at+trail])
}

func hunkRange(start, end int) string {
	switch end - start {
	case 0: // an empty range names the line before it
		return strconv.Itoa(start) + ",0"
	case 1:
		return strconv.Itoa(end)
	default:
		return fmt.Sprintf("%d,%d", start+1, end-start)
	}
}

// writeLines leaves a failed write for Flush to report.
func writeLines(out *bufio.Writer, mark byte, lines [][]byte) {
	for _, text := range lines {
		_ = out.WriteByte(mark)
		_, _ = out.Write(text)
		if !bytes.HasSuffix(text, []byte("\n")) {
			_, _ = out.WriteString("\n\\ No newline at end of file\n")
		}
	}
}
