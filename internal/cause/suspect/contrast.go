package suspect

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"timemachine/internal/cause/outline"
)

// How many test files, and tests in them, stand for those that did not fail.
const (
	maxOtherFiles = 12
	maxOthers     = 24
)

// evenly picks at most n of a list, from all over it.
func evenly[T any](list []T, n int) (picked []T) {
	n = min(n, len(list))
	for i := range n {
		picked = append(picked, list[i*len(list)/n])
	}
	return picked
}

// sampleOthers follows some tests that did not fail. What they share with the failing ones tells little.
func (j *judge) sampleOthers() {
	if len(j.tests) == 0 {
		return
	}
	files := slices.DeleteFunc(slices.Clone(j.p.paths), func(file string) bool {
		return !outline.IsTest(file) || outline.LanguageOf(file) != j.tests[0].File.Language
	})
	var others []*outline.Definition
	for _, file := range evenly(files, maxOtherFiles) {
		if f := j.p.outline(file); f != nil {
			others = append(others, slices.DeleteFunc(slices.Clone(f.Definitions), func(d *outline.Definition) bool {
				return !d.Test || j.fails(d) || slices.ContainsFunc(j.Tests, func(name string) bool { return isCalled(d, name) })
			})...)
		}
	}
	for _, test := range evenly(others, maxOthers) {
		j.otherNames, j.otherPaths = append(j.otherNames, test.Name), append(j.otherPaths, j.graph.from(test))
	}
}

// commonness is how surely the tests that did not fail run d, from 0 to 1. A few of them say less than many.
func (j *judge) commonness(d *outline.Definition) (sum float64) {
	for _, callPaths := range j.otherPaths {
		sum += math.Sqrt(callPaths[d].strength)
	}
	return sum / float64(len(j.otherPaths)+2)
}

// topicClue finds a word of a function's name, or of its file's, that sets the failing tests' names apart from the others'.
func (j *judge) topicClue(d *outline.Definition) (best clue) {
	share := func(names []string, word string) float64 {
		n := 0
		for _, name := range names {
			if slices.ContainsFunc(nameParts(name), func(part string) bool { return strings.HasPrefix(part, word) }) {
				n++
			}
		}
		return float64(n) / float64(max(1, len(names)))
	}
	if outline.IsTest(d.File.Path) {
		return best
	}
	for _, word := range nameParts(d.Name + " " + outline.Stem(d.File.Path)) {
		if len(word) < 4 {
			continue
		}
		if points := 30 * (share(head(j.Tests, maxTests), word) - share(j.otherNames, word)); points > best.points {
			best = clue{points, "the failing tests and this code are both named for " + quote(word)}
		}
	}
	return best
}

// nameParts cuts parseURL, parse_url and "parse url" alike into words in lower case.
func nameParts(name string) []string {
	var spaced strings.Builder
	last := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(last) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		last = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}
