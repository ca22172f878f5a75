package prove

import (
	"math/bits"
	"slices"
)

// probesFor is how many probes a search of so many states may take: enough to
// halve them, and up to one to spare for following the ranking.
func probesFor(states int) int { return bits.Len(uint(states)) }

// bisect takes state 0 as passing and the last as failing, and returns a passing
// and a failing state that are adjacent unless those between were skipped.
// weights[i] is the likelihood that i is the first to fail. It gives up after maxSkips.
func bisect(weights []float64, maxSkips int, probe func(int) Verdict) (lo, hi int) {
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
		switch probe(i) {
		case Pass:
			lo, left = i, left-1
		case Fail:
			hi, left = i, left-1
		default:
			skipped[i] = true
		}
	}
	return lo, hi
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
