package suspect

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"timemachine/internal/base/words"
	"timemachine/internal/cause/outline"
)

// editClues tie one run of changed lines to the failure.
func (j *judge) editClues(r *revision, e *edit) clues {
	var found clues
	for _, d := range head(e.touched, 200) {
		if _, done := j.weighed[d]; !done {
			j.weighed[d] = j.definitionClues(r, d)
		}
		if j.weighed[d].total() > found.total() {
			found = slices.Clone(j.weighed[d])
		}
	}
	if line := j.pointsInto(r.new.Path, e.NewStart+1, e.NewEnd); line > 0 {
		points := 30.0
		if j.Broken && len(j.tests) == 0 {
			points = 100
		}
		found.add(points, "the failure points at line %d, which changed", line)
	}
	for _, name := range e.dropped {
		if j.words[name] || j.inTests[name] {
			found.add(130, "it no longer defines %s, which the failing code uses", name)
			break
		}
	}
	found = append(found, j.lockClue(r, e), j.signatureClue(r, e), j.tokenClue(e.removed, "removes"), j.tokenClue(e.added, "adds"))
	if j.lacksValue() && (slices.ContainsFunc(e.added, isNothing) || slices.ContainsFunc(e.removed, func(t outline.Token) bool { return t.Is("return") })) {
		found.add(45, "the failure is about a missing value, and the change can produce one")
	}
	return found
}

// signatureClue ties a change in how a function is called to an error at one of its calls.
// It outweighs a change to the call, which the error points at only because the two disagree.
func (j *judge) signatureClue(r *revision, e *edit) (best clue) {
	for _, d := range head(e.touched, maxNamesakes) {
		if d.Parent == nil || d.Test || e.nature != substantive {
			continue
		}
		now, changed := d.Signature(), false
		for _, old := range r.old.Definitions {
			if old.Name == d.Name && old.Receiver == d.Receiver && old.Parent.Name == d.Parent.Name {
				if changed = !slices.EqualFunc(significantTokens(r.old, old.Signature()), significantTokens(r.new, now), same); !changed {
					break
				}
			}
		}
		if !changed || len(now) == 0 || e.NewStart >= now[len(now)-1].Line {
			continue
		}
		strength, _ := j.reach(d)
		found := clue{40 * strength, "the signature of " + d.Name + " changed"}
		switch {
		case j.Broken && (j.words[d.Name] || j.failingLinesUse(d.Name)):
			found = clue{200, found.words + ", and the failing code calls it"}
		case j.Broken && len(j.lines) == 0: // the error's place was cut off
			found.points = 100
		}
		if found.points > best.points {
			best = found
		}
	}
	return best
}

func (j *judge) failingLinesUse(name string) bool {
	for file, lines := range j.lines {
		f := j.p.outlines[file]
		if f != nil && slices.ContainsFunc(lines, func(line int) bool {
			return slices.ContainsFunc(f.Between(line, line), func(t outline.Token) bool { return t.Is(name) })
		}) {
			return true
		}
	}
	return false
}

func isNothing(t outline.Token) bool {
	return t.Is("nil") || t.Is("null") || t.Is("None") || t.Is("undefined")
}

func (j *judge) lacksValue() bool {
	return slices.ContainsFunc([]string{"nil pointer", "nil map", "NoneType", "of undefined", "of null", "`None` value", "NullPointer", "nil:NilClass"},
		func(phrase string) bool { return strings.Contains(j.Output, phrase) })
}

// besideCrash reports whether an edit is in a function that crashed, yet has no name in common with the lines that did.
func (j *judge) besideCrash(r *revision, e *edit) (beside bool) {
	changed := slices.Concat(r.old.Between(e.OldStart+1, e.OldEnd), r.new.Between(e.NewStart+1, e.NewEnd))
	if slices.ContainsFunc(changed, func(t outline.Token) bool { return isNothing(t) || t.Is("if") || t.Is("for") || t.Is("return") }) {
		return false // it may have been the guard
	}
	for _, line := range j.lines[r.new.Path] {
		if !slices.Contains(e.touched, r.new.At(line)) {
			continue
		}
		crashed, depth := r.new.Between(line, line), 0
		for i, used := range crashed {
			if used.Is("(") || used.Is("[") {
				depth++
			} else if used.Is(")") || used.Is("]") {
				depth--
			}
			// In Go, a bare operand such as the p of "p + u.Name" cannot be the nil that was followed.
			if r.new.Language == outline.Go && depth == 0 && i+1 < len(crashed) && slices.ContainsFunc([]string{"+", "-", "/", ",", "==", "!="}, crashed[i+1].Is) &&
				(i == 0 || !crashed[i-1].Is("*") && !crashed[i-1].Is(".")) {
				continue
			}
			if used.Kind == outline.Name && slices.ContainsFunc(changed, func(t outline.Token) bool { return t.Is(used.Text) }) {
				return false
			}
		}
		beside = true
	}
	return beside
}

// definitionClues tie a changed function to the failure.
func (j *judge) definitionClues(r *revision, d *outline.Definition) (found clues) {
	if j.fails(d) {
		if slices.ContainsFunc(r.old.Definitions, func(old *outline.Definition) bool { return old.Name == d.Name }) {
			found.add(70, "the failing test itself changed")
		} else {
			found.add(120, "the failing test is new")
		}
		return found
	}
	strength, route := j.reach(d)
	if route != "" {
		found.add(100*(strength-min(strength, j.commonness(d))/2), "%s", route)
	}
	if d.Parent == nil {
		return found
	}
	if line := j.pointsInto(d.File.Path, d.First, d.Last); line > 0 && !outline.IsTest(d.File.Path) {
		// A frame proves that the function ran, which a call path only suggests.
		// It may be that of just one test.
		found.add(10+max(0, 70/math.Sqrt(float64(max(1, len(j.tests))))-100*strength), "the failure passes through %s, at line %d", d.Name, line)
	}
	matches := 0
	if name := fold(d.Name); len(name) > 2 && !d.Test {
		for _, test := range head(j.Tests, maxTests) {
			if strings.Contains(fold(test), name) {
				matches++
			}
		}
		if matches > 0 {
			found.add(j.rarity(d.Name)*(10+20*float64(matches)/float64(min(len(j.Tests), maxTests))), "a failing test is named after %s", d.Name)
		}
	}
	if matches == 0 && route != "" {
		found = append(found, j.topicClue(d))
	}
	if len(j.tests) == 0 && len(d.Name) > 2 && j.words[d.Name] {
		found.add(40*j.rarity(d.Name), "the failure mentions %s", d.Name)
	}
	if owner := cmp.Or(d.Receiver, d.Parent.Name); len(owner) > 2 && (j.words[owner] || j.words[strings.ToLower(owner)]) {
		found.add(10, "the failure mentions %s", owner)
	}
	var shared []string
	weight := 0.0
	for _, t := range d.Tokens {
		if t.Kind != outline.Mark && len(t.Text) > 3 && len(shared) < 20 && !slices.Contains(shared, t.Text) && t.Text != d.Name && j.rarity(t.Text) > 0.5 &&
			(j.inTests[t.Text] || t.Kind == outline.Text && j.printed(t)) {
			shared, weight = append(shared, t.Text), weight+j.rarity(t.Text)
		}
	}
	if len(shared) > 0 {
		found.add(15*weight/(weight+1), "%s and %s share %s", d.Name, j.origin(), quote(shared[0]))
	}
	return found
}

// reach is how surely the failing tests run d, from 0 to 1, and the shortest way in words.
// One cause explains them all, so a definition that only some reach counts for less.
func (j *judge) reach(d *outline.Definition) (strength float64, route string) {
	best := -1
	for i, callPaths := range j.callPaths {
		strength += math.Sqrt(callPaths[d].strength) / float64(len(j.callPaths))
		if callPaths[d].strength > 0 && (best < 0 || callPaths[d].strength > j.callPaths[best][d].strength) {
			best = i
		}
	}
	if best < 0 {
		return 0, ""
	}
	var through []string
	for at := j.callPaths[best][d].from; at != nil && at != j.starts[best]; at = j.callPaths[best][at].from {
		if at.Name != "" && !outline.IsTest(at.File.Path) {
			through = append(through, at.Name)
		}
	}
	slices.Reverse(through)
	test, name := j.origin(), cmp.Or(d.Name, "the changed code")
	if len(j.tests) > 0 {
		test = quote(j.starts[best].Name)
	}
	if len(through) == 0 {
		return strength, test + " uses " + name
	}
	return strength, test + " may reach " + name + " through " + strings.Join(through, " → ")
}

// rarity is 1 for a name or literal that two definitions at most use, and falls towards 0.
func (j *judge) rarity(text string) float64 {
	if outline.IsKeyword(text) {
		return 0
	}
	return 1 / (1 + math.Log(max(1, float64(j.spread[text])/2)))
}

// printed reports whether a token occurs in the failure's text.
func (s *locatedFailure) printed(t outline.Token) bool {
	if t.Kind == outline.Name {
		return len(t.Text) > 2 && s.words[t.Text]
	}
	if t.Kind == outline.Number {
		return s.numbers[t.Text] && t.Text != "0" && t.Text != "1"
	}
	// A format is printed with its blanks filled in.
	text := t.Text
	if blank := strings.IndexAny(text, "%${"); blank >= 0 {
		text = text[:blank]
	}
	text = strings.TrimSpace(text)
	return t.Kind == outline.Text && (len(text) > 3 && strings.Contains(s.Output, text) || len(text) > 1 && s.words[text])
}

// tokenClue finds the most telling token of one side of an edit in the failure.
func (j *judge) tokenClue(tokens []outline.Token, verb string) (best clue) {
	// Among many tokens, some match by chance.
	damping := 1 / math.Sqrt(max(1, float64(len(tokens))/4))
	for _, t := range head(tokens, 2000) {
		if t.Kind == outline.Mark || !j.printed(t) {
			continue
		}
		points := 40 * j.rarity(t.Text) * damping
		if t.Kind == outline.Number && len(t.Text) == 1 {
			points /= 4
		}
		if points > best.points {
			best = clue{points, "the change " + verb + " " + quote(t.Text) + ", which is in the failure"}
		}
	}
	return best
}

func quote(text string) string { return `"` + words.Shorten(text, 60) + `"` }
