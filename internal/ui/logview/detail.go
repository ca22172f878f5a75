package logview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"timemachine/internal/base/words"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/term"
)

// Detail lays out all that is known of one step. It wraps, and cuts only the
// title of a call, whose input follows in full.
func Detail(step *timeline.Step, caption Caption, style Style) []string {
	p := page{columns: style.Columns}
	lead, target := line{text(bold, fmt.Sprintf("step %d", step.N)), gap(gutter), label(step), gap(gutter)}, subject(step)
	if len(step.Input) > 0 && p.columns > 0 {
		target.text = fitTarget(step, target.text, max(p.columns-lead.width(), minTarget))
	}
	p.prose(lead, target)
	p.wrap(nil, facts(step), separator)
	if told := caption.Line(fmt.Sprint("turn ", step.Turn, separator), Style{Columns: p.columns}); told != "" {
		p.lines = append(p.lines, line{{text: told}})
	}
	var masked, cut string
	if step.Lossy {
		masked = "masked or cut"
	}
	if step.ResultLen > len(step.Result) {
		cut = "cut or masked, " + words.Size(int64(step.ResultLen)) + " in all"
	}
	if fields := step.InputFields(); len(fields) == 1 && fields[0].Name == "" {
		p.section("Input", masked, block(fields[0].Text))
	} else if len(fields) > 0 {
		p.heading("Input", masked)
		p.inputFields(fields)
	}
	p.section("Result", cut, block(step.Result))
	p.section("Tests", "", testLines(step.Test))
	p.section("Changed", changedRemark(step), fileLines(step.Files, step.FilesTotal))
	unsnapped := "in no snapshot"
	if step.IgnoredKept > 0 {
		unsnapped += fmt.Sprintf(", %d with a kept copy", step.IgnoredKept)
	}
	p.section("Ignored files", unsnapped, ignoredLines(step))
	p.section("Lost", "no undo or restore brings a repository back", lostLines(step))
	p.section("Not covered", "", skipLines(step))
	p.section("Git", "", block(strings.Join(HeadLines(step.Moves, style.Head), "\n")))
	p.section("Snapshot", "", snapshotLines(step))
	return render(p.lines, style.Paint, 0)
}

func facts(step *timeline.Step) line {
	status := statusMark(step)
	switch {
	case status.text == "" && failed(step):
		status = text(red, "ok, but tests failed") // as when a pipe hides the exit status
	case status.text == "":
		status = text(green, string(timeline.OK))
	case step.Status == timeline.Error && step.Exit != nil:
		status = text(red, fmt.Sprintf("✗ error, exit %d", *step.Exit))
	}
	all := slices.Concat([]span{status}, standingMarks(step.Standing), []span{text(dim, step.Time.Local().Format(time.DateTime))})
	add := func(applies bool, format string, a ...any) {
		if applies {
			all = append(all, text(dim, fmt.Sprintf(format, a...)))
		}
	}
	add(step.DurationMS > 0, "took %v", time.Duration(step.DurationMS)*time.Millisecond)
	add(true, "session %s", timeline.ShortID(step.Session))
	add(step.Host != "", "by %s", step.Host)
	add(step.OwnTurn() > 0, "turn %d", step.Turn)
	add(step.Branch != timeline.MainBranch, "branch %s", step.Branch)
	if step.Parent != nil {
		add(*step.Parent != step.N-1, "from step %d", *step.Parent)
	}
	add(step.Agent != "", "by subagent %s", timeline.ShortID(step.Agent))
	add(step.Spawned != "", "started subagent %s", timeline.ShortID(step.Spawned))
	add(step.Cwd != "", "in %s", step.Cwd)
	return join(all, text(dim, separator))
}

// block keeps the lines and tabs of recorded text.
func block(s string) []line {
	var lines []line
	for part := range strings.Lines(strings.TrimRight(strings.ReplaceAll(s, "\r\n", "\n"), "\n")) {
		lines = append(lines, line{{text: words.EscapeText(strings.TrimSuffix(part, "\n"))}})
	}
	return lines
}

// inputFields shows a field to a line, and text as text rather than as JSON.
func (p *page) inputFields(fields []timeline.Field) {
	widest := 0
	for _, field := range fields {
		widest = max(widest, min(term.Width(words.Escape(field.Name)), minTarget))
	}
	for _, field := range fields {
		key := text(dim, field.Name)
		body := block(field.Text)
		if len(body) == 0 {
			body = []line{{text(dim, "(empty)")}}
		}
		lead := line{gap(gutter), key, gap(max(0, widest-term.Width(key.text)) + gutter)}
		for _, l := range body {
			p.prose(lead, l...)
			lead = line{gap(gutter + widest + gutter)}
		}
	}
}

func testLines(test *timeline.Test) []line {
	if test == nil {
		return nil
	}
	lines := []line{{testMark(test)}}
	if test.Runner != "" {
		lines[0] = append(lines[0], text(dim, separator+test.Runner))
	}
	for _, name := range test.Failing {
		lines = append(lines, line{gap(gutter), text(nil, name)})
	}
	if len(test.Files) > 0 {
		lines = append(lines, line{gap(gutter), text(dim, "in "+strings.Join(test.Files, ", "))})
	}
	return lines
}

func changedRemark(step *timeline.Step) string {
	files := words.Count(step.FilesTotal, "file")
	switch {
	case step.Source != "":
		return files + ", by session " + step.Source
	case step.Kind == timeline.External:
		return files + ", by no recorded call"
	case step.Kind == timeline.Checkpoint:
		return files + ", by hand"
	}
	return files
}

func fileLines(files []timeline.File, total int) []line {
	tones := map[string]tone{"A": green, "D": red, "M": yellow, "R": cyan}
	var lines []line
	for _, f := range files {
		l := line{text(tones[f.Change], f.Change), gap(1)}
		if from := f.OldName(); from != "" {
			l = append(l, text(nil, from), text(dim, " → "))
		}
		lines = append(lines, append(l, text(nil, f.Name())))
	}
	return andMore(lines, total)
}

func lostLines(step *timeline.Step) (lines []line) {
	for _, repo := range step.LostRepos {
		lines = append(lines, skipLine(repo.Name(), "removed or replaced"))
	}
	return lines
}

func skipLines(step *timeline.Step) []line {
	var lines []line
	for _, skip := range step.Skipped {
		lines = append(lines, skipLine(skip.Name(), skip.Reason))
	}
	return andMore(lines, step.SkippedTotal)
}

func skipLine(path, reason string) line { return line{text(nil, path), text(dim, " ("+reason+")")} }

func andMore(lines []line, total int) []line {
	if total > len(lines) {
		return append(lines, line{text(dim, fmt.Sprintf("and %d more", total-len(lines)))})
	}
	return lines
}

func snapshotLines(step *timeline.Step) []line {
	var lines []line
	switch {
	case step.SnapshotError != "":
		lines = append(lines, line{text(yellow, "! none: "), text(nil, step.SnapshotError)})
	case step.Expired:
		lines = append(lines, line{text(yellow, "! expired: "), text(nil, "dropped to keep the store under maxStoreSize")})
	case step.Snapshot.IsZero():
		lines = append(lines, line{text(dim, "none had been taken yet")})
	default:
		parts := []span{text(cyan, step.Snapshot.String())}
		if step.Snapshot == step.Before {
			parts = append(parts, text(dim, "unchanged"))
		}
		if step.SnapshotMS > 0 {
			parts = append(parts, text(dim, fmt.Sprintf("%.1f ms", step.SnapshotMS)))
		}
		lines = append(lines, join(parts, text(dim, separator)))
	}
	note := func(applies bool, t tone, s string) {
		if applies {
			lines = append(lines, line{text(t, s)})
		}
	}
	note(step.Kind == timeline.Restored && !step.Before.IsZero(), dim, fmt.Sprintf("the safety snapshot is %d^", step.N))
	note(step.Head != "" && step.HeadBefore == "", dim, "git HEAD was "+step.Head)
	note(step.HeadBefore != "", dim, "git HEAD was "+step.HeadBefore+", and then "+cmp.Or(step.Head, "none"))
	note(step.Torn, yellow, "! torn: a call ran while it was taken, so a restore to it deletes nothing")
	note(step.Approximate, yellow, "≈ approximate: the step overlapped another or was closed late, so some changes may not be its own")
	note(step.Worktree != "", nil, "this call is recorded in the worktree "+step.Worktree)
	for _, root := range step.Elsewhere {
		note(true, nil, "it changed files in "+root+", and is a step of that project too")
	}
	return lines
}
