package main

import (
	"slices"
	"strconv"

	"timemachine/internal/base/words"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/logview"
	"timemachine/internal/undo/restore"
)

// printPrompts says what was asked in the turns that a way of going back is about.
func (r *report) printPrompts(result *restore.Result) {
	switch {
	case r.lost != nil:
		var by []*timeline.Step
		for _, f := range r.lost {
			if f.By != nil {
				by = append(by, f.By)
			}
		}
		r.printTurns("That was in:", by)
	case r.outcome != nil:
		r.printTurns("Asked for in:", r.outcome.Steps)
	case r.point != nil:
		later := r.later(result)
		if !slices.ContainsFunc(later, func(s *timeline.Step) bool { return s.Turn == r.point.Turn }) {
			r.printTurns("Step "+strconv.Itoa(r.point.N)+" is from:", []*timeline.Step{r.point})
		}
		r.printTurns("Changed since by:", later)
	}
}

// later returns, oldest first, the agent's steps in this session that changed the result's files after the state asked for.
func (r *report) later(result *restore.Result) (steps []*timeline.Step) {
	if len(result.Files) == 0 {
		return nil
	}
	paths := map[string]bool{}
	for _, f := range result.Files {
		paths[string(f.Path)] = true
	}
	before := result.Step.Restore != nil && result.Step.Restore.To == r.point.Ref()+"^"
	_ = timeline.At(r.store, r.session).Backward(func(step *timeline.Step) bool { // the list only adds to the preview
		if step.Time.Before(r.point.Time) && step.Kind != timeline.Baseline || step.Ref() == r.point.Ref() && !before {
			return false
		}
		if step.OwnTurn() > 0 && slices.ContainsFunc(step.Files, func(f timeline.File) bool { return paths[f.Name()] || paths[f.OldName()] }) {
			steps = append(steps, step)
		}
		return true
	})
	slices.Reverse(steps)
	return steps
}

func (r *report) printTurns(heading string, steps []*timeline.Step) {
	lines := logview.Legend(r.store, r.session, steps, "  ", logview.Style{Paint: r.env.Paint, Columns: r.env.FitWidth()})
	if len(lines) == 0 {
		return
	}
	r.env.Printf("\n%s\n", heading)
	for _, line := range lines[:min(len(lines), maxInline)] {
		r.env.Printf("%s\n", line)
	}
	if more := len(lines) - maxInline; more > 0 {
		r.env.Printf("  … and %s\n", words.Count(more, "more turn"))
	}
}
