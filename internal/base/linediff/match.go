package linediff

import (
	"context"
	"slices"
	"unsafe"

	"github.com/pkg/diff/edit"
	"github.com/pkg/diff/myers"
)

const (
	unmatched = -1

	// exactDistance is the most edits that one search for a shortest script
	// considers. It holds the search's memory to about 8 MB.
	exactDistance = 1024
	// exactSteps is the work after which no further such search starts.
	exactSteps = 12 << 20
	// windowSteps is the work after which what is left counts as all changed.
	windowSteps = 48 << 20
	// window is how many lines of each side the last resort compares at a time.
	window = 64
	// maxDepth is how often a stretch may be divided at anchors.
	maxDepth = 4
)

// line is a line's text, as a number, and its position in its file.
type line struct{ text, at int32 }

func sameText(a, b line) bool { return a.text == b.text }

// matcher pairs equal lines of two files, keeping their order.
type matcher struct {
	partners []int32 // for each old line, the new one it is paired with
	present  []bool  // by text; all false between uses
	steps    int     // work done, less an allowance for each line
}

// match gives, for each line of before, the index of its partner in after.
func match(before, after [][]byte) []int32 {
	m := matcher{partners: slices.Repeat([]int32{unmatched}, len(before))}
	if len(before) == 0 || len(after) == 0 {
		return m.partners
	}
	numbers := make(map[string]int32)
	number := func(texts [][]byte) []line {
		lines := make([]line, len(texts))
		for i, text := range texts {
			key := unsafe.String(unsafe.SliceData(text), len(text)) //nolint:gosec // saves a copy of both files; the map dies with this call
			n, known := numbers[key]
			if !known {
				n = int32(len(numbers))
				numbers[key] = n
			}
			lines[i] = line{text: n, at: int32(i)}
		}
		return lines
	}
	a, b := number(before), number(after)
	m.present = make([]bool, len(numbers))
	m.steps = -8 * (len(a) + len(b))
	m.solve(a, b, 0)
	return m.partners
}

// solve pairs the lines of one stretch by the best method that it can afford.
// It overwrites a and b.
func (m *matcher) solve(a, b []line, depth int) {
	a, b = m.pairEnds(a, b)
	a = m.keepShared(a, b)
	b = m.keepShared(b, a)
	a, b = m.pairEnds(a, b)
	if len(a) == 0 || len(b) == 0 {
		return
	}
	if m.steps < exactSteps {
		if runs, ok := m.shortest(a, b, exactDistance); ok {
			for _, r := range runs {
				m.pair(a[r.LowA:r.HighA], b[r.LowB:])
			}
			return
		}
	}
	if depth < maxDepth {
		if points := anchors(a, b); len(points) > 0 {
			i, j := 0, 0
			for _, p := range points {
				m.solve(a[i:p.a], b[j:p.b], depth+1)
				m.pair(a[p.a:p.a+1], b[p.b:])
				i, j = p.a+1, p.b+1
			}
			m.solve(a[i:], b[j:], depth+1)
			return
		}
	}
	m.pairByWindows(a, b)
}

// pair matches all of a with the start of b.
func (m *matcher) pair(a, b []line) {
	for i, l := range a {
		m.partners[l.at] = b[i].at
	}
}

// pairEnds matches the common start and end, and returns what lies between.
func (m *matcher) pairEnds(a, b []line) (restA, restB []line) {
	head, tail := commonEnds(a, b, sameText)
	m.pair(a[:head], b)
	m.pair(a[len(a)-tail:], b[len(b)-tail:])
	return a[head : len(a)-tail], b[head : len(b)-tail]
}

// keepShared drops the lines that other lacks. They can have no partner, and
// without them a rewritten file is no work at all.
func (m *matcher) keepShared(lines, other []line) []line {
	for _, l := range other {
		m.present[l.text] = true
	}
	lines = slices.DeleteFunc(lines, func(l line) bool { return !m.present[l.text] })
	for _, l := range other {
		m.present[l.text] = false
	}
	return lines
}

// pairByWindows walks both sides a window at a time. Only the first half of a
// window's answer is kept, as the rest is bent by where the window ends.
func (m *matcher) pairByWindows(a, b []line) {
	for len(a) > 0 && len(b) > 0 && m.steps < windowSteps {
		i, j := min(len(a), window), min(len(b), window)
		last := i == len(a) && j == len(b)
		runs, _ := m.shortest(a[:i], b[:j], i+j)
		for n, r := range runs {
			if n > 0 && !last && r.LowA+r.LowB > window {
				break
			}
			m.pair(a[r.LowA:r.HighA], b[r.LowB:])
			i, j = r.HighA, r.HighB
		}
		if last {
			return
		}
		a, b = a[i:], b[j:]
	}
}

// roundsPerCheck is how many edit distances myers.Diff tries between two looks
// at its context.
const roundsPerCheck = 16

// shortest gives the unchanged runs of a shortest edit script. It gives up if
// that has more than about maxDistance edits, or takes too many comparisons.
func (m *matcher) shortest(a, b []line, maxDistance int) (runs []edit.Range, ok bool) {
	if max(len(a)-len(b), len(b)-len(a)) > maxDistance {
		return nil, false
	}
	s := &search{Context: context.Background(), a: a, b: b, maxDistance: maxDistance}
	script := myers.Diff(s, s)
	m.steps += s.comparisons + s.distance*s.distance/2
	if s.abandoned { // the script is then empty, which would read as "no change"
		return nil, false
	}
	return slices.DeleteFunc(script.Ranges, func(r edit.Range) bool { return r.LowA == r.HighA || r.LowB == r.HighB }), true
}

// search is both the input of myers.Diff and its context, which is the only way
// to stop it: its memory grows with the square of the distance.
type search struct {
	context.Context
	a, b                  []line
	maxDistance           int
	distance, comparisons int
	abandoned             bool
}

func (s *search) LenA() int { return len(s.a) }

func (s *search) LenB() int { return len(s.b) }

func (s *search) Equal(i, j int) bool {
	s.comparisons++
	return s.a[i].text == s.b[j].text
}

func (s *search) Err() error {
	if s.distance > s.maxDistance || s.comparisons > exactSteps/4+4*len(s.a) {
		s.abandoned = true
		return context.Canceled
	}
	s.distance += roundsPerCheck
	return nil
}
