package main

import (
	"slices"
	"strconv"
	"strings"

	"timemachine/internal/base/linediff"
	"timemachine/internal/base/words"
	"timemachine/internal/cause/outline"
	"timemachine/internal/cause/suspect"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/cli"
	"timemachine/internal/ui/logview"
)

// standingNotes says which of the steps have been taken out since.
func (t teller) standingNotes(steps []*timeline.Step) (notes []string) {
	for _, as := range []struct {
		standing timeline.Standing
		words    string
	}{{timeline.Undone, "undone since"}, {timeline.Partly, "partly undone since"}} {
		switch those := slices.DeleteFunc(slices.Clone(steps), func(s *timeline.Step) bool { return s.Standing != as.standing }); len(those) {
		case 0:
		case len(steps):
			notes = append(notes, as.words)
		default:
			notes = append(notes, t.list(those)+" "+as.words)
		}
	}
	return notes
}

func (t teller) printSuspect(rank int, s suspect.Suspect, withHunk bool) {
	env, authors := t.env, t.Authors[s.Path]
	steps := slices.Clone(authors)
	for i := 0; i < len(t.Between) && len(authors) == 0; i++ {
		if step := &t.Between[i]; t.Touched(s, step) {
			steps = append(steps, step)
		}
	}
	place, notes := words.Escape(s.Path), []string{t.list(steps)}
	if s.New.IsZero() {
		notes = append(notes, "deleted")
	} else if s.Line > 0 {
		place += ":" + strconv.Itoa(s.Line)
	}
	if s.From != "" {
		notes = append(notes, "was "+words.Escape(s.From))
	}
	if slices.ContainsFunc(steps, func(step *timeline.Step) bool { return step.Kind == timeline.External }) {
		notes = append(notes, "changed outside the agent's calls")
	}
	notes = append(notes, t.standingNotes(steps)...)
	env.Printf("\n%d. %s  %s\n", rank, env.Paint.Bold(place), env.Paint.Cyan(strings.Join(notes, " · ")))
	printPrompts(env, t.st, t.Failing.Session, "   ", steps[max(0, len(steps)-shownSteps):]...)
	for i, words := range s.Evidence {
		if i < shownEvidence || isAgainst(words) {
			say(env, "   - ", "%s", words)
		}
	}
	if !withHunk {
		return
	}
	printHunk(env, t.st.DB, s)
	// A new test may well be right, and only have shown an older fault.
	newTest := t.Lacked != nil && outline.IsTest(s.Path)
	if len(authors) > 0 && authors[0].Standing != timeline.Undone && !newTest && t.Fixed == nil && t.Flaky == nil {
		if _, borrowed := t.st.Borrowed[authors[0].Session]; borrowed {
			t.suggest("   "+beforeFork, "show", t.arg(authors[0]), "--patch")
			return
		}
		t.suggest("   Take step "+t.name(authors[0])+" out with", "revert", t.arg(authors[0]))
	}
}

// list names the latest of some steps, which may be of several sessions.
func (t teller) list(steps []*timeline.Step) string {
	var names []string
	for i := range t.Between {
		if slices.Contains(steps, &t.Between[i]) {
			names = append(names, t.name(&t.Between[i]))
		}
	}
	return stepList(names)
}

// printPrompts says what was asked in the turns of these steps.
func printPrompts(env *cli.Env, st *store.Store, session, indent string, steps ...*timeline.Step) {
	for _, line := range logview.Legend(st, session, steps, indent, logview.Style{Paint: env.Paint, Columns: env.FitWidth()}) {
		env.Printf("%s\n", line)
	}
}

func isAgainst(evidence string) bool { return strings.HasPrefix(evidence, "but ") }

// printHunk shows the likeliest change to a file, and says so if there are others.
func printHunk(env *cli.Env, db *object.DB, s suspect.Suspect) {
	if s.Hunk == "" {
		return
	}
	for line := range strings.Lines(s.Hunk) {
		if line[0] != '@' {
			printQuoted(env, diffPaint(env, line), line)
		}
	}
	if s.Old.IsZero() || s.New.IsZero() {
		return
	}
	_, before, errBefore := db.Read(s.Old.ID)
	_, after, errAfter := db.Read(s.New.ID)
	if more := len(linediff.Edits(linediff.Lines(before), linediff.Lines(after))) - 1; errBefore == nil && errAfter == nil && more > 0 {
		env.Printf("   %s\n", env.Paint.Dim("⋮ "+words.Count(more, "more change")+" in this file"))
	}
}
