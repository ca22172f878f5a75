package why

import (
	"context"
	"slices"

	"timemachine/internal/base/fail"
	"timemachine/internal/cause/suspect"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
)

// lookBack finds the state to compare the failing run with, and the steps since.
func (a *Answer) lookBack(ctx context.Context, h *history.History, q Question) (err error) {
	a.trail = Lineage(a.steps, a.Failing.N)
	if q.Good != "" {
		return a.takeGood(ctx, h, q.Good)
	}
	at := a.lastWell()
	if at < 0 && !q.OneSession {
		if a.trail, err = Trail(h, a.Failing); err != nil {
			return err
		}
		at = a.lastWell()
	}
	if a.Passed = at >= 0; !a.Passed {
		if a.Symptom == OutputChanged && a.Expect == "" {
			return fail.New("step %d did not fail, and no earlier run of its command printed anything else", a.Failing.N).
				Hint("say what it should print: %s", fail.TM("why", a.Failing.Ref(), "--expect", "TEXT"))
		}
		a.noteEarlierRuns()
		return a.compareWith(ctx, h, a.firstOf(a.Failing.Session))
	}
	if err := a.compareWith(ctx, h, at); err != nil || a.Symptom != TestsFailed {
		return err
	}
	lacks, err := suspect.LacksTests(h.Store.DB, a.Good, a.Bad, a.failure())
	if err != nil || !lacks && !skippedMore(a.Since.Test, a.Failing.Test) {
		return err
	}
	a.Lacked, a.Passed = a.Since, false
	return a.compareWith(ctx, h, a.firstOf(a.Lacked.Session))
}

// noteEarlierRuns sets Aside and Already.
func (a *Answer) noteEarlierRuns() {
	steps := history.Lineage(a.steps, a.Failing.N)
	for i := range len(steps) - 1 {
		if step := &steps[i]; a.isWell(step) && hasFiles(step) {
			a.Aside = step
		} else if a.Already == nil && a.Symptom == StatusFailed && a.known.repeats(step, a.Failing, false) && a.known.fails(step) && printsOtherwise(step, a.Failing) {
			a.Already = step
		}
	}
}

// lookFurther goes back a session at a time, if the last pass lacked the failing tests, until code that they
// run has changed. The new test may only have found an old fault. If no such code changed, the answer stands.
func (a *Answer) lookFurther(ctx context.Context, h *history.History) (_ *Answer, err error) {
	reached := func(s suspect.Suspect) bool { return s.Reached }
	if a.Lacked == nil || a.question.OneSession || a.question.Among != nil || slices.ContainsFunc(a.Suspects, reached) {
		return a, nil
	}
	wider := *a
	if wider.trail, err = Trail(h, a.Failing); err != nil {
		return nil, err
	}
	for at := wider.firstOf(a.Since.Session) - 1; at >= 0; at-- {
		if !hasFiles(&wider.trail[at]) {
			continue
		}
		at = wider.firstOf(wider.trail[at].Session)
		if err := wider.compareWith(ctx, h, at); err != nil {
			return nil, err
		}
		if err := wider.rank(h.Store.DB); err != nil || slices.ContainsFunc(wider.Suspects, reached) {
			return &wider, err
		}
	}
	return a, nil
}

// skippedMore reports whether the counts say that a pass skipped the tests that fail now:
// it skipped at least that many more, and passed no more than the failing run did.
func skippedMore(pass, failing *timeline.Test) bool {
	if pass == nil || slices.Contains([]*int{pass.Passed, pass.Skipped, failing.Passed, failing.Failed, failing.Skipped}, nil) {
		return false
	}
	return *failing.Failed > 0 && *pass.Skipped-*failing.Skipped >= *failing.Failed && *pass.Passed <= *failing.Passed
}

// lastWell is the place in the trail of the last run without the symptom, or -1.
func (a *Answer) lastWell() int {
	for i := len(a.trail) - 2; i >= 0; i-- {
		if step := &a.trail[i]; hasFiles(step) && a.isWell(step) {
			return i
		}
	}
	return -1
}

func hasFiles(step *timeline.Step) bool { return !step.Snapshot.IsZero() && !step.Expired }

// firstOf is the place in the trail of a session's first snapshot, or -1.
func (a *Answer) firstOf(session string) int {
	return slices.IndexFunc(a.trail, func(s timeline.Step) bool { return s.Session == session && hasFiles(&s) })
}

func (a *Answer) compareWith(ctx context.Context, h *history.History, at int) error {
	if at < 0 {
		return fail.New("no step up to %d has a snapshot to compare", a.Failing.N).Hint("see why with: %s", fail.TM("status").In(a.Failing.Session))
	}
	a.Since, a.Between = &a.trail[at], a.trail[at+1:]
	good, err := h.Resolve(ctx, a.Since.Ref())
	if err == nil {
		a.Good = good.Snapshot
	}
	return err
}

// takeGood compares with a state that the user vouches for. One on another
// branch is compared as it is, with the steps since the two parted.
func (a *Answer) takeGood(ctx context.Context, h *history.History, name string) error {
	good, err := h.Resolve(ctx, name)
	if err != nil {
		return err
	}
	hint := fail.TM("log").In(a.Failing.Session)
	if good.Step == nil {
		return fail.Usage("--good needs a recorded state, and %q is none", name).Hint("choose a step from: %s", hint)
	}
	theirs, err := Trail(h, good.Step)
	if err != nil {
		return err
	}
	if good.Before && len(theirs) > 1 {
		theirs = theirs[:len(theirs)-1]
	}
	if a.trail, err = Trail(h, a.Failing); err != nil {
		return err
	}
	shared := map[string]bool{}
	for i := range theirs {
		shared[theirs[i].Ref()] = true
	}
	if len(theirs) == 0 || shared[a.Failing.Ref()] {
		return fail.Usage("--good %s is not before step %d", name, a.Failing.N).Hint("choose an earlier step from: %s", hint)
	}
	from := len(a.trail)
	for from > 0 && !shared[a.trail[from-1].Ref()] {
		from--
	}
	a.Given, a.Good, a.Since, a.Between = true, good.Snapshot, &theirs[len(theirs)-1], a.trail[from:]
	a.Passed = a.isWell(a.Since)
	return nil
}

// SinceHere is the first step of the failing run's own session that is compared with, or comes after Since.
func (a *Answer) SinceHere() *timeline.Step {
	if at := a.firstOf(a.Failing.Session); a.Since.Session != a.Failing.Session && at >= 0 {
		return &a.trail[at]
	}
	return a.Since
}

// findFlaky looks for a run without the symptom on the very files of the failing one.
func (a *Answer) findFlaky(since []suspect.Change) *timeline.Step {
	switch {
	case a.Displaced:
		return nil
	case a.Passed && !slices.ContainsFunc(since, func(c suspect.Change) bool { return !isByProduct(c) }):
		return a.Since
	case a.Fixed != nil && len(a.FixedBy) == 0 && !a.Fixed.Isolated:
		return a.Fixed
	}
	for i := range slices.Backward(a.steps) {
		if step := &a.steps[i]; step.N != a.Failing.N && step.Snapshot == a.Failing.Snapshot && !step.Isolated && a.isWell(step) {
			return step
		}
	}
	return nil
}
