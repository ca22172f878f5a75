package linediff

import (
	"context"
	"slices"

	"github.com/pkg/diff/edit"
	"github.com/pkg/diff/myers"
)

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
