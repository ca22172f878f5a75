package prove

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/session/timeline"
)

// boundary is two states that differ by one step's changes, of which the first passed and the second failed.
type boundary struct {
	good, bad *snapshot.Snapshot
	step      *timeline.Step
	index     int // the step's place in the chain
}

func (b boundary) before() string { return fmt.Sprintf("the state before step %d", b.step.N) }

// findBoundary searches between a passing place and the end of the chain.
func (p *prover) findBoundary(ctx context.Context, start int) (boundary, error) {
	states := p.chain[start:]
	lo, hi, err := bisect(p.weights(states), func(i int) (Verdict, error) {
		o, err := p.try(ctx, states[i].files, states[i].name)
		return o.Verdict, err
	})
	if err != nil {
		return boundary{}, err
	}
	steps := states[lo+1 : hi+1].steps()
	switch {
	case hi == lo+1 && states[hi].step != nil:
		return boundary{states[lo].files, states[hi].files, states[hi].step, start + hi}, nil
	case hi == lo+1:
		return boundary{}, &Unproven{Range: steps, Reason: fmt.Sprintf(
			"the failure begins between %s and %s, with changes that no step's snapshots account for", states[lo].name, states[hi].name)}
	}
	// Each state in between is half finished, but one step's changes may fail by themselves.
	var found []boundary
	for i := lo + 1; i <= hi && hi-lo <= maxScan; i++ {
		alone, err := replay(p.DB, states[lo].files, states[i-1].files, states[i].files)
		if errors.Is(err, errConflict) {
			continue
		} else if err != nil {
			return boundary{}, err
		}
		if o, err := p.try(ctx, alone, states[i].name+" alone"); err != nil {
			return boundary{}, err
		} else if o.Verdict == Fail {
			found = append(found, boundary{states[lo].files, alone, states[i].step, start + i})
		}
	}
	if len(found) == 1 && found[0].step != nil {
		return found[0], nil
	}
	return boundary{}, &Unproven{Range: steps, Reason: fmt.Sprintf(
		"%s passes and %s fails, but the states between them cannot be judged", states[lo].name, states[hi].name)}
}

// weights says how likely each link is to be the culprit, by the best suspect that it changed.
func (p *prover) weights(states chain) []float64 {
	likelihood := map[string]float64{}
	for rank, path := range p.Suspects {
		likelihood[path] = 1 / float64((rank+1)*(rank+1))
	}
	weights := make([]float64, len(states))
	for i, l := range states {
		for _, path := range l.paths {
			weights[i] = max(weights[i], likelihood[path])
		}
		weights[i] += 0.25 / float64(len(states))
	}
	return weights
}

// probesFor is how many probes a search of so many states may take: enough to
// halve them, and up to one to spare for following the ranking.
func probesFor(states int) int { return bits.Len(uint(states)) }

// maxSkips ends a search in which little can be judged.
const maxSkips = 2 * maxScan

// bisect takes state 0 as passing and the last as failing, and returns a passing
// and a failing state that are adjacent unless those between were skipped.
// weights[i] is the likelihood that i is the first to fail.
func bisect(weights []float64, probe func(int) (Verdict, error)) (lo, hi int, err error) {
	hi = len(weights) - 1
	left, skipped := probesFor(len(weights)), map[int]bool{}
	for hi-lo > 1 && len(skipped) < maxSkips {
		// Whichever way the probe goes, halving must be able to finish with the probes left.
		left = max(left, bits.Len(uint(hi-lo-1)))
		reach := 1 << (left - 1)
		want := min(max(lo+evenSplit(weights[lo+1:hi+1]), hi-reach), lo+reach)
		i := nearest(want, lo, hi, skipped)
		if i < 0 {
			break
		}
		verdict, err := probe(i)
		switch {
		case err != nil:
			return lo, hi, err
		case verdict == Pass:
			lo, left = i, left-1
		case verdict == Fail:
			hi, left = i, left-1
		default:
			skipped[i] = true
		}
	}
	return lo, hi, nil
}

// evenSplit returns how many weights, at least one and not all, come closest to half of the sum.
func evenSplit(weights []float64) int {
	sums := slices.Clone(weights)
	for i := 1; i < len(sums); i++ {
		sums[i] += sums[i-1]
	}
	half := sums[len(sums)-1] / 2
	i, _ := slices.BinarySearch(sums, half)
	if i > 0 && half-sums[i-1] < sums[i]-half {
		i--
	}
	return min(i+1, len(weights)-1)
}

// nearest returns a state between lo and hi that was not skipped, or -1. Broken
// states come in stretches, so it first leaves want in ever longer strides.
func nearest(want, lo, hi int, skipped map[int]bool) int {
	for _, next := range []func(int) int{func(d int) int { return max(2*d, 1) }, func(d int) int { return d + 1 }} {
		for d := 0; d < hi-lo; d = next(d) {
			for _, i := range []int{want - d, want + d} {
				if lo < i && i < hi && !skipped[i] {
					return i
				}
			}
		}
	}
	return -1
}
