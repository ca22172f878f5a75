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
	for edits := Edits(a, b); len(edits) > 0; {
		n := 1
		for n < len(edits) && edits[n].OldStart-edits[n-1].OldEnd <= 2*context {
			n++
		}
		writeHunk(out, a, b, edits[:n], context)
		edits = edits[n:]
	}
	return out.Flush()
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
