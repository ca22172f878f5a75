package rerun

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"timemachine/internal/base/secret"
	"timemachine/internal/session/event"
	"timemachine/internal/session/testrun"
	"timemachine/internal/session/timeline"
)

// The verdicts of a rerun.
const (
	Identical = "identical"
	Changed   = "changed"
	// Partial means that no change was seen, but not all of the result could be compared.
	Partial = "partial"
	// Uncompared means that one of the two calls did not run to its end.
	Uncompared = "uncompared"
)

// Ending is how one of the two calls ended.
type Ending struct {
	Status timeline.Status `json:"status"`
	Exit   *int            `json:"exit,omitempty"`
	Test   *timeline.Test  `json:"test,omitempty"`
	// foreign marks a call of another agent, which need not give an exit status.
	foreign bool
}

// exit is nil if unknown. Claude Code calls it a success, with no status, when
// grep finds nothing or diff finds something.
func (e Ending) exit() *int {
	if e.Exit == nil && e.Status == timeline.OK && !e.foreign {
		return new(1)
	}
	return e.Exit
}

// Report is a rerun beside its original. All its text is masked.
type Report struct {
	Of string `json:"of"`
	// Step is the rerun's own step, as ID:N.
	Step    string `json:"step,omitempty"`
	Verdict string `json:"verdict"`
	Was     Ending `json:"was"`
	Now     Ending `json:"now"`
	Difference
	// FinalNewline says that only one of the results ends in a newline.
	FinalNewline    bool     `json:"final_newline,omitempty"`
	NewlyFailing    []string `json:"newly_failing,omitempty"`
	NoLongerFailing []string `json:"no_longer_failing,omitempty"`
	// FilesChanged counts the project's files that the rerun changed.
	FilesChanged int `json:"files_changed,omitempty"`
	// Guarded says, of an isolated rerun, whether the system kept it from writing to the project. Guard says it in words, for a copy.
	Guarded *bool  `json:"guarded,omitempty"`
	Guard   string `json:"-"`
	// Notes begin, for Uncompared, with the reason.
	Notes []string `json:"notes,omitempty"`
}

// EndedDifferently reports whether the status or the exit code changed.
func (r *Report) EndedDifferently() bool {
	if was, now := r.Was.exit(), r.Now.exit(); was != nil && now != nil {
		return *was != *now
	}
	return r.Was.Status != r.Now.Status
}

// TestsChanged reports whether both calls ran tests, with other results.
func (r *Report) TestsChanged() bool {
	a, b := r.Was.Test, r.Now.Test
	if a == nil || b == nil {
		return false
	}
	differ := func(x, y *int) bool { return x != nil && y != nil && *x != *y }
	return a.Verdict != b.Verdict || differ(a.Passed, b.Passed) || differ(a.Failed, b.Failed) || len(r.NewlyFailing)+len(r.NoLongerFailing) > 0
}

// report compares an outcome with the step's. The rerun was recorded as step, or else not, because of failure.
func (j *Job) report(now event.Outcome, step *timeline.Step, failure error) *Report {
	was := j.Step
	r := &Report{Of: was.Ref(), Was: Ending{was.Status, was.Exit, was.Test, was.Host != ""}, Now: Ending{now.Status, now.Exit, j.readTest(now), false}}
	if step != nil {
		r.Step, r.FilesChanged = step.Ref(), step.FilesTotal
		if step.SnapshotError != "" {
			r.Notes = append(r.Notes, "the rerun has no snapshot: "+step.SnapshotError)
		}
	}
	if failure != nil {
		r.Notes = append(r.Notes, "the call ran, but recording it failed: "+failure.Error())
	}
	if why := cmp.Or(unfinished("the rerun", now.Status), unfinished(fmt.Sprint("step ", was.N), was.Status)); why != "" {
		r.Verdict, r.Notes = Uncompared, slices.Insert(r.Notes, 0, why)
		r.Difference = compare(output{}, j.read(now), false)
		return r
	}
	if r.Was.Test != nil && r.Now.Test != nil {
		r.NewlyFailing, r.NoLongerFailing = without(r.Now.Test.Failing, was.Test.Failing), without(was.Test.Failing, r.Now.Test.Failing)
	}
	// What a file holds is never a timing, even if it reads like one.
	timed := j.Acts() && was.Action != timeline.Edit || j.agent.Timed(was.Tool)
	before, after := j.original(now), j.read(now)
	r.Difference = compare(before, after, timed)
	limit := cmp.Or(before.limit, after.limit)
	if limit != "" {
		r.Notes = append(r.Notes, limit)
	}
	if r.Now.Test != nil && strings.Contains(now.Text, "\t(cached)") {
		r.Notes = append(r.Notes, "Go took the results marked (cached) from its cache; --isolated really runs them")
	}
	if j.Line == "" && strings.HasSuffix(before.head, "\n") != strings.HasSuffix(after.head, "\n") && !before.cut {
		r.FinalNewline = true
	}
	switch {
	case r.FinalNewline || r.Added+r.Removed > 0 || r.Hidden || r.EndedDifferently() || r.TestsChanged():
		r.Verdict = Changed
	case limit != "":
		r.Verdict = Partial
	default:
		r.Verdict = Identical
	}
	return r
}

func (j *Job) readTest(o event.Outcome) *timeline.Test {
	if j.Line == "" {
		return nil
	}
	return testrun.Read(testrun.Run{
		Command: j.Line, Cwd: j.Step.Cwd, Root: j.Store.Root, Output: o.Text, OutputFile: o.OutputFile, Exit: o.Exit,
		Background: o.Status == timeline.Background, Interrupted: o.Status == timeline.Interrupted,
	})
}

func unfinished(who string, status timeline.Status) string {
	switch status {
	case timeline.Denied:
		return who + " was denied, so it has no result"
	case timeline.Interrupted:
		return who + " was cut off before its end"
	case timeline.Background:
		return who + " went on in the background, so its result is not here"
	}
	return ""
}

func without(all, others []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool { return slices.Contains(others, name) })
}

// original returns as much of the step's result as can be had.
func (j *Job) original(now event.Outcome) output {
	step := j.Step
	// The hash alone can show that the new result is the old one, in any of the host's forms.
	forms := []string{now.Text}
	if j.Line != "" && now.Exit != nil {
		forms = append(forms, j.agent.Forms(now.Text, *now.Exit)...)
	}
	if slices.ContainsFunc(forms, func(text string) bool { return timeline.Hash([]byte(text)) == step.ResultHash }) {
		return j.read(now)
	}
	if whole, ok := j.agent.Result(j.Session, step); ok {
		whole.Status = step.Status
		return j.read(whole)
	}
	kept := j.read(event.Outcome{Status: step.Status, Text: step.Result})
	kept.masked = true
	kept.limit = fmt.Sprintf("the step keeps only a masked beginning of its result (%d of %d bytes), and no transcript has the rest", len(step.Result), step.ResultLen)
	if step.ResultLen > len(step.Result) && !strings.Contains(step.Result, secret.Marker) || step.ResultLen > timeline.MaxResult {
		kept.head, kept.tail, kept.cut = wholeLines(kept.head), "", true // what is left of a tail is not the end
	} else {
		kept.limit = "the step's result has masked values, and no transcript has the originals"
	}
	return kept
}
