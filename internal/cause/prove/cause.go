package prove

import (
	"cmp"
	"fmt"
	"slices"
)

// maxNamed is the most steps that one proof names. More are a range, and no answer.
const maxNamed = 6

// tooMany reports whether hunks are of more steps than a proof names. Where
// code changed, the changes to tests that it takes to build do not count.
func (s *search) tooMany(some set) bool { return len(s.inCode(some).split(s.byStep)) > maxNamed }

// inCode leaves out the changes to tests, unless there are no others.
func (s *search) inCode(some set) set {
	if s.onlyChecks(some) {
		return some
	}
	return some.where(func(id int) bool { return !isCheck(s.hunks[id].path) })
}

// cause is hunks that were seen to make the difference in both directions: a state with the
// rest of the bad one passes, and the good one fails with them.
type cause struct {
	// chief is the part of one step, and others is the rest.
	chief, others set
	// checks is changes to tests without which the fault does not show. They are no part of it.
	checks set
	// together says that it passes without either, and not just that they cannot be run apart.
	together bool
	minimal  bool
	// passing and failing are the states that show it.
	passing, failing set
}

// causes explains a removal. led is hunks that were found only to lead to the fault.
func (s *search) causes(out, led set) ([]cause, error) {
	out, minimal := s.narrow(out)
	steps := out.split(s.byStep)
	if s.tooMany(out) {
		return nil, s.within(out, "the states between a pass and the failure cannot be judged, and their changes could not be told apart")
	}
	// They all have to go. Those that bring the failure back by themselves are
	// the likeliest, and if they have nothing to do with each other, each is a cause.
	passing, chiefs := s.rest(out), steps
	if len(steps) > 1 {
		chiefs = slices.DeleteFunc(slices.Clone(steps), func(part set) bool {
			return s.hopeless(s.withEarlier(union(passing, part))) || s.with(union(passing, part)) != Fail
		})
	}
	if len(steps) > 1 && len(chiefs) == len(steps) && len(out.split(s.byGroup)) == len(steps) {
		var each []cause
		for _, part := range steps {
			c, _, err := s.complete(cause{chief: part, minimal: minimal, passing: passing}, s.withLater(out.minus(part)))
			if err != nil {
				return nil, err
			}
			each = append(each, c)
		}
		return each, nil
	} else if len(chiefs) == 0 {
		chiefs = slices.SortedStableFunc(slices.Values(s.inCode(out).split(s.byStep)), func(a, b set) int { return cmp.Compare(s.likelihood(a), s.likelihood(b)) })
	}
	chief := chiefs[len(chiefs)-1]
	c, partners, err := s.complete(cause{chief: chief, others: out.minus(chief), minimal: minimal, passing: passing}, nil)
	if led = union(led, out); err == nil && len(partners.minus(led)) > 0 {
		if rest := c.failing.minus(s.withLater(out)); len(partners.minus(rest)) == 0 && s.with(rest) == Fail {
			return s.causes(partners, led)
		}
	}
	return []cause{c}, err
}

// complete adds what else the good state takes to fail, other than aside. That the bad state passes without
// some hunks does not make them the fault: they may only call it, or be the harmless half of a pair.
func (s *search) complete(c cause, aside set) (_ cause, partners set, err error) {
	out := union(c.chief, c.others)
	if c.failing = s.withEarlier(out); s.with(out) == Fail {
		return c, nil, nil
	}
	partners, needed, err := s.partners(out, aside)
	if err != nil {
		return c, nil, err
	}
	// The failure begins with the last of them, but a test that shows a fault is not the fault.
	for _, part := range union(c.chief, partners).split(s.byStep) {
		if !s.onlyChecks(part) {
			c.chief = part
		}
	}
	all := union(out, partners, needed)
	if !s.onlyChecks(c.chief) {
		c.checks = all.minus(c.chief).where(func(id int) bool { return s.onlyChecks(set{id}) })
	}
	c.failing, c.others = s.withEarlier(all), all.minus(c.chief).minus(c.checks)
	// What the lines under these hunks need anyway was at work in a state that passes, and is no suspect.
	if under := s.withEarlier(out).minus(out); len(under) > 0 {
		for _, part := range needed.split(s.byStep) {
			if s.with(c.failing.minus(s.withLater(union(out, part)))) == Skip && s.with(c.failing.minus(s.withLater(out))) == Pass {
				c.others = c.others.minus(part)
			}
		}
	}
	c.together = len(partners) > 0 && len(c.others.minus(needed)) > 0
	return c, partners, nil
}

// partners finds what else the good state takes to fail with out: hunks without
// which it passes too, and hunks without which it cannot be judged.
func (s *search) partners(out, aside set) (partners, needed set, err error) {
	base := s.withEarlier(out)
	failsOn := func(base set) goal {
		state := func(some set) set { return s.withEarlier(union(base, some)) }
		return goal{state, func(some set) bool { return s.with(state(some)) == Fail }}
	}
	fails := failsOn(base)
attempts:
	for range maxFaults {
		more := s.rest(aside).minus(base)
		// The likeliest are what it needs to build, a change to the check, and the code around it.
		withCheck := out
		if id, share := s.likeliest(s.inFiles(s.Carry)); share > 0 {
			withCheck = union(out, set{id})
		}
		for _, near := range []set{reach(s.needs, out), reach(s.needs, withCheck), s.related(out)} {
			if near = near.minus(base).minus(aside); fails.holds(near) {
				more = near
				break
			}
		}
		more = s.fewestSteps(more, fails)
		steps := more.split(s.byStep)
		if len(steps) >= maxNamed {
			break
		}
		partners, needed = nil, nil
		for _, part := range steps {
			verdict := Skip
			if !s.hopeless(s.rest(union(aside, part))) || s.with(out) != Skip {
				verdict = s.without(union(aside, part))
			}
			switch verdict {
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
			partners, _ = s.fewest(partners, failsOn(union(base, needed)), s.byFile, s.byHunk)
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
