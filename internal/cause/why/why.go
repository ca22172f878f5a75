package why

import (
	"context"
	"fmt"
	"slices"

	"timemachine/internal/cause/outline"
	"timemachine/internal/cause/suspect"
	"timemachine/internal/engine/patch"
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
	// Run names a step as history.Find reads it. Without one it is the last
	// failing test run or, if those tests passed since, the last failure of any kind.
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
	// OneSession leaves earlier sessions out.
	OneSession bool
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
	// Aside is a pass while git had put the changes away, if there is no other.
	Aside *timeline.Step
	// Already is the session's first run of a failing command that never succeeded, if its errors were others.
	Already *timeline.Step
	// Locks are the lock files that differ between Good and Bad.
	Locks []string
	// Flaky is a run that lacked the symptom on the same files, or nil.
	Flaky *timeline.Step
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
	// Authors has, by path, the steps that made the hunks of the first suspects, the chief one first. Update sets it.
	Authors map[string][]*timeline.Step

	// steps are those of the failing run's session, and trail those that lead to it.
	steps, trail []timeline.Step
	// asked is Failing with only the Tests that are asked about.
	asked    *timeline.Step
	known    scopes
	question Question
}

// Update adds what has become of the steps and of the fix since.
func (a *Answer) Update(st *store.Store) (err error) {
	steps := slices.Concat(a.Between, a.Fixes)
	if err := standing.Fill(st, steps); err != nil {
		return err
	}
	a.Standing = map[int]timeline.Standing{}
	for i := range steps {
		if i < len(a.Between) {
			a.Between[i].Standing = steps[i].Standing
		}
		if steps[i].Standing != "" && steps[i].Session == a.Failing.Session {
			a.Standing[steps[i].N] = steps[i].Standing
		}
	}
	a.Authors = map[string][]*timeline.Step{}
	for _, s := range a.Suspects[:min(len(a.Suspects), MaxSuspects)] {
		a.Authors[s.Path] = a.authors(st.DB, s)
	}
	if a.Fixed != nil {
		a.Caveats, err = Qualify(st, a.steps, a.Fixed, nil)
		// Only this failure is asked about.
		if a.Caveats.LeftOut = 0; a.Symptom == TestsFailed && leavesOut(a.Fixed, a.Failing, a.Fixes) {
			a.Caveats.LeftOut = a.Failing.N
		}
	}
	return err
}

// Explain finds the failing run and ranks what changed before it.
func Explain(ctx context.Context, h *history.History, q Question) (*Answer, error) {
	a := &Answer{question: q, known: newScopes(h.Store.Root)}
	if err := a.choose(h, q); err != nil {
		return nil, err
	}
	if a.asked = a.Failing; a.Symptom == TestsFailed {
		a.asked, a.Displaced = narrowed(a.Failing, a.Tests), a.known.displaced(a.Failing)
	}
	bad, err := h.Resolve(ctx, a.Failing.Ref())
	if err != nil {
		return nil, err
	}
	return a.On(ctx, h, bad.Snapshot)
}

// On answers the question anew, with these as the files that the failing run saw.
func (a *Answer) On(ctx context.Context, h *history.History, bad *snapshot.Snapshot) (*Answer, error) {
	a = &Answer{
		Runs: Runs{Failing: a.Failing, Displaced: a.Displaced}, Symptom: a.Symptom, Tests: a.Tests, Expect: a.Expect, Bad: bad,
		question: a.question, steps: a.steps, asked: a.asked, known: a.known,
	}
	if err := a.lookBack(ctx, h, a.question); err != nil {
		return nil, err
	}
	if err := a.lookAhead(h.Store.DB); err != nil {
		return nil, err
	}
	if err := a.rank(h.Store.DB); err != nil {
		return nil, err
	}
	return a.lookFurther(ctx, h)
}

// rank weighs what changed between Good and Bad.
func (a *Answer) rank(db *object.DB) error {
	q := a.question
	changes, err := a.attribute(db, a.Good, a.Bad, a.Between)
	if err != nil {
		return err
	}
	a.Changed, a.Flaky, a.Locks = len(changes), a.findFlaky(changes), nil
	for _, c := range changes {
		if outline.IsLock(c.Path) {
			a.Locks = append(a.Locks, c.Path)
		}
	}
	if slices.ContainsFunc(a.steps, func(s timeline.Step) bool { return q.Among[s.N] && isEdit(&s) }) {
		for i := range changes {
			changes[i].Steps, changes[i].Earlier = slices.DeleteFunc(changes[i].Steps, func(n int) bool { return !q.Among[n] }), nil
		}
		changes = slices.DeleteFunc(changes, func(c suspect.Change) bool { return len(c.Steps) == 0 })
	}
	a.Suspects, err = suspect.Rank(db, a.Bad, changes, a.failure())
	return err
}

// lookAhead finds the first later run without the symptom, and what led to it.
func (a *Answer) lookAhead(db *object.DB) (err error) {
	a.Fixed, a.back = firstAfter(a.steps, a.Failing, a.isWell)
	for _, step := range slices.Backward(a.back) {
		if step.FilesTotal > 0 {
			a.Fixes = append(a.Fixes, *step)
		}
	}
	if a.FixedBy, err = a.lastingFixes(db); err != nil || len(a.FixedBy) == 0 || a.Symptom != TestsFailed {
		return err
	}
	lasting := slices.DeleteFunc(slices.Clone(a.back), func(s *timeline.Step) bool {
		return s != a.Fixed && s.FilesTotal > 0 && !slices.Contains(a.FixedBy, s.N)
	})
	if fix := a.known.soleFix(a.Failing, lasting); fix != nil {
		a.FixedBy, a.FixKnown = []int{fix.N}, true
	}
	return nil
}

func isEdit(step *timeline.Step) bool {
	return step.FilesTotal > 0 && step.Test == nil && step.Kind != timeline.Baseline
}

func (a *Answer) lastingFixes(db *object.DB) ([]int, error) {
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
	changes, err := a.attribute(db, a.Bad, fixed, a.Fixes)
	for _, c := range changes {
		if !isByProduct(c) {
			steps = append(steps, c.Steps...)
		}
	}
	slices.Sort(steps)
	return slices.Compact(steps), err
}

func isByProduct(c suspect.Change) bool {
	return c.ByRun && !outline.LanguageOf(c.Path).IsCode() && !outline.IsLock(c.Path)
}

// attribute lists the net changes between two snapshots, each with those of the steps that touched its file.
func (a *Answer) attribute(db *object.DB, from, to *snapshot.Snapshot, steps []timeline.Step) ([]suspect.Change, error) {
	net, err := snapshot.Changes(from, to)
	if err == nil {
		net, err = patch.FindRenames(db, net)
	}
	if err != nil {
		return nil, fmt.Errorf("compare the runs' files: %w", err)
	}
	touched, earlier, edited := map[string][]int{}, map[string][]string{}, map[string]bool{}
	for i := range steps {
		step := &steps[i]
		own := step.Test == nil || a.known.edits(step)
		if a.Symptom != TestsFailed && step.FilesTotal > 0 && a.known.repeats(step, a.Failing, false) {
			own = a.known.work(step).edits
		}
		for _, path := range history.PathsOf(db, step) {
			if step.Session == a.Failing.Session {
				touched[path] = append(touched[path], step.N)
			} else {
				earlier[path] = append(earlier[path], step.Ref())
			}
			edited[path] = edited[path] || own
		}
	}
	changes := make([]suspect.Change, len(net))
	for i, c := range net {
		numbers := append(slices.Clone(touched[c.Path]), touched[c.From]...)
		slices.Sort(numbers)
		refs := slices.Compact(slices.Concat(earlier[c.From], earlier[c.Path]))
		changes[i] = suspect.Change{Change: c, Steps: slices.Compact(numbers), Earlier: refs, ByRun: len(numbers)+len(refs) > 0 && !edited[c.Path]}
	}
	return changes, nil
}
