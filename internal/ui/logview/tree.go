package logview

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"timemachine/internal/base/words"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/term"
)

// Widths, in cells.
const (
	gutter    = 2
	minTarget = 16
	// A longer tool name, as of an MCP tool, pushes its own target along and no other.
	maxAlignedLabel = 13
	maxLabel        = 40
)

// Style says how to draw.
type Style struct {
	Paint term.Palette
	// Columns is the width that no line exceeds. All but Tree take 0 for no limit.
	Columns int
	// ShowAll is what to type to see what is left out.
	ShowAll string
	// Head is the project's git HEAD as it is now.
	Head string
}

// row is a node with its place in the drawing.
type row struct {
	*node
	// headings come before the row.
	headings []line
	// branch leads to the row, and trunk to the lines below it.
	branch, trunk string
	label, target span
	marks         []span
}

func newRow(n *node, branch, trunk string) row {
	r := row{node: n, branch: branch, trunk: trunk, label: label(n.step), target: subject(n.step)}
	r.label.text = term.Fit(r.label.text, maxLabel)
	return r
}

// Tree draws the window, grouped by turn.
func (w *Window) Tree(style Style) []string {
	lines := []line{w.title()}
	if w.Hidden > 0 {
		hidden := "⋮ " + words.Count(w.Hidden, "earlier step")
		if style.ShowAll != "" {
			hidden += separator + style.ShowAll
		}
		lines = append(lines, line{text(dim, hidden)})
	}
	var rows []row
	at := stretch{branch: timeline.MainBranch}
	for _, g := range groups(w.nest(w.nodes())) {
		first := len(rows)
		rows = w.appendRows(rows, g.nodes, "", g.turn > 0)
		rows[first].headings = w.headings(g, g.stretch != at)
		at = g.stretch
	}
	l := measure(rows, style.Columns)
	failure := ""
	for _, r := range rows {
		lines = append(lines, r.headings...)
		notes := pathNotes(r.node, style.Columns-l.indent(r))
		// One cause often fails many snapshots in a row, and is told once.
		if reason := r.step.SnapshotError; reason != "" && reason != failure {
			notes = append(notes, line{text(dim, oneLine(reason))})
		}
		if r.step.SnapshotError != "" || r.step.SnapshotMS > 0 {
			failure = r.step.SnapshotError
		}
		lines = append(lines, l.draw(r, notes)...)
	}
	return render(lines, style.Paint, style.Columns)
}

func (w *Window) title() line {
	name := "session " + timeline.ShortID(w.Session)
	if w.State.Host != "" {
		name += separator + w.State.Host
	}
	return join([]span{
		text(bold, name), activity(w.State.Live(), w.State.Ended, w.State.Active),
		text(dim, words.Count(w.State.Steps, "step")), text(dim, words.Count(w.State.Snapshots, "snapshot")),
	}, text(dim, separator))
}

func (w *Window) headings(g group, newStretch bool) []line {
	lines := []line{nil}
	if newStretch {
		heading := line{text(purple, "branch "+g.stretch.branch)}
		if g.stretch.forked {
			heading = append(heading, text(dim, fmt.Sprintf("%sfrom step %d", separator, g.stretch.from)))
		}
		lines = append(lines, heading)
	}
	if g.turn == 0 {
		return lines
	}
	turn := w.turns[g.turn]
	heading := line{text(bold, "turn "+strconv.Itoa(g.turn))}
	if began := cmp.Or(turn.Time, g.nodes[0].step.Time); !began.IsZero() {
		heading = append(heading, text(dim, separator+clock(began)))
	}
	if told := w.captions[g.turn].span(); told.text != "" {
		heading = append(heading, text(dim, separator), told)
	}
	return append(lines, heading)
}

func (w *Window) appendRows(rows []row, nodes []*node, indent string, joined bool) []row {
	for i, n := range nodes {
		branch, trunk := "├─ ", "│  "
		if !joined {
			branch, trunk = "   ", "   "
		} else if i == len(nodes)-1 {
			branch, trunk = "└─ ", "   "
		}
		r := newRow(n, indent+branch, indent+trunk)
		switch {
		case n.standIn:
			r.label.tone, r.target.tone = dim, dim
		case n.open && w.State.Live():
			r.marks = []span{text(dim, "… running")}
		case n.open:
			r.marks = []span{text(yellow, "… never finished")}
		default:
			r.marks = marks(n.step)
		}
		if n.fixes > 0 {
			r.marks = append(r.marks, text(green, fmt.Sprintf("✓ fixes step %d", n.fixes)))
		}
		if n.newHead {
			r.marks = append(r.marks, text(dim, fmt.Sprintf("HEAD now %.8s", n.step.Head)))
		}
		if len(n.children) > 0 {
			r.trunk += "│"
		}
		rows = w.appendRows(append(rows, r), n.children, indent+trunk, true)
	}
	return rows
}

// layout is where the columns begin, so that the rows line up.
type layout struct {
	digits, target, marks, columns int
}

func measure(rows []row, columns int) layout {
	l := layout{digits: 1, columns: columns}
	for _, r := range rows {
		l.digits = max(l.digits, len(strconv.Itoa(r.step.N)))
	}
	for _, r := range rows {
		l.target = max(l.target, term.Width(r.branch)+l.digits+1+min(term.Width(r.label.text), maxAlignedLabel)+gutter)
	}
	// The marks stand close to most targets rather than beyond the longest.
	furthest := l.target + (columns-l.target)/2
	for _, r := range rows {
		if len(r.marks) > 0 {
			l.marks = max(l.marks, min(furthest, l.target+term.Width(r.target.text)+gutter))
		}
	}
	return l
}

// draw shortens the target to make room for the marks. Those that still do not
// fit go on lines of their own, since each may be the one that matters.
func (l layout) draw(r row, notes []line) []line {
	number := strconv.Itoa(r.step.N)
	if r.open || r.standIn {
		number = "·"
	}
	first := line{text(dim, r.branch), gap(l.digits - term.Width(number)), text(bold, number), gap(1), r.label}
	first = append(first, gap(max(gutter, l.target-first.width())))

	room := l.columns - first.width()
	r.marks = r.marksNamingFile(room)
	needs := func(n int) int {
		if n == 0 {
			return 0
		}
		return gutter + join(r.marks[:n], gap(gutter)).width()
	}
	beside := len(r.marks)
	for beside > 0 && room-needs(beside) < min(minTarget, term.Width(r.target.text)) {
		beside--
	}
	r.target.text = fitTarget(r.step, r.target.text, max(room-needs(beside), 1))
	first = append(first, r.target)
	if beside > 0 {
		first = append(first, gap(max(gutter, min(l.marks, l.columns-needs(beside)+gutter)-first.width())))
		first = append(first, join(r.marks[:beside], gap(gutter))...)
	}

	var below []line
	for _, mark := range r.marks[beside:] {
		if last := len(below) - 1; last >= 0 && l.indent(r)+below[last].width()+gutter+term.Width(mark.text) <= l.columns {
			below[last] = append(below[last], gap(gutter), mark)
		} else {
			below = append(below, line{mark})
		}
	}
	lines := []line{first}
	for _, note := range append(below, notes...) {
		lines = append(lines, append(line{text(dim, r.trunk), gap(l.indent(r) - term.Width(r.trunk))}, note...))
	}
	return lines
}

// marksNamingFile names the one file that a command changed, if what fits of the
// command does not, and if the name leaves it enough of the room.
func (r row) marksNamingFile(room int) []span {
	i := slices.IndexFunc(r.marks, func(mark span) bool { return mark.text == filesMark(r.step).text })
	if i < 0 || r.step.Kind != timeline.Tool || r.step.FilesTotal != 1 || len(r.step.Files) != 1 || len(r.step.Paths) > 0 {
		return r.marks
	}
	name := words.Escape(path.Base(r.step.Files[0].Name()))
	room -= gutter + join(r.marks, gap(gutter)).width()
	if strings.Contains(term.Fit(r.target.text, room), name) || room-term.Width(": "+name) < minTarget {
		return r.marks
	}
	named := slices.Clone(r.marks)
	named[i].text += ": " + name
	return named
}

// indent is where the lines below a row begin: under its target, or if room is short, its tool.
func (l layout) indent(r row) int {
	const roomy = 48
	underTool := term.Width(r.branch) + l.digits + 1
	if l.columns-l.target < roomy {
		return underTool
	}
	return max(underTool, l.target)
}

// List draws steps as the tree does, but with no headings and no nesting.
// Columns may be 0 for no limit.
func List(steps []timeline.Step, style Style) []string {
	return render(listLines(steps, style.Columns), style.Paint, style.Columns)
}

func listLines(steps []timeline.Step, columns int) (lines []line) {
	rows := make([]row, len(steps))
	for i := range steps {
		rows[i] = newRow(&node{step: &steps[i]}, "  ", "  ")
		rows[i].marks = marks(&steps[i])
	}
	l := measure(rows, cmp.Or(columns, math.MaxInt32))
	for _, r := range rows {
		lines = append(lines, l.draw(r, nil)...)
	}
	return lines
}

// LastTest sums up the test run of step n on one line; a nil test means that
// there was none. The caveats get lines of their own where room is short.
func LastTest(n int, test *timeline.Test, caveats []string, style Style) string {
	l := line{gap(gutter), text(dim, "last test: ")}
	if test == nil {
		return append(l, text(dim, "none run")).render(style.Paint, style.Columns)
	}
	l = append(l, testMark(test), text(nil, fmt.Sprintf(" at step %d", n)))
	beside := append(slices.Clone(l), text(yellow, " ("+strings.Join(caveats, "; ")+")"))
	if len(caveats) > 0 && (style.Columns == 0 || beside.width() <= style.Columns) {
		l, caveats = beside, nil
	}
	if len(test.Failing) > 0 {
		l = append(l, text(nil, ": "+strings.Join(test.Failing, ", ")))
	}
	lines := []line{l}
	for _, caveat := range caveats {
		lines = append(lines, line{gap(2 * gutter), text(yellow, "! "+caveat)})
	}
	return strings.Join(render(lines, style.Paint, style.Columns), "\n")
}
