package linediff

import (
	"slices"
	"sort"
)

// point is a pair of equal lines, as indexes into the two sides.
type point struct{ a, b int }

// anchors finds places that can be trusted to correspond, in order: lines that
// occur once on each side or, in a file of few distinct lines, runs that do.
func anchors(a, b []line) []point {
	for _, length := range []int{1, 8, 48} {
		if points := longestChain(uniqueRuns(a, b, length)); len(points) > 0 {
			return points
		}
	}
	return nil
}

// uniqueRuns gives the starts of the runs of the given length that occur once
// on each side, in the order of a.
func uniqueRuns(a, b []line, length int) []point {
	const repeated = -2
	type places struct{ a, b int32 }
	seen := make(map[uint64]places)
	hashes := runHashes(a, length)
	for i, hash := range hashes {
		at := int32(i)
		if _, again := seen[hash]; again {
			at = repeated
		}
		seen[hash] = places{a: at, b: unmatched}
	}
	for j, hash := range runHashes(b, length) {
		switch p, shared := seen[hash]; {
		case !shared:
		case p.b == unmatched:
			seen[hash] = places{a: p.a, b: int32(j)}
		default:
			seen[hash] = places{a: p.a, b: repeated}
		}
	}
	var points []point
	for i, hash := range hashes {
		// Comparing the lines makes a collision of hashes harmless.
		if p := seen[hash]; p.a >= 0 && p.b >= 0 && sameText(a[i], b[p.b]) {
			points = append(points, point{i, int(p.b)})
		}
	}
	return points
}

// runHashes gives a rolling hash of every run of the given length.
func runHashes(lines []line, length int) []uint64 {
	const base = 0x9e3779b97f4a7c15
	hashes := make([]uint64, 0, max(len(lines)-length+1, 0))
	hash, leaving := uint64(0), uint64(1)
	for i, l := range lines {
		hash = hash*base + uint64(l.text)
		if i < length {
			leaving *= base
		} else {
			hash -= leaving * uint64(lines[i-length].text)
		}
		if i >= length-1 {
			hashes = append(hashes, hash)
		}
	}
	return hashes
}

// longestChain picks the most points that also rise in b, by patience sorting.
func longestChain(points []point) []point {
	if len(points) == 0 {
		return nil
	}
	var ends []int // ends[n] is the point that best ends a chain of n+1
	previous := make([]int, len(points))
	for i, p := range points {
		n := sort.Search(len(ends), func(n int) bool { return points[ends[n]].b > p.b })
		if n > 0 {
			previous[i] = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, i)
		}
		ends[n] = i
	}
	chain := make([]point, len(ends))
	i := ends[len(ends)-1]
	for n := range slices.Backward(chain) {
		chain[n], i = points[i], previous[i]
	}
	return chain
}
