package prove

import (
	"cmp"
	"fmt"
	"slices"

	"timemachine/internal/cause/outline"
	"timemachine/internal/cause/suspect"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/session/timeline"
)

// maxScan bounds each search that has to try states one by one.
const maxScan = 16

const newAndNeverPassed = "the failing test is new and passed on no earlier state tried: it is wrong, what it tests never worked, or it needs files that --carry can name"

// neverPassed says that no earlier state that was tried passes, and what the one that should have gave.
type neverPassed struct {
	*Unproven
	verdict Verdict
}

func (n *neverPassed) Unwrap() error { return n.Unproven }

func (c *Case) session() string { return c.Steps[len(c.Steps)-1].Session }

// allSteps returns those of the earlier sessions too.
func (c *Case) allSteps() ([]timeline.Step, error) {
	if c.Earlier == nil {
		return c.Steps, nil
	}
	earlier, err := c.Earlier()
	return slices.Concat(earlier, c.Steps), err
}

// firstChain lays out the states from the one that should pass.
func (c *Case) firstChain(carry carrier) (_ chain, err error) {
	steps, session := c.Steps, cmp.Or(c.SinceSession, c.session())
	starts := func(s timeline.Step) bool { return s.Session == session && s.N >= c.Since }
	if c.Good != nil {
		starts = func(s timeline.Step) bool { return s.Snapshot == c.Good.ID || s.Before == c.Good.ID }
	}
	if !slices.ContainsFunc(steps, starts) {
		if steps, err = c.allSteps(); err != nil {
			return nil, err
		}
	}
	if i := slices.IndexFunc(steps, starts); i >= 0 {
		return c.chainOf(c.Good, steps[i:], carry)
	}
	return c.chainOf(c.Good, c.Steps, carry)
}

// findGood returns a chain whose first state passes. It tries the state that should,
// then the starts of ever earlier sessions, and the states in between: a feature
// that was built and then broken works only there.
func (q *inquiry) findGood(carry carrier) (chain, error) {
	states, err := q.firstChain(carry)
	if err != nil {
		return nil, err
	}
	good := states[0]
	verdict := q.judge(good.files, good.name)
	if verdict == Pass {
		return states, nil
	}
	q.doubted = q.doubted || verdict == Fail && !q.NewTest
	if q.Good == nil {
		if states, err = q.chainOf(nil, q.Steps, carry); err != nil {
			return nil, err
		}
		if first := q.judge(states[0].files, states[0].name); first == Pass {
			return states, nil
		} else if first == Skip {
			if found := q.lastWorked(states); found != nil {
				return found, nil
			}
		}
		steps, err := q.allSteps()
		if err != nil {
			return nil, err
		}
		for i, back := len(steps)-len(q.Steps)-1, 0; i >= 0; i-- {
			if i > 0 && steps[i-1].Session == steps[i].Session {
				continue
			} else if back++; i > 0 && back&(back-1) != 0 { // 1, 2, 4... sessions back, and the first
				continue
			}
			if states, err = q.chainOf(nil, steps[i:], carry); err != nil || q.judge(states[0].files, states[0].name) == Pass {
				return states, err
			}
		}
	}
	if found := q.lastWorked(states); found != nil {
		return found, nil
	}
	o := q.outcome(good.files)
	u := &Unproven{Output: o.Output, Reason: "the good state (" + good.name + ") fails too, and no other that was tried passes: the failure is older, flaky, or has a cause outside the snapshots"}
	switch {
	case q.NewTest:
		u.Reason = newAndNeverPassed
	case len(states) == 1:
		u = &Unproven{Reason: "no file changed since " + good.name + ": the failure is older, flaky, or has a cause outside the snapshots"}
	case verdict == Skip:
		u.Reason = "cannot run here: the good state (" + good.name + ") does not pass (" + o.Why + ")"
	}
	return nil, &neverPassed{u, verdict}
}

// lastWorked returns the chain from a state within it that passes, or nil. It tries
// those just before a suspect changed, latest first, and then others, evenly spread.
func (q *inquiry) lastWorked(states chain) chain {
	var places []int
	const likeliest = 2
	suspects := q.Suspects[:min(len(q.Suspects), likeliest)]
	for i := len(states) - 2; i > 0 && len(places) < maxScan/2; i-- {
		if slices.ContainsFunc(suspects, func(s suspect.Suspect) bool { return slices.Contains(states[i+1].paths, s.Path) }) {
			places = append(places, i)
		}
	}
	for i := len(states) - 2; i > 0; i -= (len(states) + maxScan - 1) / maxScan {
		places = append(places, i)
	}
	for _, i := range places {
		if q.judge(states[i].files, states[i].name) == Pass {
			return states[i:]
		}
	}
	return nil
}

// recordedFlaky returns a step in which the failing command passed on the very files of the bad state.
func (c *Case) recordedFlaky() *Unproven {
	last := c.Steps[len(c.Steps)-1]
	if len(c.Tests) == 0 || last.Test == nil || last.Lossy {
		return nil
	}
	for _, s := range c.Steps {
		same := s.InputHash == last.InputHash && s.Target == last.Target && s.Cwd == last.Cwd && s.Before == c.Bad.ID && s.Snapshot == c.Bad.ID
		if same && s.Test != nil && s.Test.Verdict == timeline.Pass {
			return &Unproven{Tests: c.Tests, Reason: fmt.Sprintf(
				"flaky, or something outside the snapshots changed: on the same files, the command passed in step %d and failed in step %d", s.N, last.N)}
		}
	}
	return nil
}

// lockFiles lists those that differ between two states.
func lockFiles(from, to *snapshot.Snapshot) (paths []string, err error) {
	changes, _, err := snapshot.Compare(from, to)
	for _, c := range changes {
		if outline.IsLock(c.Path) {
			paths = append(paths, c.Path)
		}
	}
	return paths, err
}

// Estimate returns the number of distinct snapshots from the good state to the bad
// one, and the most runs that finding the step takes if each can be judged.
func (c *Case) Estimate() (snapshots, runs int, err error) {
	states, err := c.firstChain(nil)
	const endsAndRemoval = 3
	return len(states), probesFor(len(states)) + endsAndRemoval + min(len(c.Suspects), len(states)-1, maxGuesses), err
}
