package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"timemachine/internal/cli"
	"timemachine/internal/suspect"
	"timemachine/internal/term"
	"timemachine/internal/timeline"
	"timemachine/internal/why"
)

// How much of each list is shown; --json has the rest.
const (
	shownTests    = 3
	shownSteps    = 8
	shownEvidence = 4
)

// printAnswer names steps with their session if it is not the one that a bare number means.
func printAnswer(env *cli.Env, a *why.Answer, otherSession bool) {
	printRuns(env, a)
	env.Printf("\n")
	since := fmt.Sprintf("since step %d", a.Since.N)
	if a.Displaced {
		env.Printf("Step %d changed files after its tests ran, so they may have seen other files than these.\n", a.Failing.N)
	}
	switch {
	case a.Changed == 0 && a.Displaced:
		env.Printf("No file changed %s.\n", since)
	case a.Changed == 0 && a.Passed:
		env.Printf("No file changed %s.\nSuspect a flaky test, the environment, or a file that snapshots leave out.\n", since)
	case a.Changed == 0:
		env.Printf("No file changed %s, so the tests may have been failing already.\n", since)
	case len(a.Suspects) == 0:
		env.Printf("%s changed %s, but none by the steps given.\n", term.Count(a.Changed, "file"), since)
	default:
		env.Printf("%s changed %s. This is a clue, not proof: nothing was run.\n", term.Count(a.Changed, "file"), since)
	}
	for i, s := range a.Suspects[:min(len(a.Suspects), why.MaxSuspects)] {
		printSuspect(env, a, i+1, s)
	}
	switch {
	case len(a.FixedBy) > 0:
		env.Printf("\n%s by %s: the tests passed in step %d.\n", env.Paint.Green("Fixed"), stepList(a.FixedBy), a.Fixed.N)
	case a.Fixed != nil:
		env.Printf("\nThe tests passed in step %d with no file changed, so they may be flaky.\n", a.Fixed.N)
	}
	if len(a.Suspects) > 0 {
		name := strconv.Itoa
		if otherSession {
			name = func(n int) string { return a.Failing.Session + ":" + strconv.Itoa(n) }
		}
		env.Printf("\n%s\n", env.Paint.Dim("See every change with: "+term.Escape(env.Command("diff", name(a.Since.N), name(a.Failing.N)))))
	}
}

// fitted escapes recorded text and, for a person, cuts it to what is left of the line.
func fitted(env *cli.Env, used int, text string) string {
	if text = term.Escape(text); env.Tree {
		return term.Fit(text, max(env.Columns-used, 10))
	}
	return text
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
	switch {
	case a.Passed:
		run(env.Paint.Green, "✓ step %d passed", a.Since)
	case a.Since.Kind == timeline.Baseline:
		env.Printf("No earlier run of these tests passed, so this compares with the baseline.\n")
	default:
		env.Printf("No earlier run of these tests passed, so this compares with the first snapshot.\n")
	}
}

func printSuspect(env *cli.Env, a *why.Answer, rank int, s suspect.Suspect) {
	place, notes := term.Escape(s.Path), []string{stepList(s.Steps)}
	switch {
	case s.New.IsZero():
		notes = append(notes, "deleted")
	case s.From != "":
		notes = append(notes, "was "+term.Escape(s.From))
	case s.Line > 0:
		place += ":" + strconv.Itoa(s.Line)
	}
	for _, step := range a.Between {
		if step.Kind == timeline.External && slices.Contains(s.Steps, step.N) {
			notes = append(notes, "changed outside the agent's calls")
			break
		}
	}
	env.Printf("\n%d. %s  %s\n", rank, env.Paint.Bold(place), env.Paint.Cyan(strings.Join(notes, " · ")))
	for i, words := range s.Evidence {
		if i < shownEvidence || strings.HasPrefix(words, "but ") {
			env.Printf("   - %s\n", fitted(env, 5, words))
		}
	}
	for line := range strings.Lines(s.Hunk) {
		paint := env.Paint.Dim
		switch line[0] {
		case '@':
			continue
		case '+':
			paint = env.Paint.Green
		case '-':
			paint = env.Paint.Red
		}
		env.Printf("   %s %s\n", env.Paint.Dim("│"), paint(fitted(env, 5, strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    "))))
	}
}

// stepList names the latest of some steps.
func stepList(steps []int) string {
	var words []string
	for _, n := range steps[max(0, len(steps)-shownSteps):] {
		words = append(words, strconv.Itoa(n))
	}
	switch list := strings.Join(words, ", "); {
	case len(steps) == 0:
		return "no recorded step"
	case len(steps) == 1:
		return "step " + list
	case len(steps) > shownSteps:
		return fmt.Sprintf("steps %s and %d earlier", list, len(steps)-shownSteps)
	default:
		return "steps " + list
	}
}
