package logview

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"timemachine/internal/session/timeline"
)

// List draws steps as the tree does, but with no headings and no nesting.
// Columns may be 0 for no limit.
func List(steps []timeline.Step, style Style) []string {
	rows := make([]row, len(steps))
	for i := range steps {
		rows[i] = newRow(&node{step: &steps[i]}, "  ", "  ")
		rows[i].marks = marks(&steps[i])
	}
	l := measure(rows, cmp.Or(style.Columns, math.MaxInt32))
	var lines []line
	for _, r := range rows {
		lines = append(lines, l.draw(r, nil)...)
	}
	return render(lines, style.Paint, style.Columns)
}

// LastTest sums up the test run of step n on one line; a nil test means that
// there was none. A stale run was of other files than the latest.
func LastTest(n int, test *timeline.Test, stale bool, style Style) string {
	l := line{gap(gutter), text(dim, "last test: ")}
	if test == nil {
		return append(l, text(dim, "none run")).render(style.Paint, style.Columns)
	}
	l = append(l, testMark(test), text(nil, fmt.Sprintf(" at step %d", n)))
	if stale {
		l = append(l, text(yellow, " (files changed since)"))
	}
	if len(test.Failing) > 0 {
		l = append(l, text(nil, ": "+strings.Join(test.Failing, ", ")))
	}
	return l.render(style.Paint, style.Columns)
}
