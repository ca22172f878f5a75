package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/words"
	"timemachine/internal/cause/why"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/cli"
	"timemachine/internal/ui/term"
)

// How much of each list is shown; --json has the rest.
const (
	shownTests    = 3
	shownSteps    = 8
	shownEvidence = 4
)

// teller prints an answer.
type teller struct {
	*why.Answer
	env *cli.Env
	st  *store.Store
	// otherSession says that the run is not in the session that a bare number means.
	otherSession bool
}

// beforeFork stands in for the advice to revert, which reaches only the project's own steps.
const beforeFork = "It came before the fork, so take it out by hand. See it with"

// name is a step in a sentence about the failing run's session.
func (t teller) name(step *timeline.Step) string {
	if step.Session == t.Failing.Session {
		return strconv.Itoa(step.N)
	}
	return words.Escape(history.Brief(t.st, step.Ref()))
}

// arg is a step as other verbs take it.
func (t teller) arg(step *timeline.Step) string {
	if t.otherSession || step.Session != t.Failing.Session {
		return history.Brief(t.st, step.Ref())
	}
	return strconv.Itoa(step.N)
}

func (t teller) suggest(lead string, args ...string) {
	t.env.Printf("%s\n", t.env.Paint.Dim(lead+": "+words.Escape(t.env.Spell(fail.TM(args...)))))
}

// print tells it all. flags are those of the question, for the proof to repeat.
func (t teller) print(flags []string) {
	t.printRuns()
	t.env.Printf("\n")
	t.printSummary()
	for i, s := range t.Suspects[:min(len(t.Suspects), why.MaxSuspects)] {
		// Below the first, a change that something speaks against is not worth its lines.
		t.printSuspect(i+1, s, i == 0 || !slices.ContainsFunc(s.Evidence, isAgainst))
	}
	if t.Fixed != nil && t.Fixed != t.Flaky {
		t.printOutcome()
	}
	if len(t.Suspects) > 0 {
		t.env.Printf("\n")
		t.suggest("See every change with", "diff", t.arg(t.Since), t.arg(t.Failing))
		if t.Flaky == nil {
			t.suggest("Look for the proof with", slices.Concat([]string{"why", t.arg(t.Failing)}, flags, []string{"--prove"})...)
		}
	}
}

func (t teller) printSummary() {
	env, since, changed := t.env, "since step "+t.name(t.Since), words.Count(t.Changed, "file")
	if t.Displaced {
		say(env, "", "Step %d changed files after its tests ran, so they may have seen other files than these.", t.Failing.N)
	}
	switch {
	case t.Changed == 0 && (t.Displaced || t.Passed || t.Given):
		say(env, "", "No file changed %s.", since)
	case t.Changed == 0:
		say(env, "", "No file changed %s, so %s may have been failing already.", since, t.subject())
	case len(t.Suspects) == 0:
		say(env, "", "%s changed %s, but none by the steps given.", changed, since)
	default:
		say(env, "", "%s changed %s. This is a clue, not proof: nothing was run.", changed, since)
	}
	if t.Flaky != nil {
		what := "command"
		if t.Symptom == why.TestsFailed {
			what = "test"
		}
		say(env, "", "Step %s %s on the same files: this is a flaky %s, or it depends on the environment or on a file that snapshots leave out.", t.name(t.Flaky), t.wentWell(), what)
	}
	if len(t.Locks) > 0 {
		say(env, "", "%s changed. Snapshots leave installed packages out, so a proof runs old states with today's dependencies.", words.Escape(t.Locks[0]))
	}
}

func (t teller) subject() string {
	if t.Symptom == why.TestsFailed {
		return "the tests"
	}
	return "the command"
}

func (t teller) wentWell() string {
	switch {
	case t.Symptom != why.OutputChanged:
		return "passed"
	case t.Expect != "":
		return "printed the text"
	}
	return "printed the earlier output"
}

func (t teller) printOutcome() {
	env := t.env
	env.Printf("\n")
	undone := slices.ContainsFunc(t.FixedBy, func(n int) bool { return t.Standing[n].Gone() })
	again := fmt.Sprintf("T%s %s in step %d", t.subject()[1:], t.wentWell(), t.Fixed.N)
	switch {
	case len(t.FixedBy) == 0:
		say(env, "", "%s with no file changed.", again)
	case t.FixKnown && !undone:
		env.Printf("%s by %s: the tests passed in step %d.\n", env.Paint.Green("Fixed"), stepList(t.FixedBy), t.Fixed.N)
	case t.FixKnown || t.Symptom != why.TestsFailed:
		say(env, "", "%s, after %s.", again, stepList(t.FixedBy))
	default:
		say(env, "", "%s, after %s. What made them pass is not known.", again, stepList(t.FixedBy))
	}
	if caveats := t.Caveats.Words(); len(caveats) > 0 {
		say(env, "", "But %s.", strings.Join(caveats, "; "))
	}
}

func (t teller) printRuns() {
	env := t.env
	run := func(paint func(string) string, mark string, step *timeline.Step, did string) {
		lead := fmt.Sprintf("%s step %s %s", mark, t.name(step), did)
		env.Printf("%s  %s\n", paint(lead), fitted(env, term.Width(lead)+2, step.Target))
	}
	quote := func(lines []string, counted bool) {
		lines = slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return strings.TrimSpace(line) == "" })
		for _, line := range lines[:min(len(lines), shownTests)] {
			env.Printf("    %s\n", fitted(env, 4, term.ExpandTabs(strings.TrimSpace(line))))
		}
		if counted && len(lines) > shownTests {
			env.Printf("    and %d more\n", len(lines)-shownTests)
		}
	}
	did, well := "failed", "passed"
	var was, is []string
	switch is = strings.Split(why.Printed(t.Failing), "\n"); {
	case t.Symptom == why.OutputChanged:
		if did, well = "printed", "printed"; t.Passed {
			was, is = t.OutputChange()
		}
	case len(t.Tests) > 0:
		is = t.Tests
	case t.Symptom == why.TestsFailed: // code that does not build names no test
		is = strings.Split(t.Failing.Test.Message, "\n")
	}
	run(env.Paint.Red, "✗", t.Failing, did)
	quote(is, len(t.Tests) > 0 || t.Symptom == why.OutputChanged)
	start := "the first snapshot"
	if t.Since.Kind == timeline.Baseline {
		start = "the baseline"
	}
	switch {
	case t.Passed:
		run(env.Paint.Green, "✓", t.Since, well)
		quote(was, true)
		if t.Symptom == why.OutputChanged && len(was)+len(is) == 0 {
			say(env, "", "The outputs differ in a part that steps do not keep.")
		}
	case t.Given:
		say(env, "", "This compares with step %s, which you gave as good.", t.name(t.Since))
	case t.Lacked != nil:
		say(env, "", "Step %s passed, but without the failing test as it is now, so this compares with %s.", t.name(t.Lacked), start)
	case t.Aside != nil:
		say(env, "", "Step %s %s, but while git had put the changes away, so this compares with %s.", t.name(t.Aside), t.wentWell(), start)
	case t.Symptom == why.TestsFailed:
		say(env, "", "No earlier run of these tests passed, so this compares with %s.", start)
	default:
		say(env, "", "No earlier run of this command %s, so this compares with %s.", t.wentWell(), start)
	}
}
