package logview

import (
	"fmt"
	"slices"
	"strconv"

	"timemachine/internal/base/words"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/term"
)

// TurnList draws a row for each turn, under the session that it belongs to.
func TurnList(turns []*Turn, cut bool, style Style) []string {
	var lines []line
	if cut {
		lines = append(lines, line{text(dim, "⋮ earlier turns"+separator+style.ShowAll)})
	}
	rows := make([][]line, len(turns))
	var widths [4]int
	for i, t := range turns {
		rows[i] = []line{{text(bold, "t"+strconv.Itoa(t.N))}, {text(dim, clock(t.Time))}, t.size(), t.notes()}
		for column, cell := range rows[i] {
			widths[column] = max(widths[column], cell.width())
		}
	}
	for i, t := range turns {
		if i == 0 || t.Session != turns[i-1].Session {
			if len(lines) > 0 {
				lines = append(lines, nil)
			}
			lines = append(lines, line{text(bold, "session "+timeline.ShortID(t.Session))})
		}
		row := line{gap(gutter)}
		for column, cell := range rows[i] {
			if widths[column] > 0 {
				row = slices.Concat(row, cell, line{gap(widths[column] - cell.width() + gutter)})
			}
		}
		if told := t.caption().span(); style.Columns-row.width() < min(minTarget, term.Width(told.text)) {
			lines = append(lines, row, line{gap(2 * gutter), told})
		} else {
			lines = append(lines, append(row, told))
		}
	}
	return render(lines, style.Paint, style.Columns)
}

func (t *Turn) caption() Caption {
	c := Caption{Prompt: t.Prompt}
	for _, f := range t.Files {
		c.Changed = append(c.Changed, f.Name())
	}
	return c
}

func (t *Turn) size() line {
	if len(t.Files) == 0 {
		return line{text(dim, "no files")}
	}
	size := line{text(cyan, words.Count(len(t.Files), "file"))}
	if t.Added == nil {
		return size
	}
	return append(size, gap(1), text(green, fmt.Sprint("+", *t.Added)), gap(1), text(red, fmt.Sprint("-", *t.Removed)))
}

// notes says if the turn was taken back, and warns of what the files and lines leave out.
func (t *Turn) notes() line {
	notes := standingMarks(t.Standing)
	note := func(s string, applies func(timeline.Step) bool) {
		if slices.ContainsFunc(t.Steps, applies) {
			notes = append(notes, text(yellow, s))
		}
	}
	note("! repository lost", func(s timeline.Step) bool { return len(s.LostRepos) > 0 })
	note("! ignored files", func(s timeline.Step) bool { return s.IgnoredTotal > 0 })
	note("! no snapshot", func(s timeline.Step) bool { return s.SnapshotError != "" })
	note("! expired", func(s timeline.Step) bool { return s.Expired && t.Unmeasured != nil })
	return join(notes, gap(gutter))
}

// Detail lays out the whole turn: its prompt, its steps and its net change.
func (t *Turn) Detail(style Style) []string {
	p := page{columns: style.Columns}
	facts := line{text(bold, fmt.Sprint("turn ", t.N)), text(dim, separator+clock(t.Time)+separator+"session "+timeline.ShortID(t.Session))}
	if notes := t.notes(); len(notes) > 0 {
		facts = slices.Concat(facts, line{text(dim, separator)}, notes)
	}
	p.wrap(nil, facts, separator)
	p.section("Prompt", "", block(t.Prompt))
	if len(t.Steps) > 0 {
		p.heading("Steps", "")
		p.lines = append(p.lines, listLines(t.Steps, style.Columns)...)
	}
	if p.blank(); len(t.Files) == 0 {
		p.prose(nil, text(bold, "Changed"), text(dim, separator+"no files"))
	} else {
		p.prose(nil, slices.Concat(line{text(bold, "Changed"), text(dim, separator)}, t.size())...)
	}
	for _, l := range fileLines(t.Files, 0) {
		p.prose(line{gap(gutter)}, l...)
	}
	var ignored, lost []line
	for i := range t.Steps {
		ignored, lost = append(ignored, ignoredLines(&t.Steps[i])...), append(lost, lostLines(&t.Steps[i])...)
	}
	p.section("Ignored files", "in no snapshot", ignored)
	p.section("Lost", "no undo or restore brings a repository back", lost)
	return render(p.lines, style.Paint, style.Columns)
}
