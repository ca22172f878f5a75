package testrun

import (
	"slices"
	"strconv"
	"strings"
)

const digits = "0123456789"

// among reports whether word is one of the space-separated words of list.
func among(word, list string) bool {
	for candidate := range strings.FieldsSeq(list) {
		if word == candidate {
			return true
		}
	}
	return false
}

func hasPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(s, p) })
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(p string) bool { return strings.Contains(s, p) })
}

func isNumber(s string) bool { return s != "" && strings.Trim(s, digits) == "" }

// number reads the digits that s begins with. Too many for a count are no number.
func number(s string) (n int, rest string, ok bool) {
	rest = strings.TrimLeft(s, digits)
	parsed, err := strconv.ParseInt(s[:len(s)-len(rest)], 10, 32)
	if err != nil {
		return 0, s, false
	}
	return int(parsed), rest, true
}

// numbered returns what follows "3) ".
func numbered(line string) (string, bool) {
	_, rest, ok := number(strings.TrimSpace(line))
	title, closed := strings.CutPrefix(rest, ") ")
	return title, ok && closed
}

// tally sums the numbers that stand before any of the labels, as in "2 failed, 5 passed".
func tally(line, labels string) (sum int) {
	before := 0
	for word := range strings.FieldsSeq(line) {
		if before > 0 && among(strings.TrimRight(word, ",;.)"), labels) {
			sum += before
		}
		before, _, _ = number(strings.TrimPrefix(word, "("))
	}
	return sum
}

// after returns the number that follows label, as in "Failures: 1".
func after(line, label string) int {
	_, rest, _ := strings.Cut(line, label)
	n, _, _ := number(strings.TrimSpace(rest))
	return n
}

// untimed drops a closing duration such as " (0.02s)" or " [8ms]".
func untimed(name string) string {
	if i := strings.LastIndexAny(name, "(["); i > 0 && name[i-1] == ' ' {
		if _, unit, ok := number(name[i+1:]); ok && among(strings.TrimLeft(unit, digits+". "), "s) ms) s] ms]") {
			return name[:i-1]
		}
	}
	return name
}
