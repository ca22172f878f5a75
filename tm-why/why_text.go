package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/linediff"
	"timemachine/internal/base/words"
	"timemachine/internal/cause/suspect"
	"timemachine/internal/cause/why"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/cli"
	"timemachine/internal/ui/logview"
	"timemachine/internal/ui/term"
)

// How much of each list is shown; --json has the rest.
const (
	shownTests    = 3
	shownSteps    = 8
	shownEvidence = 4
	shownErrors   = 3
)

// printAnswer names steps with their session if it is not the one that a bare number means.
func printAnswer(env *cli.Env, st *store.Store, a *why.Answer, otherSession bool) {
	printRuns(env, a)
	env.Printf("\n")
	since := fmt.Sprintf("since step %d", a.Since.N)
	if a.Displaced {
		say(env, "", "Step %d changed files after its tests ran, so they may have seen other files than these.", a.Failing.N)
	}
	switch {
	case a.Changed == 0 && a.Displaced:
		say(env, "", "No file changed %s.", since)
	case a.Changed == 0 && a.Passed:
		say(env, "", "No file changed %s.", since)
		say(env, "", "Suspect a flaky test, the environment, or a file that snapshots leave out.")
	case a.Changed == 0:
		say(env, "", "No file changed %s, so the tests may have been failing already.", since)
	case len(a.Suspects) == 0:
		say(env, "", "%s changed %s, but none by the steps given.", words.Count(a.Changed, "file"), since)
	default:
		say(env, "", "%s changed %s. This is a clue, not proof: nothing was run.", words.Count(a.Changed, "file"), since)
	}
	for i, s := range a.Suspects[:min(len(a.Suspects), why.MaxSuspects)] {
		printSuspect(env, st, a, i+1, s)
		// Below the first, a change that something speaks against is not worth its lines.
		if i == 0 || !slices.ContainsFunc(s.Evidence, isAgainst) {
			printHunk(env, st.DB, s)
		}
	}
	if a.Fixed != nil {
		printOutcome(env, a)
	}
	if len(a.Suspects) > 0 {
		name, session := strconv.Itoa, env.Session
		if otherSession {
			name = func(n int) string { return a.Failing.Session + ":" + strconv.Itoa(n) }
			session = ""
		}
		env.Printf("\n%s\n", env.Paint.Dim("See every change with: "+words.Escape(env.Spell(fail.TM("diff", name(a.Since.N), name(a.Failing.N)).In(session)))))
		env.Printf("%s\n", env.Paint.Dim("Look for the proof with: "+words.Escape(env.Spell(fail.TM("why", name(a.Failing.N), "--prove").In(session)))))
	}
}

func printOutcome(env *cli.Env, a *why.Answer) {
	env.Printf("\n")
	undone := slices.ContainsFunc(a.FixedBy, func(n int) bool { return a.Standing[n].Gone() })
	switch {
	case len(a.FixedBy) == 0:
		say(env, "", "The tests passed in step %d with no file changed, so they may be flaky.", a.Fixed.N)
	case a.FixKnown && !undone:
		env.Printf("%s by %s: the tests passed in step %d.\n", env.Paint.Green("Fixed"), stepList(a.FixedBy), a.Fixed.N)
	case a.FixKnown:
		say(env, "", "The tests passed in step %d, after %s.", a.Fixed.N, stepList(a.FixedBy))
	default:
		say(env, "", "The tests passed in step %d, after %s. What made them pass is not known.", a.Fixed.N, stepList(a.FixedBy))
	}
	if caveats := a.Caveats.Words(); len(caveats) > 0 {
		say(env, "", "But %s.", strings.Join(caveats, "; "))
	}
}

// standingNotes says which of the steps have been taken out since.
func standingNotes(a *why.Answer, steps []int) (notes []string) {
	for _, as := range []struct {
		standing timeline.Standing
		words    string
	}{{timeline.Undone, "undone since"}, {timeline.Partly, "partly undone since"}} {
		switch those := slices.DeleteFunc(slices.Clone(steps), func(n int) bool { return a.Standing[n] != as.standing }); len(those) {
		case 0:
		case len(steps):
			notes = append(notes, as.words)
		default:
			notes = append(notes, stepList(those)+" "+as.words)
		}
	}
	return notes
}

func printRuns(env *cli.Env, a *why.Answer) {
	run := func(paint func(string) string, lead string, step *timeline.Step) {
		lead = fmt.Sprintf(lead, step.N)
		env.Printf("%s  %s\n", paint(lead), fitted(env, term.Width(lead)+2, step.Target))
	}
	run(env.Paint.Red, "✗ step %d failed", a.Failing)
	tests := a.Failing.Test.Failing
	for _, name := range tests[:min(len(tests), shownTests)] {
		env.Printf("    %s\n", fitted(env, 4, name))
	}
	if len(tests) > shownTests {
		env.Printf("    and %d more\n", len(tests)-shownTests)
	}
	if len(tests) == 0 { // code that does not build names no test
		lines := slices.Collect(strings.Lines(a.Failing.Test.Message))
		for _, line := range lines[:min(len(lines), shownErrors)] {
			env.Printf("    %s\n", fitted(env, 4, term.ExpandTabs(strings.TrimSpace(line))))
		}
	}
	switch {
	case a.Passed:
		run(env.Paint.Green, "✓ step %d passed", a.Since)
	case a.Since.Kind == timeline.Baseline:
		say(env, "", "No earlier run of these tests passed, so this compares with the baseline.")
	default:
		say(env, "", "No earlier run of these tests passed, so this compares with the first snapshot.")
	}
}

func printSuspect(env *cli.Env, st *store.Store, a *why.Answer, rank int, s suspect.Suspect) {
	place, notes := words.Escape(s.Path), []string{stepList(s.Steps)}
	switch {
	case s.New.IsZero():
		notes = append(notes, "deleted")
	case s.From != "":
		notes = append(notes, "was "+words.Escape(s.From))
	case s.Line > 0:
		place += ":" + strconv.Itoa(s.Line)
	}
	if slices.ContainsFunc(a.Between, func(step timeline.Step) bool {
		return step.Kind == timeline.External && slices.Contains(s.Steps, step.N)
	}) {
		notes = append(notes, "changed outside the agent's calls")
	}
	notes = append(notes, standingNotes(a, s.Steps)...)
	env.Printf("\n%d. %s  %s\n", rank, env.Paint.Bold(place), env.Paint.Cyan(strings.Join(notes, " · ")))
	var steps []*timeline.Step
	for i := range a.Between {
		if slices.Contains(s.Steps, a.Between[i].N) {
			steps = append(steps, &a.Between[i])
		}
	}
	printPrompts(env, st, a.Failing.Session, "   ", steps[max(0, len(steps)-shownSteps):]...)
	for i, words := range s.Evidence {
		if i < shownEvidence || isAgainst(words) {
			say(env, "   - ", "%s", words)
		}
	}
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
