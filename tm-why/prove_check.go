package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/secret"
	"timemachine/internal/base/shell"
	"timemachine/internal/base/words"
	"timemachine/internal/cause/isolate"
	"timemachine/internal/cause/prove"
	"timemachine/internal/cause/symptom"
	"timemachine/internal/cause/why"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/testrun"
	"timemachine/internal/session/timeline"
)

// check is what a proof runs, and how it reads the result.
type check struct {
	// narrow, if set, is line for only the failing tests. omitted is what the recorded line had besides.
	line, narrow string
	omitted      []string
	// judge reads a run of one of them, and bad says in words when it fails.
	judge func(line string, state *snapshot.Snapshot, r isolate.Result) (prove.Outcome, error)
	bad   string
	// twice says that each run is made again, since output often varies by itself.
	twice bool
	// seconds counts those second runs, which the search does not see.
	seconds int
	// basis is all else that a verdict depends on.
	basis any
}

// derive finds the check in the line of the step that went wrong.
func (e *experiment) derive(recorded string) error {
	a, root := e.answer, e.history.Store.Root
	run := testrun.Run{Cwd: e.cwd, Root: root}
	purpose := shell.Purpose{Changed: a.Failing.FilesTotal > 0, Succeeded: a.Symptom == why.OutputChanged, Locate: e.locate}
	steps, err := e.history.Steps(timeline.At(e.history.Store, a.Failing.Session))
	if err != nil {
		return err
	}
	purpose.Others = func(yield func(string, bool) bool) {
		for _, step := range steps {
			if step.N != a.Failing.N && !yield(why.Command(&step), step.FilesTotal > 0) {
				return
			}
		}
	}
	if a.Symptom == why.TestsFailed {
		purpose.Linted = len(e.Tests) > 0
		purpose.IsTest = func(words []string) bool {
			return testrun.Read(testrun.Run{Command: shell.Join(words), Cwd: e.cwd, Root: root, Background: true}) != nil
		}
		// A script such as ./ci.sh is known for a test run only by what it printed.
		if !slices.ContainsFunc(shell.Commands(recorded), func(c shell.Command) bool { return purpose.IsTest(c.Words) }) {
			purpose.IsTest = func(words []string) bool {
				return testrun.Read(testrun.Run{Command: shell.Join(words), Cwd: e.cwd, Root: root, Output: anyReport}) != nil
			}
		}
	}
	derived, err := shell.CheckOf(recorded, purpose)
	if err != nil {
		return fail.Refused("it is not clear what of step %d to run on older files: %s", a.Failing.N, secret.Mask(err.Error())).Hint("give the check yourself: %s", ownCheck(a.Failing))
	}
	if err := e.rewind(derived); err != nil {
		return err
	}
	e.line, e.omitted = derived.Line, derived.LeftOut
	bad := printedBy(a.Failing)
	switch {
	case a.Symptom == why.TestsFailed:
		run.Command = e.line
		e.line = testrun.Verbose(run)
		recorded := *a.Failing.Test
		// A stack may name files by another path, as Go's does with -trimpath.
		recorded.Files = slices.DeleteFunc(slices.Clone(recorded.Files), func(file string) bool { return !e.Bad.Has(file) })
		if narrow, ok := testrun.Narrow(run, &recorded, e.Tests); ok && narrow != e.line {
			e.narrow = narrow
		}
		if len(recorded.Failing) == 0 && slices.ContainsFunc(e.omitted, func(part string) bool { return strings.HasPrefix(part, "|") }) {
			recorded.Message = "" // what a filter left of it need not be the error
		}
		e.judgeTests(run, &recorded)
	case a.Expect != "":
		e.expect(a.Expect, &bad)
	case a.Symptom == why.StatusFailed:
		var old symptom.Run
		if a.Already != nil {
			old = printedBy(a.Already)
		}
		e.judgeBy(symptom.Status(bad, old.Output), fmt.Sprintf("it fails with the error of step %d", a.Failing.N), []symptom.Run{bad, old})
	default:
		good := printedBy(a.Since)
		judge := symptom.Output(good, bad)
		if judge == nil || !a.Passed {
			return fail.Refused("the record does not show what step %d should have printed", a.Failing.N).Hint("say it with --expect TEXT")
		}
		e.judgeBy(judge, fmt.Sprintf("it prints what step %d did, and not what step %s did", a.Failing.N, e.nameOf(a.Since)), []symptom.Run{good, bad})
		e.twice = true
	}
	return nil
}

// anyReport is output that makes a test run of whatever may be one.
const anyReport = "--- FAIL: TestA (0.00s)\nFAIL\nFAIL\ta\t0.001s\n"

func ownCheck(step *timeline.Step) fail.Command {
	return fail.TM("why", fmt.Sprint(step.N), "--run", "COMMAND").In(step.Session)
}

func printedBy(step *timeline.Step) symptom.Run {
	r := symptom.Run{Output: why.Printed(step)}
	if step.Exit != nil {
		r.Exit = *step.Exit
	} else if step.Status == timeline.Error {
		r.Exit = 1
	}
	return r
}

func (e *experiment) nameOf(step *timeline.Step) string {
	if step.Session != e.history.Session.ID {
		return step.Ref()
	}
	return fmt.Sprint(step.N)
}

// fromRoot places a path that the recorded line names.
func (e *experiment) fromRoot(name string) (rel string, inside bool) {
	if !filepath.IsAbs(name) {
		if name = filepath.Join(e.cwd, name); !filepath.IsAbs(name) {
			name = filepath.Join(e.history.Store.Root, name)
		}
	}
	if name = store.Resolve(name); name == e.history.Store.Root {
		return "", true
	}
	return e.history.Store.Rel(name)
}

// locate says whether snapshots hold a path that the recorded line names.
func (e *experiment) locate(name string) shell.Place {
	rel, inside := e.fromRoot(name)
	if !inside {
		return shell.Outside
	}
	if gap, err := e.Bad.Coverage().Gap(rel, true); err == nil && gap == snapshot.Ignored && !e.Bad.Has(rel) {
		return shell.Ignored
	}
	return shell.Covered
}

func (c *check) judgeBy(judge symptom.Judge, bad string, basis any) {
	c.bad, c.basis = bad, basis
	c.judge = func(_ string, _ *snapshot.Snapshot, r isolate.Result) (prove.Outcome, error) {
		return judge(symptom.Run{Exit: r.Exit, Output: r.Output}), nil
	}
}

func (c *check) expect(text string, bad *symptom.Run) {
	c.judgeBy(symptom.Expect(text, bad), "its output lacks "+shell.Join([]string{"", text})[len("'' "):], []any{text, bad})
	c.twice = true
}

func (e *experiment) judgeTests(run testrun.Run, recorded *timeline.Test) {
	e.basis = []any{recorded, e.Tests}
	// Where fewer tests of a name report than on the bad state, a namesake may be what passed.
	namesakes := map[[2]string]int{}
	e.judge = func(line string, state *snapshot.Snapshot, r isolate.Result) (prove.Outcome, error) {
		run.Command, run.Output, run.Exit = line, r.Output, &r.Exit
		results := testrun.ReadResults(run)
		if state.ID == e.Bad.ID {
			for _, name := range e.Tests {
				namesakes[[2]string{line, name}] = results.Of(name).Count
			}
		}
		return prove.JudgeEach(recorded, results, e.Tests, func(name string) bool {
			of := results.Of(name)
			if of.Fate == testrun.Unknown && !results.NamesPasses {
				return results.Test.Verdict == timeline.Pass
			}
			return of.Fate == testrun.Passed && of.Count >= namesakes[[2]string{line, name}]
		}), nil
	}
}

// runner gives the function that tries a line on a state, or nil for no line.
func (e *experiment) runner(line string) func(context.Context, *snapshot.Snapshot) (prove.Outcome, error) {
	if line == "" {
		return nil
	}
	return func(ctx context.Context, state *snapshot.Snapshot) (prove.Outcome, error) {
		o, err := e.runOnce(ctx, state, line)
		if err != nil || !e.twice || o.Verdict == prove.Skip {
			return o, err
		}
		e.seconds++
		again, err := e.runOnce(ctx, state, line)
		if err == nil && again.Verdict != o.Verdict {
			err = &prove.Unproven{Output: again.Output, Reason: "the output varies by itself: it differed between two runs on the same files"}
		}
		return o, err
	}
}

func (e *experiment) runOnce(ctx context.Context, state *snapshot.Snapshot, line string) (o prove.Outcome, err error) {
	result, err := e.setup.Run(ctx, state, e.cwd, line)
	for retries := 2; err == nil && result.Disturbed && retries > 0; retries-- {
		result, err = e.setup.Run(ctx, state, e.cwd, line)
	}
	switch {
	case err != nil:
		// A state may lack the folder to run in, which says nothing about the others.
		if dir, lookErr := state.Folder(e.cwd); lookErr == nil && !dir.Exists {
			return prove.Outcome{Verdict: prove.Skip, Why: err.Error()}, nil
		}
		return o, &prove.Unproven{Reason: "cannot run here: " + err.Error()}
	case result.Disturbed && e.setup.Mode == isolate.Copy:
		return o, &prove.Unproven{Reason: "the real project kept changing during the runs, perhaps because the command reaches out of the copy; the timeline shows what changed"}
	case result.Disturbed:
		return o, &prove.Unproven{Reason: "the project's files kept changing during the runs; wait until they rest"}
	case result.TimedOut:
		o = prove.Outcome{Verdict: prove.Skip, Why: "it ran for over " + e.options.Timeout.String()}
	default:
		o, err = e.judge(line, state, result)
	}
	o.Output = result.Output
	return o, err
}

// described gives what will run as lines for a terminal, each a label and its text.
func (c *check) described() (rows [][2]string) {
	add := func(label, text string) {
		if text != "" {
			rows = append(rows, [2]string{label, words.Escape(secret.Mask(text))})
		}
	}
	add("checking", c.line)
	add("narrowed", c.narrow)
	for _, part := range c.omitted {
		add("without", part)
	}
	add("bad if", c.bad)
	if c.twice {
		add("each run", "is made twice, in case the output varies")
	}
	return rows
}
