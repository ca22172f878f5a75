package prove

import (
	"fmt"
	"slices"
)

// maxNamed is the most steps that one proof names. More are a range, and no answer.
const maxNamed = 6

// cause is hunks that were seen to make the difference in both directions: a state with the
// rest of the bad one passes, and the good one fails with them.
type cause struct {
	// chief is the part of one step, and others is the rest.
	chief, others set
	// together says that it passes without either, and not just that they cannot be run apart.
	together bool
	minimal  bool
	// passing and failing are the states that show it.
	passing, failing set
}

// causes explains a removal. That the bad state passes without some hunks does not make
// them the fault: they may only call it, or be the harmless half of a pair.
func (s *search) causes(out set) ([]cause, error) {
	out, minimal := s.narrow(out)
	steps := out.split(s.byStep)
	if len(steps) > maxNamed {
		return nil, s.within(out, "the states between a pass and the failure cannot be judged, and their changes could not be told apart")
	}
	c := cause{chief: steps[len(steps)-1], minimal: minimal, passing: s.rest(out), failing: s.withEarlier(out)}
	if len(steps) > 1 {
		// They all have to go. The chief is one that brings the failure back by itself.
		alone := slices.DeleteFunc(slices.Clone(steps), func(part set) bool { return s.with(union(c.passing, part)) != Fail })
		if len(alone) == len(steps) && len(out.split(s.byGroup)) == len(steps) {
			var each []cause
			for _, part := range steps {
				each = append(each, cause{chief: part, minimal: minimal, passing: c.passing, failing: s.withEarlier(union(c.passing, part))})
			}
			return each, nil
		} else if len(alone) > 0 {
			c.chief = alone[len(alone)-1]
		}
	}
	if c.others = out.minus(c.chief); s.with(out) == Fail {
		return []cause{c}, nil
	}
	partners, needed, err := s.partners(out)
	if err != nil {
		return nil, err
	}
	all := union(out, partners, needed)
	if len(partners) > 0 && len(s.withEarlier(partners).minus(out)) == len(s.withEarlier(partners)) && s.with(union(partners, needed)) == Fail && s.without(partners) == Pass {
		return s.causes(partners) // what was taken out only led to the fault
	}
	if c.failing, c.together = s.withEarlier(all), len(partners) > 0; c.together {
		// The failure begins with the last of them, but a test that shows a fault is not the fault.
		parts := union(c.chief, partners).split(s.byStep)
		c.chief = parts[len(parts)-1]
		for _, part := range parts {
			if !s.onlyChecks(part) {
				c.chief = part
			}
		}
	}
	c.others = all.minus(c.chief)
	return []cause{c}, nil
}

// partners finds what else the good state takes to fail with out: hunks without
// which it passes too, and hunks without which it cannot be judged.
func (s *search) partners(out set) (partners, needed set, err error) {
	base := s.withEarlier(out)
	fails := func(some set) bool { return s.with(union(base, some)) == Fail }
	var aside set
attempts:
	for range maxFaults {
		more := s.rest(aside).minus(base)
		if near := s.related(out).minus(base).minus(aside); fails(near) {
			more = near
		}
		more, _ = s.fewest(more, fails, s.byGroup, s.byStep)
		steps := more.split(s.byStep)
		if len(steps) >= maxNamed {
			break
		}
		partners, needed = nil, nil
		for _, part := range steps {
			switch s.without(union(aside, part)) {
			case Pass:
				partners = union(partners, part)
			case Skip:
				needed = union(needed, part)
			case Fail:
				if s.with(out) == Skip {
					needed = union(needed, part)
					continue
				}
				aside = s.withLater(union(aside, part)) // a failure that did not last
				continue attempts
			}
		}
		if len(partners) > 0 {
			partners, _ = s.fewest(partners, func(some set) bool { return fails(union(needed, some)) }, s.byFile, s.byHunk)
		}
		return partners, needed, nil
	}
	return nil, nil, &Unproven{Reason: fmt.Sprintf(
		"the bad state passes without %s, but that fails only with other changes, which could not be told apart; it may just lead to the fault", s.describe(out))}
}

// within says that the failure begins among the steps of some hunks.
func (s *search) within(some set, reason string) *Unproven {
	u := &Unproven{Reason: reason}
	for _, part := range some.split(s.byStep) {
		for _, step := range s.chain[s.hunks[part[0]].link].steps() {
			if step.Session == s.session() {
				u.Range = append(u.Range, step.N)
			} else {
				u.Earlier = append(u.Earlier, step.Ref())
			}
		}
	}
	slices.Sort(u.Range)
	u.Range = slices.Compact(u.Range)
	return u
}

func (s *search) paths(some set) (paths []string) {
	for _, part := range some.split(s.byFile) {
		paths = append(paths, s.hunks[part[0]].path)
	}
	return paths
}

// onlyChecks reports whether hunks change nothing but tests and their data.
func (s *search) onlyChecks(some set) bool {
	return !slices.ContainsFunc(s.paths(some), func(path string) bool { return !isCheck(path) })
}
