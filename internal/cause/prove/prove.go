// Package prove finds by experiment the step that made a check fail, and the
// smallest part of its changes that does so.
//
// A proof is a pair of states that differ by that part alone, of which one
// passed and the other failed each time that it was run. Whatever falls short
// of that is answered with the reason, never with a guess.
package prove

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"timemachine/internal/cause/outline"
	"timemachine/internal/engine/patch"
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
	// Suspects are paths, the likeliest first, and Lines has the likeliest line of each, as Bad
	// numbers them. They choose what is tried first, never the answer.
	Suspects []string
	Lines    map[string]int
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

// Proof names the step that made the check fail.
type Proof struct {
	Step  int      `json:"step"`
	Turn  int      `json:"turn,omitempty"`
	Files []string `json:"files"`
	Patch string   `json:"patch"`
	// Minimal is false if narrowing ran out of runs.
	Minimal bool     `json:"minimal"`
	Failing []string `json:"failing,omitempty"`
	Carried []string `json:"carried,omitempty"`
	Without Removal  `json:"without"`
	// Unchecked counts the later states that were skipped or not run, when the removal did not pass.
	Unchecked int `json:"unchecked,omitempty"`
	Snapshots int `json:"snapshots"`
	// Runs counts the real runs, SearchRuns those before narrowing, and Cached the results reused.
	Runs       int `json:"runs"`
	SearchRuns int `json:"search_runs"`
	Cached     int `json:"cached,omitempty"`

	Culprit *timeline.Step `json:"-"`
	// lasts says that the bad state still has the patch.
	lasts bool
}

// Unproven is the error that says why the runs prove nothing.
type Unproven struct {
	Reason string
	// Range is the steps among which the failure begins, if that much is known.
	Range []int
	// Output is that of the run that gave the reason.
	Output string
}

func (u *Unproven) Error() string { return u.Reason }

// maxScan bounds each search that has to try states one by one.
const maxScan = 16

// prover is one proof under way.
type prover struct {
	*Case
	*trials
	chain   chain
	carried map[string]snapshot.File
}

// Prove runs the experiment.
func Prove(ctx context.Context, c *Case, lab Lab) (*Findings, error) {
	p := &prover{Case: c, trials: &trials{Lab: lab, seen: map[object.ID]knownOutcome{}}}
	proof, err := p.prove(ctx)
	if u, unproven := errors.AsType[*Unproven](err); unproven {
		lab.Cache.Forget() // the next attempt follows a repair that no snapshot shows
		return &Findings{Unproven: []*Unproven{u}}, nil
	}
	return &Findings{Proofs: []*Proof{proof}}, err
}

func (p *prover) prove(ctx context.Context) (*Proof, error) {
	if err := p.confirmBad(ctx); err != nil {
		return nil, err
	}
	lo, err := p.findGood(ctx)
	if err != nil {
		return nil, err
	}
	snapshots, searchRuns := len(p.chain)-lo, -1
	for {
		b, err := p.findBoundary(ctx, lo)
		if err != nil {
			return nil, err
		}
		if err := p.repeat(ctx, b.good, b.before()); err != nil {
			return nil, err
		}
		if searchRuns < 0 {
			searchRuns = p.runs
		}
		proof, err := p.pinDown(ctx, b)
		if err != nil {
			return nil, err
		}
		if proof.Without != Passes {
			// The fault may have been repaired, and the failure brought back by another.
			if lo, proof.Unchecked, err = p.passAfter(ctx, b.index, proof.Files); err != nil {
				return nil, err
			} else if lo > 0 {
				continue
			}
		}
		proof.Snapshots, proof.SearchRuns, proof.Runs, proof.Cached = snapshots, searchRuns, p.runs, p.cached
		if err := p.checkBlame(proof); err != nil {
			return nil, err
		}
		return proof, nil
	}
}

// checkBlame refuses a pair of runs that is sound but would blame the wrong step.
func (p *prover) checkBlame(proof *Proof) error {
	onlyCheck := !slices.ContainsFunc(proof.Files, func(path string) bool { return !outline.IsTest(path) && !slices.Contains(p.Carry, path) })
	switch {
	case p.NewTest && p.carried == nil && onlyCheck:
		return &Unproven{Reason: fmt.Sprintf("the failing test came with step %d and passed on no earlier state tried: it is wrong, what it tests never worked, or the fault is in its own file", proof.Step)}
	case proof.Unchecked > 0 && !proof.lasts:
		return &Unproven{Reason: fmt.Sprintf("step %d once caused this failure, but its change was replaced since, among states that could not all be judged", proof.Step)}
	}
	return nil
}

// pinDown narrows a boundary to its smallest patch, confirms that, and tries the bad state without the step.
func (p *prover) pinDown(ctx context.Context, b boundary) (*Proof, error) {
	least, minimal, err := p.narrow(ctx, b)
	if err != nil {
		return nil, err
	}
	// In this order, neither a check that alternates nor one that went bad for good gets through.
	for _, state := range []*snapshot.Snapshot{least, least, b.good} {
		what := "the smallest patch"
		if state == b.good {
			what = b.before()
		}
		if err := p.repeat(ctx, state, what); err != nil {
			return nil, err
		}
	}
	changes, _, err := snapshot.Compare(b.good, least)
	if err != nil {
		return nil, err
	}
	text, err := patch.Text(p.DB, changes)
	if err != nil {
		return nil, err
	}
	proof := &Proof{Step: b.step.N, Turn: b.step.OwnTurn(), Culprit: b.step, Files: []string{}, Patch: text, Minimal: minimal, Failing: p.seen[least.ID].Failing}
	for _, c := range changes {
		proof.Files = append(proof.Files, c.Path)
	}
	if p.carried != nil {
		proof.Carried = p.Carry
	}
	if proof.lasts, err = p.stillThere(changes); err != nil {
		return nil, err
	}
	proof.Without, err = p.remove(ctx, b)
	return proof, err
}

func (p *prover) remove(ctx context.Context, b boundary) (_ Removal, err error) {
	var without *snapshot.Snapshot
	if p.Revert != nil {
		without, err = p.Revert(ctx, b.step)
	}
	if without == nil && err == nil {
		without, err = replay(p.DB, p.Bad, p.chain[b.index].files, p.chain[b.index-1].files)
	}
	if err == nil {
		without, err = overlay(without, p.carried)
	}
	switch {
	case errors.Is(err, errConflict):
		return Conflicts, nil
	case err != nil:
		return "", err
	case without.ID == p.Bad.ID:
		return Gone, nil
	}
	o, err := p.try(ctx, without, fmt.Sprintf("the bad state without step %d", b.step.N))
	return map[Verdict]Removal{Pass: Passes, Fail: StillBad, Skip: Unclear}[o.Verdict], err
}

// passAfter looks for a passing state after index, first where the given files
// changed again. It returns 0 if there is none, with the number left unjudged.
func (p *prover) passAfter(ctx context.Context, index int, files []string) (found, unjudged int, err error) {
	var near, far []int
	for i := len(p.chain) - 2; i > index; i-- {
		switch link := p.chain[i]; {
		case p.seen[link.files.ID].Verdict != "":
		case slices.ContainsFunc(link.paths, func(path string) bool { return slices.Contains(files, path) }):
			near = append(near, i)
		default:
			far = append(far, i)
		}
	}
	order := append(near, far...)
	found, err = p.firstPass(ctx, order[:min(len(order), maxScan)])
	for _, link := range p.chain[index+1:] {
		if p.seen[link.files.ID].Verdict != Fail {
			unjudged++
		}
	}
	return max(found, 0), unjudged, err
}

// firstPass returns the first of some places in the chain that passes, or -1.
func (p *prover) firstPass(ctx context.Context, places []int) (int, error) {
	for _, i := range places {
		if o, err := p.try(ctx, p.chain[i].files, p.chain[i].name); err != nil || o.Verdict == Pass {
			return i, err
		}
	}
	return -1, nil
}
