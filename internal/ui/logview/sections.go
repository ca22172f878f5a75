package logview

import (
	"timemachine/internal/base/words"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/term"
)

// Section is the rows under one heading of the tree, for a drawing that is not a terminal's.
type Section struct {
	// Turn is zero for steps that belong to no turn.
	Turn   timeline.Turn
	Branch string
	// From is the step at which the branch forks, if it does so here.
	From *int
	Rows []Row
}

// Row is one line of the tree, in escaped words without colour.
type Row struct {
	// Step is nil for a call that is still open, and for a subagent whose call is not shown.
	Step *timeline.Step
	// Depth counts the subagents that the row is inside.
	Depth          int
	Label, Subject string
	Marks          []string
}

// Sections returns what Tree draws, in the same order.
func (w *Window) Sections() []Section {
	var sections []Section
	at := stretch{branch: timeline.MainBranch}
	for _, g := range groups(w.nest(w.nodes())) {
		section := Section{Branch: g.stretch.branch}
		if g.turn > 0 {
			section.Turn = w.turns[g.turn]
			section.Turn.N = g.turn
		}
		if g.stretch != at && g.stretch.forked {
			section.From = &g.stretch.from
		}
		at = g.stretch
		for _, r := range w.appendRows(nil, g.nodes, "", false) {
			section.Rows = append(section.Rows, r.plain())
		}
		sections = append(sections, section)
	}
	return sections
}

func (r row) plain() Row {
	plain := Row{Label: r.label.text, Subject: r.target.text}
	if !r.open && !r.standIn {
		plain.Step = r.step
	}
	for above := r.parent; above != nil; above = above.parent {
		plain.Depth++
	}
	for _, mark := range r.marks {
		plain.Marks = append(plain.Marks, mark.text)
	}
	if uncovered := len(r.skips) + r.moreSkips; uncovered > 0 {
		plain.Marks = append(plain.Marks, text(nil, "! "+words.Count(uncovered, "path")+" not covered").text)
	}
	return plain
}

// SnapshotNotes returns what Detail says of a step's snapshot, escaped and without colour.
func SnapshotNotes(step *timeline.Step) []string {
	return render(snapshotLines(step), term.Palette{}, 0)
}
