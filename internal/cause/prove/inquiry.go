package prove

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"timemachine/internal/cause/outline"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
)

// inquiry is the search for what broke one test, or a check that is judged as a whole.
type inquiry struct {
	*Case
	*trials
	ctx  context.Context
	test string
	// alone says that the narrow command is used.
	alone bool
	// doubted says that the state that should pass failed.
	doubted bool
	// err ends the inquiry: once it is set, nothing more is run and every state is skipped.
	err error
	// asked has the states that were judged for this test.
	asked map[object.ID]bool
	// searchRuns is the number of runs when the step was first known.
	searchRuns int
}

func (q *inquiry) judge(state *snapshot.Snapshot, what string) Verdict {
	if q.err != nil {
		return Skip
	}
	q.asked[state.ID] = true
	var o Outcome
	if o, q.err = q.try(q.ctx, trial{state.ID, q.alone}, state, what, q.test); q.err != nil {
		return Skip
	}
	return o.of(q.test)
}

func (q *inquiry) outcome(state *snapshot.Snapshot) Outcome {
	return q.seen[trial{state.ID, q.alone}].Outcome
}

func (q *inquiry) announce(line string) {
	if q.err == nil && q.searchRuns == 0 {
		q.searchRuns = q.runs
		q.report("%s", line)
	}
}

// errWithSuite means that the test passes alone where it fails among the others.
var errWithSuite = errors.New("the test fails only with the suite")

// prove returns proofs, each of which may cover others too, or else an error.
func (q *inquiry) prove(others []string) ([]*Proof, error) {
	proofs, err := q.attempt(others)
	if errors.Is(err, errWithSuite) {
		q.report("%s does not fail by itself as it does in the suite, so the whole command is run", q.test)
		q.alone, q.searchRuns = false, 0
		return q.attempt(others)
	}
	return proofs, err
}

func (q *inquiry) attempt(others []string) ([]*Proof, error) {
	switch verdict := q.judge(q.Bad, "the bad state"); {
	case q.err != nil:
		return nil, q.err
	case verdict != Fail && q.alone:
		return nil, errWithSuite
	case verdict == Pass:
		return nil, &Unproven{Reason: "the bad state passes here: the failure is flaky or has a cause outside the snapshots"}
	case verdict == Skip:
		o := q.outcome(q.Bad)
		return nil, &Unproven{Output: o.Output, Reason: "cannot run here: the bad state does not fail in the same way (" + o.Why + ")"}
	}
	carry, carried := q.carrier(), q.Carry
	s, causes := q.codeAlone(carry)
	var err error
	if s != nil {
		carry, carried = nil, nil
	} else {
		s, causes, err = q.explore(carry)
	}
	// tried is what the check as it is now gave on the older code.
	var tried Verdict
	if never, ok := errors.AsType[*neverPassed](err); ok && carry != nil {
		// The change to the check may itself be the cause.
		tried, carry, carried = never.verdict, nil, nil
		if !q.NewTest {
			s, causes, err = q.explore(nil)
		}
		if older, ok := errors.AsType[*neverPassed](err); ok && tried == Fail && older.verdict == Skip {
			return nil, q.whereAdded(&Unproven{Output: never.Output, Reason: newAndNeverPassed}) // such as a new row with a name of its own
		} else if ok && tried == Fail && q.NewTest {
			return nil, q.whereAdded(older.Unproven)
		} else if ok && tried == Skip {
			if found, with, paths := q.exploreRenamed(); found != nil {
				s, causes, carried, err = found, with, paths, nil
			}
		}
	}
	if err != nil {
		return nil, err
	}
	blamed := slices.IndexFunc(causes, func(c cause) bool {
		return !slices.ContainsFunc(c.chief.split(s.byFile), func(part set) bool {
			return !s.onlyChecks(part) && (tried == "" || !s.isCarried(part))
		})
	})
	if blamed >= 0 && tried != Fail {
		// A change to a test may only show an older fault, so just those hunks are carried back.
		chief := causes[blamed].chief
		older, found, err := q.explore(s.carrierOf(chief, carry))
		never, ok := errors.AsType[*neverPassed](err)
		switch {
		case err == nil:
			s, causes, carried, blamed = older, found, slices.Concat(carried, s.paths(chief)), -1
		case !ok:
			return nil, err
		case never.verdict != Fail:
			return nil, &Unproven{Output: never.Output, Reason: fmt.Sprintf(
				"the failure begins with a change to the tests in %s, which cannot be run on older code and may only show an older fault; name the files that it needs with --carry", s.describe(chief))}
		}
	}
	var proofs []*Proof
	for i, c := range causes {
		proof, err := s.confirm(c, others)
		if err != nil {
			return nil, err
		}
		proof.Carried, proof.InCheck = slices.Compact(slices.Sorted(slices.Values(slices.Concat(carried, s.paths(c.checks))))), i == blamed
		proofs = append(proofs, proof)
	}
	return proofs, nil
}

// codeAlone is for an old test whose new version fails at the session's start, often for rows that
// try a newer feature. Before states are scanned for one that passes, it searches them as they
// were. That settles it only if the causes are all in the code; otherwise the search is nil.
func (q *inquiry) codeAlone(carry carrier) (*search, []cause) {
	if carry == nil || q.NewTest || q.Good != nil {
		return nil, nil
	}
	since, errSince := q.firstChain(carry)
	all, errAll := q.chainOf(nil, q.Steps, carry)
	if errSince != nil || errAll != nil || len(all) <= maxScan/2 || q.judge(since[0].files, since[0].name) != Fail || q.judge(all[0].files, all[0].name) != Fail {
		return nil, nil
	}
	s, causes, err := q.explore(nil)
	if err != nil || slices.ContainsFunc(causes, func(c cause) bool {
		return slices.ContainsFunc(s.paths(union(c.chief, c.others)), func(path string) bool { return isCheck(path) || slices.Contains(q.Carry, path) })
	}) {
		return nil, nil
	}
	return s, causes
}

// explore finds a state that passes and the causes since, with every state given the check by carry.
func (q *inquiry) explore(carry carrier) (*search, []cause, error) {
	states, err := q.findGood(carry)
	if err = cmp.Or(q.err, err); err != nil {
		return nil, nil, err
	}
	w, err := newWeave(q.DB, states)
	if err != nil {
		return nil, nil, err
	}
	s := &search{q, w, w.hints(q.Suspects, carry != nil), forecast{right: map[object.ID]bool{}}, 0}
	causes, err := s.causes(s.removal(), nil)
	return s, causes, cmp.Or(q.err, err)
}

// carrier gives a state the check as the bad state has it. A nil one leaves states as they were.
type carrier func(*snapshot.Snapshot) (*snapshot.Snapshot, error)

func (c *Case) carrier() carrier {
	switch {
	case len(c.Carry) == 0:
		return nil
	case c.CarryTo != nil:
		return c.CarryTo
	}
	return func(state *snapshot.Snapshot) (*snapshot.Snapshot, error) { return copyFiles(state, c.Bad, c.Carry) }
}

// isCarried reports whether hunks change the check. A file that holds it may hold code too, as Rust's do.
func (s *search) isCarried(some set) bool {
	if !slices.Contains(s.Carry, s.hunks[some[0]].path) {
		return false
	}
	lacking := s.files(s.rest(some))
	carried, err := s.carrier()(lacking)
	return err != nil || carried.ID != lacking.ID
}

// carrierOf carries some hunks after what first carries, or where they do not fit, their files.
func (s *search) carrierOf(some set, first carrier) carrier {
	lacking := s.files(s.rest(some))
	return func(state *snapshot.Snapshot) (_ *snapshot.Snapshot, err error) {
		if first != nil {
			if state, err = first(state); err != nil {
				return nil, err
			}
		}
		merged, err := replay(s.DB, state, lacking, s.Bad)
		if errors.Is(err, errConflict) {
			return copyFiles(state, s.Bad, s.paths(some))
		}
		return merged, err
	}
}

func copyFiles(onto, from *snapshot.Snapshot, paths []string) (_ *snapshot.Snapshot, err error) {
	files := map[string]snapshot.File{}
	for _, path := range paths {
		if files[path], err = from.Lookup(path); err != nil {
			return nil, err
		}
	}
	return overlay(onto, files)
}

var checkFolders = []string{"test", "tests", "__tests__", "spec", "testdata", "fixtures", "__fixtures__", "__snapshots__", "__mocks__"}

// isCheck reports whether a file is a test or a test's data.
func isCheck(path string) bool {
	folders := strings.Split(snapshot.Parent(path), "/")
	return outline.IsTest(path) || slices.ContainsFunc(folders, func(name string) bool { return slices.Contains(checkFolders, name) })
}
