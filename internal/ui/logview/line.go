// Package logview selects steps and lays them out for a person: as a tree, one
// in full, or summed up in a status. It returns lines, escaped and coloured, and
// prints nothing.
package logview

import (
	"strings"
	"time"

	"timemachine/internal/base/words"
	"timemachine/internal/ui/term"
)

const separator = " · "

// tone is a method of term.Palette; nil leaves text as it is.
type tone func(term.Palette, string) string

var (
	dim    tone = term.Palette.Dim
	bold   tone = term.Palette.Bold
	red    tone = term.Palette.Red
	green  tone = term.Palette.Green
	yellow tone = term.Palette.Yellow
	cyan   tone = term.Palette.Cyan
	purple tone = term.Palette.Magenta
)

// span is text that is escaped but not yet coloured, and so can be measured.
type span struct {
	text string
	tone tone
}

// text makes a span. All recorded text passes through here or words.Escape.
func text(t tone, s string) span { return span{words.Escape(s), t} }

func gap(cells int) span { return span{text: strings.Repeat(" ", max(cells, 0))} }

type line []span

func (l line) width() (cells int) {
	for _, s := range l {
		cells += term.Width(s.text)
	}
	return cells
}

// render cuts the line to columns, unless that is 0, and colours it.
func (l line) render(paint term.Palette, columns int) string {
	for len(l) > 0 && strings.TrimSpace(l[len(l)-1].text) == "" {
		l = l[:len(l)-1]
	}
	var out strings.Builder
	tooLong := columns > 0 && l.width() > columns
	for _, s := range l {
		last := tooLong && term.Width(s.text) >= columns
		if last {
			s.text = term.Fit(s.text+"…", columns)
		}
		columns -= term.Width(s.text)
		if s.tone != nil && s.text != "" {
			s.text = s.tone(paint, s.text)
		}
		if out.WriteString(s.text); last {
			break
		}
	}
	return out.String()
}

func render(lines []line, paint term.Palette, columns int) []string {
	out := make([]string, len(lines))
	for i, l := range lines {
		out[i] = l.render(paint, columns)
	}
	return out
}

func join(spans []span, with span) (l line) {
	for i, s := range spans {
		if i > 0 {
			l = append(l, with)
		}
		l = append(l, s)
	}
	return l
}

// activity says whether a session is live, and if not, since when.
func activity(live, ended bool, active time.Time) span {
	switch {
	case live:
		return text(green, "live")
	case ended:
		return text(dim, "ended "+words.Ago(active))
	}
	return text(dim, "last active "+words.Ago(active))
}

// oneLine folds a prompt or a command onto one line.
func oneLine(s string) string {
	if !strings.ContainsAny(s, "\n\t") {
		return s
	}
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return strings.ContainsRune(" \t\r\n", r) }), " ")
}

// clock gives a local time, with the day unless that is today.
func clock(t time.Time) string {
	if t = t.Local(); t.Format(time.DateOnly) != time.Now().Format(time.DateOnly) {
		return t.Format("Jan 2 15:04")
	}
	return t.Format("15:04")
}
