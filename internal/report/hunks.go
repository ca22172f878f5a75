package report

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"timemachine/internal/linediff"
	"timemachine/internal/term"
)

func (p pair) edits() []linediff.Edit { return linediff.Edits(p.old.raw, p.new.raw) }

// diff writes edits as the hunks of a unified diff, from the masked lines, in about room bytes.
func (p pair) diff(edits []linediff.Edit, context, room int) Diff {
	w := hunkWriter{pair: p, room: room}
	for _, e := range edits {
		w.Removed += e.OldEnd - e.OldStart
		w.Added += e.NewEnd - e.NewStart
	}
	for len(edits) > 0 && !w.full {
		n := 1
		for n < len(edits) && edits[n].OldStart-edits[n-1].OldEnd <= 2*context {
			n++
		}
		first, last := edits[0], edits[n-1]
		w.hunk(edits[:n], min(context, first.OldStart), min(context, len(p.old.raw)-last.OldEnd))
		edits = edits[n:]
	}
	return w.result()
}

// excerpt writes the edit at or after a line of the new version, with a little around it.
func (p pair) excerpt(line int) string {
	const context, room = 2, 1500
	edits := p.edits()
	for i, e := range edits {
		if e.NewEnd < line && e.NewStart+1 < line && i+1 < len(edits) {
			continue
		}
		floor, ceiling := 0, len(p.old.raw)
		if i > 0 {
			floor = edits[i-1].OldEnd
		}
		if i+1 < len(edits) {
			ceiling = edits[i+1].OldStart
		}
		w := hunkWriter{pair: p, room: room}
		w.hunk(edits[i:i+1], min(context, e.OldStart-floor), min(context, ceiling-e.OldEnd))
		if w.full {
			w.out.WriteString("\\ …\n")
		}
		return w.out.String()
	}
	return ""
}

type hunkWriter struct {
	pair
	Diff
	out  strings.Builder
	room int // that is left
	full bool
}

func (w *hunkWriter) result() Diff {
	// A heading with no line under it says nothing.
	if w.Hunks = w.out.String(); strings.Count(w.Hunks, "\n") < 2 {
		w.Hunks = ""
	}
	return w.Diff
}

func (w *hunkWriter) hunk(edits []linediff.Edit, lead, trail int) {
	first, last := edits[0], edits[len(edits)-1]
	oldAt, newAt := first.OldStart-lead, first.NewStart-lead
	w.write(fmt.Sprintf("@@ -%s +%s @@\n", span(oldAt, last.OldEnd+trail), span(newAt, last.NewEnd+trail)))
	unchanged := func(upTo int) {
		for ; oldAt < upTo && !w.full; oldAt, newAt = oldAt+1, newAt+1 {
			// A line that both versions have can be part of a secret in one of them only.
			if masked := w.old.masked[oldAt]; masked != string(w.old.raw[oldAt]) {
				w.line(" ", masked)
			} else {
				w.line(" ", w.new.masked[newAt])
			}
		}
	}
	for _, e := range edits {
		unchanged(e.OldStart)
		// A long removal leaves room to show what took its place.
		mayCut := newAt < e.NewEnd && !w.fits(w.old.masked[oldAt:e.OldEnd], w.new.masked[newAt:e.NewEnd])
		for half := w.room / 2; oldAt < e.OldEnd && !w.full; oldAt++ {
			if mayCut && w.room < half {
				w.write(fmt.Sprintf("\\ %d more removed\n", e.OldEnd-oldAt))
				oldAt, w.Cut = e.OldEnd, true
				break
			}
			w.line("-", w.old.masked[oldAt])
		}
		for ; newAt < e.NewEnd && !w.full; newAt++ {
			w.line("+", w.new.masked[newAt])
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
		text, w.Cut = cut(text, maxLineBytes)+"…", true
	}
	// Where every line ends in CRLF, showing that would only be noise.
	if !w.old.bareLF && !w.new.bareLF {
		text = strings.TrimSuffix(text, "\r")
	}
	if text = sign + term.EscapeText(text) + "\n"; !ended {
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

// cut keeps at most limit bytes, and splits no character.
func cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for back := 1; back < utf8.UTFMax && limit > 0 && !utf8.RuneStart(text[limit]); back++ {
		limit--
	}
	return text[:limit]
}
