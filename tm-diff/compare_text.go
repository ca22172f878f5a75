package main

import (
	"cmp"

	"timemachine/internal/base/words"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/cli"
	"timemachine/internal/ui/logview"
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
		env.Printf("fork: the files were the same at %s:%d and %s:%d\n", timeline.ShortID(a.Session), *a.Fork, timeline.ShortID(b.Session), *b.Fork)
	}
	a.print(env)
	b.print(env)
	if len(diff.changes) == 0 {
		env.Printf("\nno differences in the files\n")
		return nil
	}
	env.Printf("\n%s\n", env.Paint.Bold(words.Escape("files, from "+a.Name+" to "+b.Name)))
	return (&diffCommand{Stat: !c.Patch}).print(env, diff)
}

func (s sideRecord) print(env *cli.Env) {
	env.Printf("\n%s: %s of its own\n", env.Paint.Bold(words.Escape(s.Name)), words.Count(len(s.Steps), "step"))
	style := logview.Style{Paint: env.Paint, Columns: env.FitWidth()}
	steps := s.Steps
	if hidden := len(steps) - maxStepsShown; env.Tree && hidden > 0 {
		env.Printf("  %s\n", env.Paint.Dim("… "+words.Count(hidden, "earlier step")))
		steps = steps[hidden:]
	}
	for _, line := range logview.List(steps, style) {
		env.Printf("%s\n", line)
	}
	run := cmp.Or(s.Test, &testRecord{})
	env.Printf("%s\n", logview.LastTest(run.Step, run.Test, run.Stale, style))
}
