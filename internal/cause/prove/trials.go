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
	// Errors has the kinds of error, such as TypeError, that each failing test named.
	Errors map[string][]string `json:"errors,omitempty"`
	// Why explains a Skip.
	Why    string `json:"-"`
	Output string `json:"-"`
}

// of returns the verdict of a test, or with "" that of the whole check.
func (o Outcome) of(test string) Verdict {
	if verdict, ok := o.Tests[test]; ok {
		return verdict
	}
	return o.Verdict
}

func (o Outcome) say(test string) string {
	if o.of(test) == Skip && o.Why != "" {
		return fmt.Sprintf("%s (%s)", Skip, o.Why)
	}
	return string(o.of(test))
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

// trial is a state and the command to run on it.
type trial struct {
	state  object.ID
	narrow bool
}

func (k trial) String() string { return fmt.Sprint(k.state, k.narrow) }

// trials remembers what each gave.
type trials struct {
	Lab
	bad          object.ID
	seen         map[trial]knownOutcome
	runs, cached int
}

type knownOutcome struct {
	Outcome
	cached bool
}

// try judges a state, by a run unless its result is known. The progress is told of test.
func (t *trials) try(ctx context.Context, key trial, state *snapshot.Snapshot, what, test string) (Outcome, error) {
	if s, ok := t.seen[key]; ok {
		return s.Outcome, nil
	}
	o, cached := t.Cache.get(key.String())
	if cached {
		t.cached++
		t.report("cached: %s %s", what, o.say(test))
	} else {
		var err error
		if o, err = t.run(ctx, key, state, what, test); err != nil {
			return o, err
		}
		t.Cache.put(key.String(), o)
	}
	t.seen[key] = knownOutcome{o, cached}
	return o, nil
}

// repeat really runs a state that was tried before, and requires the same verdict for test.
func (t *trials) repeat(ctx context.Context, key trial, state *snapshot.Snapshot, what, test string) (Outcome, error) {
	first := t.seen[key]
	again, err := t.run(ctx, key, state, what+", again,", test)
	switch {
	case err != nil || again.of(test) == first.of(test):
		return again, err
	case first.cached:
		return again, &Unproven{Output: again.Output, Reason: fmt.Sprintf(
			"flaky, or something outside the snapshots changed: %s %s in an earlier proof but now %s; the cached results are dropped", what, first.say(test), again.say(test))}
	}
	return again, &Unproven{Output: again.Output, Reason: fmt.Sprintf("flaky: on the same files, the check %s in one run and %s in another", first.say(test), again.say(test))}
}

func (t *trials) run(ctx context.Context, key trial, state *snapshot.Snapshot, what, test string) (Outcome, error) {
	check := t.Check
	if key.narrow {
		check = t.Narrow
	}
	o, err := check(ctx, state)
	if ctx.Err() != nil {
		return o, context.Cause(ctx) // a run that was cut short has no verdict
	}
	if bad, known := t.seen[trial{t.bad, key.narrow}]; known {
		for name, kinds := range o.Errors {
			if kind := otherKind(bad.Errors[name], kinds); kind != "" && bad.of(name) == Fail {
				o.Tests[name], o.Why = Skip, "a different failure: "+kind
			}
		}
	}
	if err == nil {
		t.runs++
		t.report("run %d: %s %s", t.runs, what, o.say(test))
	}
	return o, err
}

// alike reports whether two tests had the same verdict in every run.
func (t *trials) alike(a, b string) bool {
	for _, o := range t.seen {
		if o.of(a) != o.of(b) {
			return false
		}
	}
	return true
}

func (t *trials) report(format string, a ...any) {
	if t.Progress != nil {
		t.Progress(fmt.Sprintf(format, a...))
	}
}
