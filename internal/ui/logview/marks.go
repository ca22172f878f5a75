package logview

import (
	"cmp"
	"fmt"
	"strings"

	"timemachine/internal/base/words"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/term"
)

// maxSkipNotes keeps a folder of large files from burying the steps.
const maxSkipNotes = 3

// label names the tool, or for a step that is no call, its kind.
func label(step *timeline.Step) span {
	switch step.Kind {
	case timeline.Tool:
		return text(nil, cmp.Or(step.Tool, string(step.Kind)))
	case timeline.Baseline:
		return text(dim, string(step.Kind))
	case timeline.External:
		return text(yellow, string(step.Kind))
	case timeline.Restored:
		if step.Restore != nil && step.Restore.Verb != "" {
			return text(purple, strings.TrimSuffix(step.Restore.Verb, " --undo"))
		}
	}
	return text(purple, string(step.Kind))
}

// subject is the step's target, or else the best there is to say of it.
func subject(step *timeline.Step) span {
	switch {
	case step.Kind == timeline.Restored && step.Target != "":
		return text(nil, oneLine(strings.TrimPrefix(step.Target, label(step).text+" ")))
	case step.Of != "" && step.Isolated:
		return text(nil, stepName(step, step.Of)+", isolated: "+oneLine(step.Target))
	case step.Of != "":
		return text(nil, stepName(step, step.Of)+": "+oneLine(cmp.Or(step.Target, step.Tool)))
	case step.Target != "":
		return text(nil, oneLine(step.Target))
	case step.Restore != nil && step.Restore.To != "":
		return text(nil, "to "+stepName(step, step.Restore.To))
	case step.Kind == timeline.External:
		const enough = 12
		var names []string
		for _, repo := range step.LostRepos[:min(len(step.LostRepos), enough)] {
			names = append(names, repo.Name())
		}
		for _, f := range step.Files[:min(len(step.Files), enough)] {
			names = append(names, f.Name())
		}
		if step.FilesTotal > len(names) {
			names = append(names, "…")
		}
		return text(nil, strings.Join(names, ", "))
	}
	return span{}
}

// fitTarget cuts a path at its start, and any other subject at its end.
func fitTarget(step *timeline.Step, target string, width int) string {
	if term.Width(target) <= width {
		return target
	}
	if len(step.Paths) > 0 && strings.HasSuffix(step.Paths[0], step.Target) {
		return term.FitPath(target, width)
	}
	return term.Fit(target, width)
}

// stepName shortens ID:N as seen from a step.
func stepName(from *timeline.Step, ref string) string {
	id, n, ok := strings.Cut(ref, ":")
	switch {
	case !ok:
		return ref
	case id == from.Session:
		return "step " + n
	}
	return timeline.ShortID(id) + ":" + n
}

// marks are the few words beside a step, the weightiest first.
func marks(step *timeline.Step) []span {
	var all []span
	if lost := step.LostRepos; len(lost) == 1 {
		all = append(all, text(red, "! "+snapshot.Base(lost[0].Name())+" lost"))
	} else if len(lost) > 1 {
		all = append(all, text(red, fmt.Sprintf("! %d repositories lost", len(lost))))
	}
	// Failing tests explain their own exit status.
	if status := statusMark(step); status.text != "" && (step.Status != timeline.Error || step.Test == nil || step.Test.Verdict != timeline.Fail) {
		all = append(all, status)
	}
	if step.Test != nil {
		all = append(all, testMark(step.Test))
	}
	switch {
	case step.SnapshotError != "":
		all = append(all, text(yellow, "! no snapshot"))
	case step.FilesTotal > 0 && step.Kind == timeline.Checkpoint:
		all = append(all, text(cyan, filesMark(step).text+" by hand"))
	case step.FilesTotal > 0:
		all = append(all, filesMark(step))
	case step.Kind != timeline.Tool && step.Kind != timeline.Rerun && !step.Snapshot.IsZero():
		all = append(all, text(cyan, "● snapshot"))
	}
	all = append(all, standingMarks(step.Standing)...)
	if step.Expired {
		all = append(all, text(yellow, "! expired"))
	}
	if step.Torn {
		all = append(all, text(yellow, "! torn"))
	}
	if step.Source != "" {
		all = append(all, text(dim, "by session "+timeline.ShortID(step.Source)))
	}
	if step.Approximate && step.FilesTotal+step.IgnoredTotal > 0 { // the doubt is about its changes
		all = append(all, text(dim, "≈ approximate"))
	}
	return all
}

// standingMarks has nothing to say of what is kept, which is the rule.
func standingMarks(standing timeline.Standing) []span {
	switch standing {
	case timeline.Undone:
		return []span{text(purple, "↶ undone")}
	case timeline.Partly:
		return []span{text(purple, "↶ partly undone")}
	}
	return nil
}

func filesMark(step *timeline.Step) span {
	return text(cyan, "● "+words.Count(step.FilesTotal, "file"))
}

func statusMark(step *timeline.Step) span {
	switch step.Status {
	case timeline.OK, "":
		return span{}
	case timeline.Error:
		if step.Exit != nil {
			return text(red, fmt.Sprintf("✗ exit %d", *step.Exit))
		}
		return text(red, "✗ error")
	case timeline.Denied:
		return text(yellow, "⊘ denied")
	case timeline.Interrupted:
		return text(yellow, "■ interrupted")
	}
	return text(dim, "→ "+string(step.Status))
}

func testMark(test *timeline.Test) span {
	var counts []string
	for _, c := range []struct {
		n    *int
		word string
	}{{test.Failed, "failed"}, {test.Passed, "passed"}, {test.Skipped, "skipped"}} {
		if c.n != nil && *c.n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", *c.n, c.word))
		}
	}
	told := strings.Join(counts, ", ")
	switch {
	case test.Verdict == timeline.Pass:
		return text(green, "✓ "+cmp.Or(told, "tests passed"))
	case test.Verdict != timeline.Fail:
		return text(yellow, "? tests: "+strings.Join(append([]string{test.Verdict}, counts...), ", "))
	case test.Failed == nil || *test.Failed == 0:
		told = strings.Join(append([]string{"tests failed"}, counts...), ", ")
	}
	return text(red, "✗ "+told)
}

// pathNotes gives a line to each path that the step's snapshot lacks, to each ignored file
// that it changed, and to the worktree that has the call. It cuts the path to fit, so that the words stay.
func pathNotes(n *node, room int) []line {
	var notes []line
	note := func(lead span, path string, tail span) {
		const leastPath = 8
		path = term.FitPath(words.Escape(path), max(leastPath, room-line{lead, tail}.width()))
		notes = append(notes, line{lead, {text: path}, tail})
	}
	uncovered := text(yellow, "! not covered: ")
	shown := n.skips[:min(len(n.skips), maxSkipNotes)]
	for _, skip := range shown {
		note(uncovered, skip.Name(), text(dim, " ("+skip.Reason+")"))
	}
	if more := len(n.skips) - len(shown) + n.moreSkips; more > 0 {
		notes = append(notes, line{uncovered, text(nil, words.Count(more, "more path"))})
	}
	ignored := unnotedIgnored(n)
	named := ignored[:min(len(ignored), maxSkipNotes)]
	for _, c := range named {
		note(text(yellow, "! "+c.Verb()+": "), c.Name(), text(dim, " (ignored"+keptNote(c)+")"))
	}
	if more := len(ignored) - len(named) + n.step.IgnoredTotal - len(n.step.Ignored); more > 0 {
		notes = append(notes, line{text(yellow, "! changed or deleted: "), text(nil, words.Count(more, "more ignored file"))})
	}
	if n.step.Worktree != "" {
		note(text(dim, "recorded in worktree "), n.step.Worktree, span{})
	}
	for _, root := range n.step.Elsewhere {
		if root != n.step.Worktree {
			note(text(dim, "changed files in "), root, span{})
		}
	}
	return notes
}
