package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"timemachine/internal/base/words"
	"timemachine/internal/engine/patch"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/session/history"
	"timemachine/internal/ui/term"
	"timemachine/internal/undo/plan"
	"timemachine/internal/undo/restore"
)

// The lengths at which lists are cut. A pipe gets every row.
const (
	maxRows      = 100
	maxInline    = 5
	maxPathWidth = 60
	shortHead    = 8
)

type row struct{ letter, path, detail string }

func (r *report) printText(result *restore.Result) {
	env, what := r.env, words.Escape(result.Step.Target)
	rows := r.rows(result)
	switch {
	case result.Recorded:
		env.Printf("%s %s (%s)\n", env.Paint.Green("Done:"), what, summary(rows))
	case len(rows) == 0 && len(result.Obstacles) == 0 && result.Step.Branch == "":
		env.Printf("Nothing to do: %s changes no files.\n", what)
	default:
		env.Printf("%s %s (%s)\n", env.Paint.Bold("Preview:"), what, summary(rows))
	}
	r.printRows(rows)
	for _, line := range r.lostLines() {
		env.Printf("%s\n", env.Wrap(0, line))
	}
	if session := r.inSession(); session != "" {
		env.Printf("%s\n", env.Paint.Dim("In "+session+"."))
	}
	r.printPrompts(result)
	r.printNotes("Left alone:", result.Kept)
	r.printNotes(env.Paint.Red("In the way:"), result.Obstacles)
	r.printWarnings(result)
	if r.remark != "" {
		env.Printf("\n%s\n", env.WrapHint(0, r.remark))
	}
	switch {
	case result.Recorded:
		env.Printf("\nRecorded as step %d. To take it back, run:\n  %s\n", result.Step.N, words.Escape(r.undoCommand(result.Step.Session)))
	case len(result.Obstacles) > 0 && !r.hasRest(result):
		env.Printf("\nNothing was changed, and --yes would refuse.\n")
	case len(result.Obstacles) > 0:
		env.Printf("\nNothing was changed, and --yes would refuse. To restore the rest, run:\n  %s\n", words.Escape(r.command(r.session, pathsOf(result.Obstacles))))
	case len(rows) > 0 || result.Step.Branch != "" || r.store.Unfinished():
		env.Printf("\nNothing was changed. To do it, run:\n  %s\n", words.Escape(r.command(r.session, nil)))
	}
}

func (r *report) rows(result *restore.Result) []row {
	var rows []row
	parents := map[string]bool{}
	for i, s := range r.stats(result) {
		rows = append(rows, row{s.Letter(), s.Path, r.detail(s, result.Files[i].Private)})
		parents[snapshot.Parent(s.Path)] = true
	}
	for _, f := range result.Folders {
		if f.Old.Exists != f.New.Exists {
			parents[snapshot.Parent(string(f.Path))] = true
		}
	}
	for _, f := range result.Folders {
		path := string(f.Path)
		// A folder that comes or goes with its files needs no row of its own.
		switch letter := folderLetter(f); {
		case letter == "M":
			rows = append(rows, row{letter, cmp.Or(path, ".") + "/", fmt.Sprintf("permissions %04o => %04o", uint32(f.Old.Perm), uint32(f.New.Perm))})
		case letter != "" && !parents[path]:
			rows = append(rows, row{letter, path + "/", "empty folder"})
		}
	}
	return rows
}

func folderLetter(f plan.Folder) string {
	switch {
	case !f.Old.Exists:
		return "A"
	case !f.New.Exists:
		return "D"
	case f.Old != f.New:
		return "M"
	}
	return ""
}

func (r *report) detail(s patch.Stat, ignored bool) string {
	var parts []string
	if ignored {
		parts = append(parts, "ignored")
	}
	if s.Binary {
		parts = append(parts, "binary")
	}
	if s.Added > 0 {
		parts = append(parts, r.env.Paint.Green(fmt.Sprintf("+%d", s.Added)))
	}
	if s.Removed > 0 {
		parts = append(parts, r.env.Paint.Red(fmt.Sprintf("-%d", s.Removed)))
	}
	if s.Old.Perm != s.New.Perm && s.Old.Perm != 0 && s.New.Perm != 0 {
		parts = append(parts, fmt.Sprintf("permissions %04o => %04o", uint32(s.Old.Perm), uint32(s.New.Perm)))
	}
	return strings.Join(parts, " ")
}

func summary(rows []row) string {
	counts := map[string]int{}
	for _, row := range rows {
		counts[row.letter]++
	}
	var parts []string
	for _, kind := range [][2]string{{"A", "added"}, {"M", "modified"}, {"D", "deleted"}} {
		if n := counts[kind[0]]; n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, kind[1]))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "no changes")
}

// limit returns how many of n rows to print, and the line that stands for the others.
func (r *report) limit(n int) (int, string) {
	if !r.env.Tree || n <= maxRows {
		return n, ""
	}
	return maxRows, fmt.Sprintf("  … and %d more; --format plain lists them all\n", n-maxRows)
}

func (r *report) printRows(rows []row) {
	n, rest := r.limit(len(rows))
	width := 0
	for _, row := range rows[:n] {
		width = max(width, min(term.Width(words.Escape(row.path)), maxPathWidth))
	}
	paint := map[string]func(string) string{"A": r.env.Paint.Green, "M": r.env.Paint.Yellow, "D": r.env.Paint.Red}
	for _, row := range rows[:n] {
		line := words.Escape(row.path)
		if row.detail != "" {
			line += strings.Repeat(" ", max(0, width-term.Width(line))+2) + row.detail
		}
		r.env.Printf("  %s %s\n", paint[row.letter](row.letter), line)
	}
	r.env.Printf("%s", rest)
}

func (r *report) printNotes(heading string, notes []plan.Note) {
	if len(notes) == 0 {
		return
	}
	n, rest := r.limit(len(notes))
	r.env.Printf("\n%s\n", heading)
	for _, note := range notes[:n] {
		r.env.Printf("  %s %s\n", words.Escape(cmp.Or(note.Path, ".")), r.env.Paint.Dim(words.Escape(note.Reason)))
	}
	r.env.Printf("%s", rest)
}

func (r *report) printWarnings(result *restore.Result) {
	var lines []string
	for _, note := range result.Warnings {
		lines = append(lines, fmt.Sprintf("%q %s.", note.Path, note.Reason))
	}
	drops, setsAside := "This drops", "This sets aside"
	if result.Recorded {
		drops, setsAside = "This dropped", "This set aside"
	}
	for _, work := range result.Dropped {
		lines = append(lines, drops+" "+r.describe(work))
	}
	for _, work := range r.setAside {
		lines = append(lines, setsAside+" "+r.describe(work))
	}
	if steps := r.approximate(result); len(steps) > 0 {
		lines = append(lines, "Approximate: "+r.steps(steps)+" overlapped other work or closed late, and may hold changes made by others.")
	}
	if result.HeadMoved() {
		lines = append(lines, fmt.Sprintf("HEAD has moved since then (%s to %s). Only files are restored: commits and the index stay as they are.", head(result.HeadThen), head(result.HeadNow)))
	}
	if lines = append(lines, r.revertLines(result.HeadNow)...); len(lines) > 0 {
		r.env.Printf("\n")
	}
	for _, line := range lines {
		if strings.HasPrefix(line, " ") { // a command, which must stay whole
			r.env.Printf("%s\n", words.Escape(line))
			continue
		}
		r.env.Printf("%s\n", r.env.Paint.Yellow(r.env.Wrap(0, line)))
	}
}

// describe says whose some work is, and in which files.
func (r *report) describe(work restore.Work) string {
	whose := "your own edits (" + r.steps(work.Steps) + ")"
	switch work.Owner {
	case restore.Unrecorded:
		whose = "your own edits that were not yet recorded"
	case restore.OtherSession:
		whose = "the work of session " + history.Brief(r.store, work.Session) + " (" + r.steps(work.Steps) + ")"
		if work.Session == r.session {
			whose = "this session's later work (" + r.steps(work.Steps) + ")"
		}
	case restore.User:
	}
	return whose + ": " + inline(work.Paths)
}

// approximate adds the step that was asked for, whose own snapshot may hold more than its work.
func (r *report) approximate(result *restore.Result) []string {
	if r.point == nil || !r.point.Approximate || slices.Contains(result.Approximate, r.point.Ref()) {
		return result.Approximate
	}
	return append([]string{r.point.Ref()}, result.Approximate...)
}

func head(id string) string { return cmp.Or(id[:min(len(id), shortHead)], "no commit") }

func (r *report) steps(refs []string) string {
	names := slices.Clone(refs)
	for i, ref := range refs[:min(len(refs), maxInline)] {
		names[i] = r.brief(ref)
	}
	if len(names) == 1 {
		return "step " + names[0]
	}
	return "steps " + inline(names)
}

func inline(items []string) string {
	if len(items) <= maxInline {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:maxInline], ", "), len(items)-maxInline)
}
