package main

import (
	"fmt"
	"strings"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/words"
	"timemachine/internal/cause/rerun"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/cli"
	"timemachine/internal/ui/term"
)

// maxLineWidth keeps one minified line from filling the screen.
const maxLineWidth = 1000

// show prints the report of a rerun, unless it failed with err.
func show(env *cli.Env, job *rerun.Job, r *rerun.Report, err error) error {
	if err != nil {
		return err
	}
	if env.JSON {
		err = env.PrintJSON(r)
	} else {
		printReport(env, job.Step, r)
	}
	if err == nil && r.Now.Status == timeline.Interrupted {
		return fail.Status(fail.CodeFailed)
	}
	return err
}

func printReport(env *cli.Env, step *timeline.Step, r *rerun.Report) {
	paint := env.Paint
	env.Printf("%s\n", paint.Dim(term.Fit(words.Escape(fmt.Sprintf("step %d again: %s %s", step.N, step.Tool, step.Target)), env.Columns)))
	env.Printf("%s\n", verdict(paint, r))
	if r.Verdict == rerun.Changed {
		printChanges(env, r)
	}
	if len(r.Lines) > 0 {
		env.Printf("\n")
		for _, line := range r.Lines {
			tone := paint.Green
			if line[0] == '-' {
				tone = paint.Red
			}
			if line = words.EscapeText(line); len(line) > maxLineWidth {
				line = term.Fit(line, maxLineWidth)
			}
			env.Printf("%s\n", tone(line))
		}
		if rest := r.Added + r.Removed - len(r.Lines); rest > 0 {
			env.Printf("… %s\n", words.Count(rest, "more line"))
		}
		env.Printf("\n")
	}
	// A test runner's timings are known. In any other output one may be a value that only looks like it.
	if r.Now.Test == nil && len(r.TimingLines) > 0 {
		env.Printf("taken for timings:\n")
		for _, line := range r.TimingLines {
			env.Printf("  %s\n", paint.Dim(term.Fit(words.EscapeText(line), maxLineWidth)))
		}
	}
	if r.IDs > 0 {
		env.Printf("note: the id of a process, thread or object differs on %s, which does not count as a change\n", words.Count(r.IDs, "line"))
	}
	notes := r.Notes
	if r.Verdict == rerun.Uncompared {
		notes = notes[1:] // the verdict's line has the first
	}
	for _, note := range notes {
		env.Printf("note: %s\n", words.Escape(note))
	}
	if r.Guard != "" {
		env.Printf("%s\n", paint.Dim(env.Wrap(0, r.Guard)))
	}
	if session, n, ok := strings.Cut(r.Step, ":"); ok {
		if session != step.Session {
			n = timeline.ShortID(session) + ":" + n
		}
		if r.FilesChanged > 0 {
			n += ", which changed " + words.Count(r.FilesChanged, "file")
		}
		env.Printf("%s\n", paint.Dim("recorded as step "+n))
	}
}

func verdict(paint term.Palette, r *rerun.Report) string {
	var timings string
	if r.Timings > 0 {
		timings = fmt.Sprintf(" (timings differ on %s, which does not count as a change)", words.Count(r.Timings, "line"))
	}
	switch r.Verdict {
	case rerun.Identical:
		return paint.Green("identical") + timings
	case rerun.Partial:
		return paint.Yellow("no change in the "+words.Count(r.Compared, "line")+" that could be compared") + timings
	case rerun.Uncompared:
		line := paint.Yellow("not compared") + ": " + r.Notes[0]
		if r.Now.Status == timeline.OK || r.Now.Status == timeline.Error {
			line += "; the rerun ended with " + ending(r.Now)
		}
		return line
	}
	if r.Added+r.Removed == 0 {
		return paint.Red("changed") + timings
	}
	return fmt.Sprintf("%s: %s added, %d removed%s", paint.Red("changed"), words.Count(r.Added, "line"), r.Removed, timings)
}

func printChanges(env *cli.Env, r *rerun.Report) {
	if r.EndedDifferently() {
		env.Printf("  %s → %s\n", ending(r.Was), ending(r.Now))
	}
	if r.TestsChanged() {
		env.Printf("  tests: %s → %s\n", counts(r.Was.Test), counts(r.Now.Test))
	}
	if len(r.NewlyFailing) > 0 {
		env.Printf("  now failing: %s\n", words.Escape(strings.Join(r.NewlyFailing, ", ")))
	}
	if len(r.NoLongerFailing) > 0 {
		env.Printf("  no longer failing: %s\n", words.Escape(strings.Join(r.NoLongerFailing, ", ")))
	}
	if r.Hidden {
		env.Printf("  a masked value differs\n")
	}
	if r.FinalNewline {
		env.Printf("  only one of the results ends in a newline\n")
	}
}

func ending(e rerun.Ending) string {
	if e.Exit != nil && e.Status != timeline.Interrupted {
		return fmt.Sprint("exit ", *e.Exit)
	}
	return "status " + string(e.Status)
}

func counts(t *timeline.Test) string {
	var known []string
	if t.Passed != nil {
		known = append(known, fmt.Sprint(*t.Passed, " passed"))
	}
	if t.Failed != nil {
		known = append(known, fmt.Sprint(*t.Failed, " failed"))
	}
	if len(known) == 0 {
		return t.Verdict
	}
	return t.Verdict + " (" + strings.Join(known, ", ") + ")"
}
