package main

import (
	"fmt"
	"strings"

	"timemachine/internal/cli"
	"timemachine/internal/logview"
	"timemachine/internal/term"
	"timemachine/internal/timeline"
)

// maxStepsShown bounds each side's list on a screen; a pipe gets every step.
const maxStepsShown = 15

func (c *compareCommand) print(env *cli.Env, a, b sideRecord, diff *comparison) error {
	env.Page()
	switch {
	case a.Fork == nil:
		env.Printf("no fork: the two never had the same files\n")
	case a.Session == b.Session:
		env.Printf("fork: step %d\n", *a.Fork)
	default:
		env.Printf("fork: the files were the same at %s:%d and %s:%d\n", logview.ShortID(a.Session), *a.Fork, logview.ShortID(b.Session), *b.Fork)
	}
	a.print(env)
	b.print(env)
	if len(diff.changes) == 0 {
		env.Printf("\nno differences in the files\n")
		return nil
	}
	env.Printf("\n%s\n", env.Paint.Bold(term.Escape("files, from "+a.Name+" to "+b.Name)))
	return (&diffCommand{Stat: !c.Patch}).print(env, diff)
}

func (s sideRecord) print(env *cli.Env) {
	env.Printf("\n%s: %s of its own\n", env.Paint.Bold(term.Escape(s.Name)), term.Count(len(s.Steps), "step"))
	line := func(text string) string {
		if env.Tree {
			return term.Fit(text, env.Columns)
		}
		return text
	}
	steps := s.Steps
	if hidden := len(steps) - maxStepsShown; env.Tree && hidden > 0 {
		env.Printf("  %s\n", env.Paint.Dim("… "+term.Count(hidden, "earlier step")))
		steps = steps[hidden:]
	}
	for _, step := range steps {
		env.Printf("%s\n", line(describeStep(&step)))
	}
	if s.Test == nil {
		env.Printf("  %s\n", env.Paint.Dim("last test: none run"))
		return
	}
	paint := env.Paint.Yellow
	switch {
	case s.Test.Verdict == timeline.Fail:
		paint = env.Paint.Red
	case s.Test.Verdict == timeline.Pass && !s.Test.Stale:
		paint = env.Paint.Green
	}
	env.Printf("%s\n", paint(line(term.Escape(s.Test.describe()))))
}

func describeStep(step *timeline.Step) string {
	what, about := logview.Brief(step)
	if step.Status != timeline.OK {
		what += " (" + string(step.Status) + ")"
	}
	return strings.TrimRight(fmt.Sprintf("%5d  %s  %s", step.N, what, about), " ")
}

func (t *testRecord) describe() string {
	text := fmt.Sprintf("  last test: %s at step %d", t.Verdict, t.Step)
	if t.Stale {
		text += " (files changed since)"
	}
	if t.Passed != nil {
		text += fmt.Sprintf(", %d passed", *t.Passed)
	}
	if t.Failed != nil {
		text += fmt.Sprintf(", %d failed", *t.Failed)
	}
	if len(t.Failing) > 0 {
		text += ": " + strings.Join(t.Failing, ", ")
	}
	return text
}
