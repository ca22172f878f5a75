package why

import (
	"context"
	"fmt"
	"slices"

	"timemachine/internal/base/fail"
	"timemachine/internal/cause/outline"
	"timemachine/internal/cause/suspect"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
	"timemachine/internal/session/history"
	"timemachine/internal/session/standing"
	"timemachine/internal/session/timeline"
)

// MaxSuspects is how many suspects are worth showing.
const MaxSuspects = 5

// Question says which failure to explain.
type Question struct {
	// Run names a step as history.Find reads it. Without one it is the last failing run.
	Run string
	// Among limits the choice of run to these steps and, if any of them are
	// edits, the suspects too. Nil means the whole session.
	Among map[int]bool
	// Test picks one of the failing tests, by its name or a part of it.
	Test string
	// Good names a state that is known to be good, in place of the last pass.
	Good string
	// Expect is text that the command should have printed.
	Expect string
}

// Symptom is what is wrong with a run.
type Symptom string

// The symptoms. Only with TestsFailed is the run sure to have a Test.
const (
	TestsFailed   Symptom = "tests"
	StatusFailed  Symptom = "status"
	OutputChanged Symptom = "output"
)

// Answer is what is known of a failure without running anything.
type Answer struct {
	Runs
	Symptom Symptom
	// Tests are the failing tests that are asked about, and Expect is the question's.
	Tests  []string
	Expect string
	// Given says that Since is the question's Good.
	Given bool
	// Lacked is the last pass, if it lacked the failing tests as they are now. Since is then further back.
	Lacked *timeline.Step
	// Locks are the lock files that differ between Good and Bad.
	Locks []string
	// Good and Bad are the files of Since and of Failing.
	Good, Bad *snapshot.Snapshot
	// Changed counts the files that differ between them.
	Changed int
	// Suspects is all of those that Among allows, the likeliest first.
	Suspects []suspect.Suspect
	// FixedBy is those of Fixes whose changes lasted until Fixed.
	FixedBy []int
	// FixKnown says that it is one step, and that nothing else can have made the tests pass.
	FixKnown bool

	// Standing has that of each step among the suspects and the fixes, and Caveats those of Fixed. Update sets both.
	Standing map[int]timeline.Standing
	Caveats  Caveats
	steps    []timeline.Step
}

// Update adds what has become of the steps and of the fix since.
func (a *Answer) Update(st *store.Store) (err error) {
	steps := slices.Concat(a.Between, a.Fixes)
	if err := standing.Fill(st, steps); err != nil {
		return err
	}
	a.Standing = map[int]timeline.Standing{}
	for i := range steps {
		if steps[i].Standing != "" {
			a.Standing[steps[i].N] = steps[i].Standing
		}
	}
	if a.Fixed != nil {
		a.Caveats, err = Qualify(st, a.steps, a.Fixed, nil)
		// Only this failure is asked about.
		if a.Caveats.LeftOut = 0; leavesOut(a.Fixed, a.Failing, a.Fixes) {
			a.Caveats.LeftOut = a.Failing.N
		}
	}
	return err
}

// Explain finds the failing run and ranks what changed before it.
func Explain(ctx context.Context, h *history.History, q Question) (*Answer, error) {
	steps, failing, err := choose(h, q)
	if err != nil {
		return nil, err
	}
	a, db := &Answer{Runs: FindRuns(h.Store.Root, steps, failing), steps: steps, Symptom: TestsFailed, Tests: failing.Test.Failing}, h.Store.DB
	bad, err := h.Resolve(ctx, failing.Ref())
	if err != nil {
		return nil, err
	}
	if a.Since == nil {
		return nil, fail.New("no step up to %d has a snapshot to compare", failing.N).Hint("see why with: %s", fail.TM("status").In(failing.Session))
	}
	good, err := h.Resolve(ctx, a.Since.Ref())
	if err != nil {
		return nil, err
	}
	a.Good, a.Bad = good.Snapshot, bad.Snapshot
	known := newScopes(h.Store.Root)
	changes, err := known.attribute(db, a.Good, a.Bad, a.Between)
	if err != nil {
		return nil, err
	}
	a.Changed = len(changes)
	if slices.ContainsFunc(steps, func(s timeline.Step) bool { return q.Among[s.N] && isEdit(&s) }) {
		for i := range changes {
			changes[i].Steps = slices.DeleteFunc(changes[i].Steps, func(n int) bool { return !q.Among[n] })
		}
		changes = slices.DeleteFunc(changes, func(c suspect.Change) bool { return len(c.Steps) == 0 })
	}
	if a.Suspects, err = suspect.Rank(db, a.Bad, changes, failureOf(failing)); err != nil {
		return nil, err
	}
	if a.FixedBy, err = a.lastingFixes(db, known); err != nil || len(a.FixedBy) == 0 {
		return a, err
	}
	lasting := slices.DeleteFunc(slices.Clone(a.back), func(s *timeline.Step) bool {
		return s != a.Fixed && s.FilesTotal > 0 && !slices.Contains(a.FixedBy, s.N)
	})
	if fix := known.soleFix(failing, lasting); fix != nil {
		a.FixedBy, a.FixKnown = []int{fix.N}, true
	}
	return a, nil
}

func isEdit(step *timeline.Step) bool {
	return step.FilesTotal > 0 && step.Test == nil && step.Kind != timeline.Baseline
}

// choose returns the failing run that is asked about, and its session's steps.
func choose(h *history.History, q Question) ([]timeline.Step, *timeline.Step, error) {
	if q.Run != "" {
		point, err := h.Find(q.Run)
		switch {
		case err != nil:
			return nil, nil, err
		case point.Step == nil || point.Before || point.Turn > 0:
			return nil, nil, fail.Usage("%q does not name a test run", q.Run).Hint("give a step's number, or none for the last failing run")
		case point.Step.Test == nil:
			return nil, nil, fail.New("step %d is not a test run", point.Step.N).Hint("list the failures with: %s", fail.TM("log", "--failed").In(point.Session.ID))
		case !Failed(point.Step):
			return nil, nil, fail.New("no test failed in step %d", point.Step.N).Hint("list the failures with: %s", fail.TM("log", "--failed").In(point.Session.ID))
		}
		steps, err := h.Steps(point.Session)
		return steps, point.Step, err
	}
	steps, err := h.Steps(h.Session)
	if err != nil {
		return nil, nil, err
	}
	for i := len(steps) - 1; i >= 0; i-- {
		if Failed(&steps[i]) && (q.Among == nil || q.Among[steps[i].N]) {
			return steps, &steps[i], nil
		}
	}
	if q.Among != nil {
		return nil, nil, fail.New("no failing test run is among the steps given").Hint("include one, or name it: %s", fail.TM("why", "N").In(h.Session.ID))
	}
	return nil, nil, fail.New("no failing test run in session %s", h.Session.ID).Hint("record one with: %s", fail.TM("run", "--", "COMMAND").In(h.Session.ID))
}

func failureOf(step *timeline.Step) suspect.Failure {
	test := step.Test
	f := suspect.Failure{Tests: test.Failing, Output: test.Message + "\n" + step.Result, Broken: test.Broken, Command: Command(step), Cwd: step.Cwd}
	for _, at := range test.Locations {
		f.Frames = append(f.Frames, suspect.Frame{Path: at.Path, Line: at.Line})
	}
	for _, file := range test.Files {
		f.Frames = append(f.Frames, suspect.Frame{Path: file})
	}
	return f
}

func (a *Answer) lastingFixes(db *object.DB, known scopes) ([]int, error) {
	if a.Fixed == nil {
		return nil, nil
	}
	var steps []int
	fixed, err := snapshot.Load(db, a.Fixed.Snapshot)
	if err != nil || a.Fixed.Snapshot.IsZero() {
		// Without its files, every change on the way counts.
		for _, step := range a.Fixes {
			steps = append(steps, step.N)
		}
		return steps, nil
	}
	changes, err := known.attribute(db, a.Bad, fixed, a.Fixes)
	for _, c := range changes {
		if !isByProduct(c) {
			steps = append(steps, c.Steps...)
		}
	}
	slices.Sort(steps)
	return slices.Compact(steps), err
}

func isByProduct(c suspect.Change) bool { return c.ByRun && !outline.LanguageOf(c.Path).IsCode() }

// attribute lists the net changes between two snapshots, each with those of the steps that touched its file.
func (known scopes) attribute(db *object.DB, from, to *snapshot.Snapshot, steps []timeline.Step) ([]suspect.Change, error) {
	net, err := snapshot.Changes(from, to)
	if err != nil {
		return nil, fmt.Errorf("compare the runs' files: %w", err)
	}
	touched, edited := map[string][]int{}, map[string]bool{}
	for i := range steps {
		own := steps[i].Test == nil || known.edits(&steps[i])
		for _, path := range history.PathsOf(db, &steps[i]) {
			touched[path] = append(touched[path], steps[i].N)
			edited[path] = edited[path] || own
		}
	}
	changes := make([]suspect.Change, len(net))
	for i, c := range net {
		numbers := append(slices.Clone(touched[c.Path]), touched[c.From]...)
		slices.Sort(numbers)
		changes[i] = suspect.Change{Change: c, Steps: slices.Compact(numbers), ByRun: len(numbers) > 0 && !edited[c.Path]}
	}
	return changes, nil
}
