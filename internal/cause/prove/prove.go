// Package prove finds by experiment the step that made a check fail, and the
// smallest part of its changes that does so.
//
// A proof is some hunks without which the bad state passes, and with which a good
// state fails, each time that it is run. Whatever falls short of that is answered
// with the reason, never with a guess.
package prove

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"timemachine/internal/cause/suspect"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

// Case is a failure and the history that leads to it.
type Case struct {
	DB *object.DB
	// Steps is the lineage in the bad state's session, oldest first.
	Steps []timeline.Step
	// Earlier, if set, gives the steps of the sessions before, oldest first. It is called only if they are needed.
	Earlier func() ([]timeline.Step, error)
	// Since is the number of the step that should pass, and SinceSession its session if that is an earlier one.
	Since        int
	SinceSession string
	// Good, if set, is a state that the user vouches for. The search starts there and looks no further back.
	Good *snapshot.Snapshot
	Bad  *snapshot.Snapshot
	// Tests names the failing tests, of which each is judged by itself. With none, the check is judged as a whole.
	Tests []string
	// Suspects are the changed files, the likeliest first. They choose what is tried first, never the answer.
	Suspects []suspect.Suspect
	// Carry is the files that hold the check itself.
	Carry []string
	// CarryTo gives a state the check as Bad has it, and leaves Bad as it is. If it is nil, the files of Carry are copied whole.
	CarryTo func(*snapshot.Snapshot) (*snapshot.Snapshot, error)
	// NewTest says that the check did not exist at Since, so a pass without it says nothing.
	NewTest bool
	// Revert takes a step out of Bad as tm revert would. If it is nil or gives
	// neither a state nor an error, the files are merged one by one.
	Revert func(context.Context, *timeline.Step) (*snapshot.Snapshot, error)
}

// Findings has a proof for each cause that was found, and says why the other tests have none.
type Findings struct {
	Proofs   []*Proof
	Unproven []*Unproven
	// Locks is the lock files that changed. Every state was run with today's dependencies all the same.
	Locks []string
	Runs  int
}

// Removal is what came of taking the step out of the bad state.
type Removal string

// The outcomes of a removal.
const (
	Passes    Removal = "passes"
	StillBad  Removal = "fails"
	Unclear   Removal = "unclear" // it fails in another way
	Conflicts Removal = "conflicts"
	Gone      Removal = "gone" // the bad state no longer has the step's changes
)

// Edit is the part of a step that a proof is about.
type Edit struct {
	Step    int      `json:"step"`
	Session string   `json:"session"`
	Turn    int      `json:"turn,omitempty"`
	Files   []string `json:"files"`
	Patch   string   `json:"patch"`

	Culprit *timeline.Step `json:"-"`
}

// Proof names the step that made the check fail.
type Proof struct {
	Edit
	// With is the other edits that the failure takes. Together says that the check
	// passes without one of them too; otherwise they could not be run apart.
	With     []Edit `json:"with,omitempty"`
	Together bool   `json:"together,omitempty"`
	// Steps is Step, and those of With in the same session.
	Steps []int `json:"steps"`
	// InCheck says that the edit is to a test or its data, and fails on the older code too.
	InCheck bool `json:"in_check,omitempty"`
	// Minimal is false if narrowing ran out of runs.
	Minimal   bool     `json:"minimal"`
	Failing   []string `json:"failing,omitempty"`
	Carried   []string `json:"carried,omitempty"`
	Without   Removal  `json:"without"`
	Snapshots int      `json:"snapshots"`
	// Runs counts the real runs for all proofs, SearchRuns those before narrowing, and Cached the results reused.
	Runs       int `json:"runs"`
	SearchRuns int `json:"search_runs"`
	Cached     int `json:"cached,omitempty"`

	Locks []string `json:"-"`
}

// Unproven is the error that says why the runs prove nothing.
type Unproven struct {
	Reason string `json:"reason"`
	// Tests is those that it is about.
	Tests []string `json:"tests,omitempty"`
	// Range is the steps among which the failure begins, if that much is known, and Earlier those of earlier sessions.
	Range   []int    `json:"range,omitempty"`
	Earlier []string `json:"earlier,omitempty"`
	// Output is that of the run that gave the reason.
	Output string `json:"-"`
}

func (u *Unproven) Error() string { return u.Reason }

// maxInquiries bounds the searches of one experiment. One serves all tests with the same cause.
const maxInquiries = 8

// Prove runs the experiment.
func Prove(ctx context.Context, c *Case, lab Lab) (*Findings, error) {
	if u := c.recordedFlaky(); u != nil {
		return &Findings{Unproven: []*Unproven{u}}, nil
	}
	states, err := c.firstChain(nil)
	if err != nil {
		return nil, err
	}
	found, t := &Findings{}, &trials{Lab: lab, bad: c.Bad.ID, seen: map[trial]knownOutcome{}}
	if found.Locks, err = lockFiles(states[0].files, c.Bad); err != nil {
		return nil, err
	}
	// A test with failing subtests fails for their causes.
	open := slices.DeleteFunc(slices.Clone(c.Tests), func(test string) bool {
		return slices.ContainsFunc(c.Tests, func(other string) bool { return strings.HasPrefix(other, test+"/") })
	})
	if len(open) == 0 {
		open = []string{""}
	}
	for n := 0; len(open) > 0 && n < maxInquiries; n++ {
		q := &inquiry{Case: c, trials: t, ctx: ctx, test: open[0], alone: lab.Narrow != nil && open[0] != "", asked: map[object.ID]bool{}}
		open = open[1:]
		proofs, err := q.prove(open)
		var settled []string
		if u, ok := errors.AsType[*Unproven](err); ok {
			if q.test != "" {
				settled = slices.DeleteFunc(slices.Clone(open), func(test string) bool { return !t.alike(test, q.test) })
				u.Tests = append([]string{q.test}, settled...)
			}
			found.Unproven = append(found.Unproven, u)
		} else if err != nil {
			return nil, err
		}
		for _, p := range proofs {
			settled = append(settled, p.Failing...)
			found.add(p)
		}
		open = slices.DeleteFunc(open, func(test string) bool { return slices.Contains(settled, test) })
	}
	if len(open) > 0 {
		found.Unproven = append(found.Unproven, &Unproven{Tests: open, Reason: fmt.Sprintf("one proof makes at most %d searches; name a test with --test", maxInquiries)})
	}
	found.Runs = t.runs
	for _, p := range found.Proofs {
		p.Runs, p.Cached = t.runs, t.cached
	}
	if len(found.Unproven) > 0 {
		lab.Cache.Forget() // the next attempt follows a repair that no snapshot shows
	}
	return found, nil
}

// add keeps one proof for each cause.
func (f *Findings) add(p *Proof) {
	f.Locks = slices.Compact(slices.Sorted(slices.Values(slices.Concat(f.Locks, p.Locks))))
	for _, known := range f.Proofs {
		if known.Session == p.Session && known.Patch == p.Patch && slices.Equal(known.Steps, p.Steps) && known.Without == p.Without {
			known.Failing = append(known.Failing, p.Failing...)
			return
		}
	}
	f.Proofs = append(f.Proofs, p)
}
