// Package words makes text for people: it escapes, counts, rounds and corrects.
// It needs no terminal, so every layer may use it.
package words

import (
	"slices"
	"strings"
)

// Nearest returns the known word closest to word, or "" when none is close.
// Letter case is ignored, and two swapped letters count as one slip. Failing a
// near miss, a word of three letters or more matches the one known word that
// it begins. Of equally close words, the first wins.
func Nearest(word string, known []string) string {
	typed := []rune(strings.ToLower(word))
	best, bound := "", min((len(typed)+1)/3, 3)+1
	for _, candidate := range known {
		letters := []rune(strings.ToLower(candidate))
		if gap := len(letters) - len(typed); gap >= bound || -gap >= bound {
			continue
		}
		if d := distance(typed, letters); d < bound {
			best, bound = candidate, d
		}
	}
	if best != "" || len(typed) < 3 {
		return best
	}
	begun := slices.DeleteFunc(slices.Clone(known), func(name string) bool { return !strings.HasPrefix(strings.ToLower(name), string(typed)) })
	if len(begun) != 1 {
		return ""
	}
	return begun[0]
}

// distance counts the insertions, deletions, replacements and swaps of
// neighbours that turn a into b.
func distance(a, b []rune) int {
	older, above, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range above {
		above[j] = j
	}
	for i := range a {
		row[0] = i + 1
		for j := range b {
			replace := above[j]
			if a[i] != b[j] {
				replace++
			}
			row[j+1] = min(replace, above[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		older, above, row = above, row, older
	}
	return above[len(b)]
}
