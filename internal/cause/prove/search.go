package prove

import (
	"cmp"
	"fmt"
	"slices"

	"timemachine/internal/engine/snapshot"
)

// search looks for the hunks without which the bad state passes. It starts from a weave
// whose first state passes and whose last fails.
type search struct {
	*inquiry
	*weave
	hints
	forecast forecast
	// skips counts the runs that gave no verdict.
	skips int
}

const (
	// maxGuesses is how many likely hunks are taken out before any bisection.
	maxGuesses = 3
	// worthGuessing is the share of all likelihood that a guess after the first must have. Below it, bisection learns more.
	worthGuessing = 0.25
	// maxFaults bounds the failures, lasting or not, that are set aside on the way to a pass.
	maxFaults = 4
	// maxBlind is how many runs without a verdict end one shrinking.
	maxBlind = 12
)

// The ways to divide hunks.
func (s *search) byGroup(id int) any { return s.group[id] }
func (s *search) byStep(id int) any  { return s.hunks[id].link }
func (s *search) byFile(id int) any  { return s.hunks[id].path }
func (s *search) byHunk(id int) any  { return id }

func (s *search) files(some set) *snapshot.Snapshot {
	state, err := s.state(some)
	if s.err = cmp.Or(s.err, err); err != nil {
		return s.Bad
	}
	return state
}

// with judges the good state with some hunks added.
func (s *search) with(some set) Verdict {
	some = s.withEarlier(some)
	name := "the good state with " + s.describe(some)
	if link := s.hunks[slices.Max(append(set{0}, some...))].link; len(some) == len(s.upTo(link)) {
		name = s.chain[link].name
	}
	return s.judgeHunks(some, name)
}

// without judges the bad state with some hunks taken out.
func (s *search) without(some set) Verdict {
	return s.judgeHunks(s.rest(some), "the bad state without "+s.describe(some))
}

func (s *search) rest(out set) set { return s.all().minus(s.withLater(out)) }

func (s *search) describe(some set) string {
	steps := some.split(s.byStep)
	if len(steps) != 1 {
		return fmt.Sprintf("changes of %d steps", len(steps))
	}
	link := s.hunks[some[0]].link
	if of := len(s.upTo(link)) - len(s.upTo(link-1)); len(some) < of {
		return fmt.Sprintf("%d of the %d hunks of %s", len(some), of, s.chain[link].name)
	}
	return s.chain[link].name
}

// related widens some hunks to their groups.
func (s *search) related(some set) set {
	groups := map[int]bool{}
	for _, id := range some {
		groups[s.group[id]] = true
	}
	return s.all().where(func(id int) bool { return groups[s.group[id]] })
}

func (s *search) likelihood(some set) (most float64) {
	for _, id := range some {
		most = max(most, s.weight[id])
	}
	return most
}

// likeliest returns one of some hunks, the latest of equals, and its share of their likelihood.
func (s *search) likeliest(some set) (best int, share float64) {
	most, sum := 0.0, 0.0
	for _, id := range some {
		if sum += s.weight[id]; s.weight[id] >= most {
			best, most = id, s.weight[id]
		}
	}
	return best, most / cmp.Or(sum, 1)
}

// chance is how likely the cause is to be among some hunks.
func (s *search) chance(some set) float64 {
	sum := 0.0
	for _, id := range some {
		sum += s.weight[id] + s.prior[id]
	}
	return sum
}

// discount makes hunks less likely, once a run has spoken against them.
func (s *search) discount(some set, by float64) {
	for _, id := range some {
		s.weight[id] *= by
		s.prior[id] *= by
	}
}

// removal returns hunks without which the bad state passes, though perhaps more than it takes.
func (s *search) removal() set {
	var cleared set
	for n := range maxGuesses {
		id, share := s.likeliest(s.all().minus(cleared))
		if share == 0 || n > 0 && share < worthGuessing {
			break
		}
		out, verdict := s.takeOut(nil, set{id})
		if verdict == Pass {
			return out
		}
		if verdict == Fail {
			s.discount(out, unlikely)
		}
		if cleared = union(cleared, out); s.without(s.withDependents(set{id})) == Skip {
			break // a guess costs two runs here, and bisection learns more from them
		}
	}
	// Where a failure begins need not be why it lasts: it may have been repaired, or be one of
	// two. So each is set aside, and the search goes on in what is left until that passes.
	var aside, passing set
	for range maxFaults {
		var begins set
		passing, begins = s.boundary(passing, s.rest(aside))
		out, verdict := s.takeOut(aside, begins)
		if verdict == Pass {
			return out
		} else if verdict == Skip {
			break
		}
		if aside = s.withLater(out); len(passing.minus(aside)) < len(passing) {
			passing = nil
		}
	}
	return s.trim(s.all().minus(passing))
}

// takeOut judges the bad state without aside, some and what needs them, and if that cannot be judged, without their groups too.
func (s *search) takeOut(aside, some set) (set, Verdict) {
	out := union(aside, s.withDependents(some))
	if verdict := s.without(out); verdict != Skip {
		return out, verdict
	}
	out = union(out, s.withDependents(s.related(some)))
	if verdict := s.without(out); verdict != Pass {
		return out, verdict
	}
	return s.trim(out), Pass
}

// trim bisects a removal that may be much too wide, if it can down to the piece that brings the failure back.
func (s *search) trim(out set) set {
	if len(out.split(s.byStep)) <= 2 {
		return out
	}
	passing, failing := s.bisectParts(s.rest(out), s.pieces(s.rest(out), s.all()), 2)
	if less := s.withDependents(failing.minus(passing)); len(less) < len(out) && s.without(less) == Pass {
		return less
	}
	return out.minus(passing)
}

// boundary bisects between hunks that pass and more that fail. It returns more that pass, and those that
// then make them fail. It goes by pieces that should build, where these do not by whole groups, and last by steps.
func (s *search) boundary(passing, failing set) (_, begins set) {
	passing, failing = s.bisectParts(passing, s.pieces(passing, failing), 2)
	for i, by := range []func(int) any{s.byGroup, s.byStep} {
		if len(failing.minus(passing).split(s.byStep)) > 1 {
			passing, failing = s.bisectParts(passing, failing.minus(passing).split(by), 2*(i+2))
		}
	}
	return passing, failing.minus(passing)
}

// bisectParts adds parts to hunks that pass, in their order, and returns the most seen to pass and the fewest seen to fail.
func (s *search) bisectParts(passing set, parts []set, maxSkips int) (_, failing set) {
	weights := []float64{0}
	for _, part := range parts {
		weights = append(weights, s.chance(part))
	}
	first := func(n int) set { return s.withEarlier(union(passing, union(parts[:n]...))) }
	lo, hi := bisect(weights, maxSkips, func(n int) Verdict {
		if s.hopeless(first(n)) {
			return Skip
		}
		return s.with(first(n))
	})
	return first(lo), first(hi)
}

// goal is what a choice of hunks must give to be enough.
type goal struct {
	// state is the hunks that a choice leaves in, and holds runs it.
	state func(set) set
	holds func(set) bool
}

// fewest shrinks hunks that are enough, dividing them in each way in turn.
func (s *search) fewest(some set, g goal, ways ...func(int) any) (_ set, minimal bool) {
	skips := s.skips
	enough := func(some set) bool {
		if s.skips-skips >= maxBlind {
			s.forecast.spared++
			return false
		}
		return s.err == nil && !s.hopeless(g.state(some)) && g.holds(some)
	}
	for _, by := range ways {
		parts, spared := some.split(by), s.forecast.spared
		slices.Reverse(parts)
		slices.SortStableFunc(parts, func(a, b set) int { return cmp.Compare(s.likelihood(b), s.likelihood(a)) })
		if len(parts) > 2 && s.likelihood(parts[0]) > s.likelihood(parts[1]) && enough(parts[0]) {
			parts = parts[:1]
		}
		parts, minimal = shrink(parts, func(parts []set) bool { return enough(union(parts...)) })
		some, minimal = union(parts...), minimal && s.forecast.spared == spared
	}
	return some, minimal
}

// fewestSteps shrinks hunks to those of few steps. No step stays on the forecast's word alone.
func (s *search) fewestSteps(some set, g goal) set {
	some, minimal := s.fewest(some, g, s.byGroup, s.byStep)
	if steps := some.split(s.byStep); !minimal && len(steps) <= maxScan {
		before := len(some)
		for _, part := range steps {
			if less := some.minus(part); len(less) > 0 && g.holds(less) {
				some = less
			}
		}
		if len(some) < before {
			return s.fewestSteps(some, g)
		}
	}
	return some
}

// narrow shrinks a removal to the hunks that it takes.
func (s *search) narrow(out set) (_ set, minimal bool) {
	passes := goal{s.rest, func(some set) bool { return s.without(some) == Pass }}
	if out = s.fewestSteps(out, passes); s.tooMany(out) {
		return out, false
	}
	s.announce("so far: without " + s.describe(out) + " it passes; narrowing and confirming that")
	out, minimal = s.fewest(out, passes, s.byFile, s.byHunk)
	// Later changes to the same lines went out too. One of them may have repaired the lines, and another broken them.
	later := s.withLater(out).minus(out).split(s.byStep)
	slices.Reverse(later)
	for i, part := range later {
		verdict := Skip
		if i < maxScan {
			verdict = s.without(part)
		}
		if verdict == Pass {
			return s.narrow(part)
		}
		if verdict == Skip {
			out = union(out, part)
		}
	}
	return out, minimal
}
