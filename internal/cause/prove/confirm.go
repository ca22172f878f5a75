package prove

import (
	"errors"
	"fmt"
	"slices"

	"timemachine/internal/engine/patch"
	"timemachine/internal/engine/snapshot"
)

// A flaky test can agree with a search by chance, the more easily the more states the search
// had to choose from. So a short search is repeated up to leastRuns, and a longer one by longRepeats.
const (
	leastRuns = 8
	// leastVerdicts is how many of those runs must bear the proof out. A skipped state says nothing.
	leastVerdicts = 7
	leastRepeats  = 2
	longRepeats   = 6
	// doubtedRepeats is for a check that failed where it should have passed, as a flaky one would.
	doubtedRepeats = 10
	// shortSearch is the most passes and failures that a short search sees.
	shortSearch = 5
)

// repeats is how many more runs must agree with the search, given some idle runs since that did not bear on it.
func (s *search) repeats(idle int) int {
	judged := 0
	for id := range s.asked {
		if s.seen[trial{id, s.alone}].of(s.test) != Skip {
			judged++
		}
	}
	switch {
	case s.doubted:
		return doubtedRepeats
	case judged > shortSearch:
		return longRepeats
	}
	return max(leastRuns-len(s.asked)-idle, leastVerdicts-judged, leastRepeats)
}

// confirm repeats the runs that show a cause, and makes it a proof for those of the tests that they all agree on.
func (s *search) confirm(c cause, others []string) (*Proof, error) {
	proof := &Proof{Minimal: c.minimal, Together: c.together, Snapshots: len(s.chain), SearchRuns: s.searchRuns}
	chief := union(c.chief, c.others.where(func(id int) bool { return s.byStep(id) == s.byStep(c.chief[0]) }))
	for i, part := range append([]set{chief}, c.others.minus(chief).split(s.byStep)...) {
		edit, err := s.editOf(part)
		if err != nil {
			return nil, err
		} else if i == 0 {
			proof.Edit = edit
		} else {
			proof.With = append(proof.With, edit)
		}
		if edit.Session == proof.Session {
			proof.Steps = append(proof.Steps, edit.Step)
		}
	}
	slices.Sort(proof.Steps)
	proof.Steps = slices.Compact(proof.Steps)

	passing, failing := s.files(c.passing), s.files(c.failing)
	agree := func(o Outcome, want Verdict) {
		others = slices.DeleteFunc(slices.Clone(others), func(test string) bool { return o.of(test) != want })
	}
	agree(s.outcome(s.Bad), Fail)
	agree(s.outcome(s.chain[0].files), Pass)
	before, wholePassed := s.runs, 0
	if s.alone && s.err == nil {
		o, err := s.try(s.ctx, trial{passing.ID, false}, passing, "the passing state, with the whole command,", s.test)
		if err != nil {
			return nil, err
		} else if o.of(s.test) == Fail {
			return nil, errWithSuite
		}
		if agree(o, o.of(s.test)); o.of(s.test) == Pass {
			wholePassed = s.runs - before
		}
	}
	var err error
	beforeRevert := s.runs
	if proof.Without, err = s.revert(c, proof); err != nil {
		return nil, err
	}
	if proof.Without == Passes {
		wholePassed += s.runs - beforeRevert
	}
	// In this order, neither a check that alternates, singly or in pairs, nor one that went bad for good gets through.
	order := []*snapshot.Snapshot{failing, passing, passing, failing, passing, failing, failing, passing}
	for i := range max(s.repeats(s.runs-before-wholePassed)-wholePassed, 1) {
		state := order[i%len(order)]
		what, want := "the failing state", Fail
		if state == passing {
			what, want = "the passing state", Pass
		}
		agree(s.outcome(state), want)
		o, err := s.repeat(s.ctx, trial{state.ID, s.alone}, state, what, s.test)
		if err != nil {
			return nil, err
		}
		agree(o, want)
	}
	if agree(s.outcome(passing), Pass); s.test != "" {
		proof.Failing = append([]string{s.test}, others...)
	} else {
		proof.Failing = s.outcome(failing).Failing
	}
	proof.Locks, err = lockFiles(s.chain[0].files, s.Bad)
	return proof, errors.Join(s.err, err)
}

// editOf describes hunks of one step. The patch applies to the state before it.
func (s *search) editOf(part set) (Edit, error) {
	at := s.hunks[part[0]].link
	step := s.chain[at].step
	if step == nil {
		return Edit{}, s.within(part, fmt.Sprintf(
			"the failure begins between %s and %s, with changes that no step's snapshots account for", s.chain[at-1].name, s.chain[at].name))
	}
	changes, _, err := snapshot.Compare(s.chain[at-1].files, s.files(union(s.upTo(at-1), part)))
	if err != nil {
		return Edit{}, err
	}
	edit := Edit{Step: step.N, Session: step.Session, Turn: step.OwnTurn(), Culprit: step, Files: []string{}}
	for _, c := range changes {
		edit.Files = append(edit.Files, c.Path)
	}
	edit.Patch, err = patch.Text(s.DB, changes)
	return edit, err
}

// revert runs the whole command on the bad state without all of the chief step.
func (s *search) revert(c cause, proof *Proof) (_ Removal, err error) {
	var without *snapshot.Snapshot
	if s.Revert != nil {
		without, err = s.Revert(s.ctx, proof.Culprit)
	}
	if at := s.hunks[c.chief[0]].link; without == nil && err == nil {
		without, err = replay(s.DB, s.Bad, s.chain[at].files, s.chain[at-1].files)
	}
	switch {
	case errors.Is(err, errConflict):
		return Conflicts, nil
	case err != nil:
		return "", err
	case without.ID == s.Bad.ID:
		return Gone, nil
	}
	o, err := s.try(s.ctx, trial{without.ID, false}, without, "the bad state without "+s.stepName(proof.Culprit), s.test)
	return map[Verdict]Removal{Pass: Passes, Fail: StillBad, Skip: Unclear}[o.of(s.test)], err
}
