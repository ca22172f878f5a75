package report

import (
	"fmt"
	"strings"

	"timemachine/internal/base/linediff"
	"timemachine/internal/base/words"
	"timemachine/internal/session/mask"
)

const contextLines = 3

// unified writes the hunks of a unified diff, from the masked lines, in about room bytes.
func unified(p mask.Pair, room int) Diff {
	w, edits := hunkWriter{Pair: p, room: room}, linediff.Edits(p.Old.Raw, p.New.Raw)
	for _, e := range edits {
		w.Removed += e.OldEnd - e.OldStart
		w.Added += e.NewEnd - e.NewStart
	}
	for _, hunk := range linediff.Hunks(edits, contextLines) {
		if !w.full {
			w.hunk(hunk)
		}
	}
	// A heading with no line under it says nothing.
	if hunks := w.out.String(); strings.Count(hunks, "\n") >= 2 {
		w.Hunks = hunks
	}
	return w.Diff
}

type hunkWriter struct {
	mask.Pair
	Diff
	out  strings.Builder
	room int // that is left
	full bool
}

func (w *hunkWriter) hunk(edits []linediff.Edit) {
	first, last := edits[0], edits[len(edits)-1]
	lead, trail := min(contextLines, first.OldStart), min(contextLines, len(w.Old.Raw)-last.OldEnd)
	oldAt, newAt := first.OldStart-lead, first.NewStart-lead
	w.write(fmt.Sprintf("@@ -%s +%s @@\n", span(oldAt, last.OldEnd+trail), span(newAt, last.NewEnd+trail)))
	unchanged := func(upTo int) {
		for ; oldAt < upTo && !w.full; oldAt, newAt = oldAt+1, newAt+1 {
			w.line(" ", w.Unchanged(oldAt, newAt))
		}
	}
	for _, e := range edits {
		unchanged(e.OldStart)
		// A long removal leaves room to show what took its place.
		mayCut := newAt < e.NewEnd && !w.fits(w.Old.Masked[oldAt:e.OldEnd], w.New.Masked[newAt:e.NewEnd])
		for half := w.room / 2; oldAt < e.OldEnd && !w.full; oldAt++ {
			if mayCut && w.room < half {
				w.write(fmt.Sprintf("\\ %d more removed\n", e.OldEnd-oldAt))
				oldAt, w.Cut = e.OldEnd, true
				break
			}
			w.line("-", w.Old.Masked[oldAt])
		}
		for ; newAt < e.NewEnd && !w.full; newAt++ {
			w.line("+", w.New.Masked[newAt])
		}
	}
	unchanged(last.OldEnd + trail)
}

// fits reports whether there is room for all these lines.
func (w *hunkWriter) fits(removed, added []string) bool {
	room := w.room
	for _, lines := range [][]string{removed, added} {
		for _, line := range lines {
			if room -= max(minLineCost, 1+min(len(line), maxLineBytes)); room < 0 {
				return false
			}
		}
	}
	return true
}

func span(start, end int) string {
	if start == end { // an empty range names the line before it
		return fmt.Sprintf("%d,0", start)
	}
	return fmt.Sprintf("%d,%d", start+1, end-start)
}

func (w *hunkWriter) line(sign, masked string) {
	text, ended := strings.CutSuffix(masked, "\n")
	if len(text) > maxLineBytes {
		text, w.Cut = words.Cut(text, maxLineBytes)+"…", true
	}
	// Where every line ends in CRLF, showing that would only be noise.
	if !w.Old.BareLF && !w.New.BareLF {
		text = strings.TrimSuffix(text, "\r")
	}
	if text = sign + words.EscapeText(text) + "\n"; !ended {
		text += "\\ No newline at end of file\n"
	}
	w.write(text)
}

func (w *hunkWriter) write(text string) {
	w.room -= max(minLineCost, len(text))
	if w.full = w.room < 0; w.full {
		w.Cut = true
		return
	}
	w.out.WriteString(text)
}
