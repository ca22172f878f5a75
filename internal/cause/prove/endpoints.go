package prove

import (
	"context"
	"fmt"
	"slices"

	"timemachine/internal/engine/snapshot"
)

func (p *prover) confirmBad(ctx context.Context) error {
	o, err := p.try(ctx, p.Bad, "the bad state")
	switch {
	case err != nil || o.Verdict == Fail:
		return err
	case o.Verdict == Pass:
		return &Unproven{Reason: "the bad state passes here: the failure is flaky or has a cause outside the snapshots"}
	}
	return &Unproven{Output: o.Output, Reason: "cannot run here: the bad state does not fail in the same way (" + o.Why + ")"}
}

// findGood lays out the chain and returns the place of a passing state in it.
func (p *prover) findGood(ctx context.Context) (int, error) {
	if len(p.Carry) > 0 {
		p.carried = map[string]snapshot.File{}
		for _, path := range p.Carry {
			f, err := p.Bad.Lookup(path)
			if err != nil {
				return 0, err
			}
			p.carried[path] = f
		}
		// The pass at Since did not have this check, so the fault may be older still.
		for _, since := range slices.Compact([]int{p.Since, p.Steps[0].N}) {
			if lo, err := p.startAt(ctx, since, since == p.Steps[0].N); err != nil || lo >= 0 {
				return lo, err
			}
		}
		p.carried = nil
	}
	if lo, err := p.startAt(ctx, p.Since, p.Since == p.Steps[0].N); err != nil || lo >= 0 {
		return lo, err
	}
	good := p.chain[0]
	switch o := p.seen[good.files.ID]; {
	case len(p.chain) == 1:
		return 0, &Unproven{Reason: fmt.Sprintf("no file changed since step %d: the failure is older, flaky, or has a cause outside the snapshots", p.Since)}
	case o.Verdict == Fail:
		return 0, &Unproven{Output: o.Output, Reason: "the good state (" + good.name + ") fails too: the failure is older, flaky, or has a cause outside the snapshots"}
	default:
		return 0, &Unproven{Output: o.Output, Reason: "cannot run here: the good state (" + good.name + ") does not pass (" + o.Why + ")"}
	}
}

// startAt tries the chain that begins at a step, and returns a passing place or -1.
// With scan, a first state that cannot be judged gives way to others, evenly spread.
func (p *prover) startAt(ctx context.Context, since int, scan bool) (_ int, err error) {
	if p.chain, err = p.chainFrom(since, p.carried); err != nil {
		return -1, err
	}
	if lo, err := p.firstPass(ctx, []int{0}); err != nil || lo == 0 || !scan || p.seen[p.chain[0].files.ID].Verdict != Skip {
		return lo, err
	}
	var places []int
	for i := len(p.chain) - 2; i > 0; i -= (len(p.chain) + maxScan - 1) / maxScan {
		places = append(places, i)
	}
	return p.firstPass(ctx, places)
}

// Estimate returns the number of distinct snapshots from the good state to the bad
// one, and the most runs that finding the step takes if each can be judged.
func (c *Case) Estimate() (snapshots, runs int, err error) {
	states, err := c.chainFrom(c.Since, nil)
	const endsAndRepeat = 3
	return len(states), probesFor(len(states)) + endsAndRepeat, err
}
