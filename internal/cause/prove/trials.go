package prove

import (
	"context"
	"fmt"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
)

// Verdict is what one run says about a state.
type Verdict string

// The verdicts.
const (
	Pass Verdict = "passes"
	Fail Verdict = "fails"
	// Skip is for a state that cannot be judged, such as one that does not build.
	Skip Verdict = "is skipped"
)

// Outcome is one run.
type Outcome struct {
	Verdict Verdict `json:"verdict"`
	// Failing is those of the tests in question that failed.
	Failing []string `json:"failing,omitempty"`
	// Tests has the verdict of each test in question. One that it lacks has Verdict.
	Tests map[string]Verdict `json:"tests,omitempty"`
	// Why explains a Skip.
	Why    string `json:"-"`
	Output string `json:"-"`
}

func (o Outcome) String() string {
	if o.Why != "" {
		return fmt.Sprintf("%s (%s)", o.Verdict, o.Why)
	}
	return string(o.Verdict)
}

// Lab is the means of a proof.
type Lab struct {
	// Check really runs the whole command against a state.
	Check func(context.Context, *snapshot.Snapshot) (Outcome, error)
	// Narrow, if set, runs only the tests in question.
	Narrow func(context.Context, *snapshot.Snapshot) (Outcome, error)
	// Cache may be nil.
	Cache *Cache
	// Progress, if set, is given a line for each result.
	Progress func(line string)
}

// trials remembers what each state gave.
type trials struct {
	Lab
	seen         map[object.ID]knownOutcome
	runs, cached int
}

type knownOutcome struct {
	Outcome
	cached bool
}

// try judges a state, by a run unless its result is known.
func (t *trials) try(ctx context.Context, state *snapshot.Snapshot, what string) (Outcome, error) {
	if s, ok := t.seen[state.ID]; ok {
		return s.Outcome, nil
	}
	o, cached := t.Cache.get(state.ID)
	if cached {
		t.cached++
		t.report("cached: %s %s", what, o)
	} else {
		var err error
		if o, err = t.run(ctx, state, what); err != nil {
			return o, err
		}
		t.Cache.put(state.ID, o)
	}
	t.seen[state.ID] = knownOutcome{o, cached}
	return o, nil
}

// repeat really runs a state that was tried before, and requires the same verdict.
func (t *trials) repeat(ctx context.Context, state *snapshot.Snapshot, what string) error {
	first := t.seen[state.ID]
	again, err := t.run(ctx, state, what+", again,")
	switch {
	case err != nil || again.Verdict == first.Verdict:
		return err
	case first.cached:
		return &Unproven{Output: again.Output, Reason: fmt.Sprintf(
			"flaky, or something outside the snapshots changed: %s %s in an earlier proof but now %s; the cached results are dropped", what, first.Outcome, again)}
	}
	return &Unproven{Output: again.Output, Reason: fmt.Sprintf("flaky: on the same files, %s %s in one run and %s in another", what, first.Outcome, again)}
}

func (t *trials) run(ctx context.Context, state *snapshot.Snapshot, what string) (Outcome, error) {
	o, err := t.Check(ctx, state)
	if ctx.Err() != nil {
		return o, context.Cause(ctx) // a run that was cut short has no verdict
	}
	if err == nil {
		t.runs++
		t.report("run %d: %s %s", t.runs, what, o)
	}
	return o, err
}

func (t *trials) report(format string, a ...any) {
	if t.Progress != nil {
		t.Progress(fmt.Sprintf(format, a...))
	}
}
