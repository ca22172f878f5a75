package prove

import (
	"cmp"
	"slices"

	"timemachine/internal/cause/outline"
	"timemachine/internal/git/object"
)

// trustAfter is how many states must fail to build as foreseen before the next such are passed over. Each one that builds after all takes twice as many more.
const trustAfter = 2

// forecast is how well the needs of hunks have foretold which states cannot be judged.
type forecast struct {
	// right says of each state that was run against it whether it held.
	right map[object.ID]bool
	// spared counts the states that were passed over.
	spared int
}

func (s *search) lacksNeeds(some set) bool { return len(reach(s.needs, some)) > len(some) }

// judgeHunks runs the first state with some hunks, and holds the result against the forecast.
func (s *search) judgeHunks(some set, name string) Verdict {
	state := s.files(some)
	known := s.asked[state.ID]
	verdict := s.judge(state, name)
	if verdict == Skip && !known {
		s.skips++
	}
	if s.lacksNeeds(some) {
		s.forecast.right[state.ID] = verdict == Skip
	}
	return verdict
}

// hopeless reports whether a state is not worth a run. It may only shorten a search, and is no evidence.
func (s *search) hopeless(some set) bool {
	trust, lacking := 0, reach(s.needs, some).minus(some)
	// Go refuses to build what other languages run until they come to the gap.
	if slices.ContainsFunc(lacking, func(id int) bool { return outline.LanguageOf(s.hunks[id].path) == outline.Go }) {
		trust = trustAfter
	}
	for _, right := range s.forecast.right {
		trust += map[bool]int{true: 1, false: -2 * trustAfter}[right]
	}
	if trust < trustAfter || len(lacking) == 0 {
		return false
	}
	s.forecast.spared++
	return true
}

// withDependents adds what will not build once some hunks are taken out, but for what goes with them anyway.
func (s *search) withDependents(some set) set {
	return reach(s.neededBy, some).minus(s.withLater(some).minus(some))
}

// pieces divides the hunks from passing to failing so that each piece builds after those before it.
// Where every step built, these are the steps.
func (s *search) pieces(passing, failing set) (parts []set) {
	placed := make([]bool, len(s.hunks))
	open := func(id int) bool { return !placed[id] && failing.has(id) && !passing.has(id) }
	lacking := func(some set) set { return reach(s.needs, some.where(open)).where(open) }
	for _, step := range failing.minus(passing).split(s.byStep) {
		var needed []set
		for _, part := range lacking(step).split(s.byStep) {
			needed = append(needed, lacking(part))
		}
		slices.SortStableFunc(needed, func(a, b set) int { return cmp.Compare(len(a), len(b)) })
		for _, part := range needed {
			if part = part.where(open); len(part) > 0 {
				parts = append(parts, part)
			}
			for _, id := range part {
				placed[id] = true
			}
		}
	}
	return parts
}
