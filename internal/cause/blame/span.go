package blame

import (
	"regexp"
	"strconv"

	"timemachine/internal/base/fail"
)

// Span is a run of lines, counted from 1. A zero end is the file's own.
type Span struct{ First, Last int }

// spanSuffix also takes the column and the last colon with which compilers and grep print a place.
var spanSuffix = regexp.MustCompile(`^:(\d+)(?:([-,])(\d*)|:\d+)?:?$`)

// Split reads PATH, PATH:LINE, PATH:FIRST-LAST and PATH:FIRST-. Since a name may
// hold colons, the longest reading that names an existing path wins.
func Split(arg string, exists func(path string) bool) (string, Span, error) {
	var m []string
	path := arg
	for i := len(arg) - 1; i > 0; i-- {
		if suffix := spanSuffix.FindStringSubmatch(arg[i:]); suffix != nil && !exists(path) {
			path, m = arg[:i], suffix
		}
	}
	if m == nil {
		return arg, Span{}, nil
	}
	first, err := strconv.Atoi(m[1])
	span := Span{first, first}
	if m[2] != "" {
		span.Last = 0
	}
	if m[3] != "" && err == nil {
		span.Last, err = strconv.Atoi(m[3])
	}
	if err != nil || first < 1 || m[3] != "" && span.Last < first {
		return "", Span{}, fail.Usage("%q names no lines", arg).Hint("lines count from 1, as in PATH:12, PATH:12-20 or PATH:12-")
	}
	return path, span, nil
}
