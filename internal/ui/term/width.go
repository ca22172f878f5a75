// Package term lays text out for a terminal: it measures, cuts, wraps and colours
// strings, and prints nothing itself.
package term

import (
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

const ellipsis = "…"

// Width is the number of cells that s takes. Like Fit and FitPath, it expects
// text that is already escaped and not yet coloured.
func Width(s string) int {
	if isASCII(s) {
		return len(s)
	}
	return uniseg.StringWidth(s)
}

// Fit cuts the end off s, marking the cut with "…", so that it takes at most
// width cells.
func Fit(s string, width int) string {
	if width <= 0 {
		return ""
	}
	if isASCII(s) {
		if len(s) <= width {
			return s
		}
		return s[:width-1] + ellipsis
	}
	used, keep := 0, 0
	for rest, state := s, -1; rest != ""; {
		var cells int
		_, rest, cells, state = uniseg.FirstGraphemeClusterInString(rest, state)
		used += cells
		if used > width {
			return s[:keep] + ellipsis
		}
		if used < width {
			keep = len(s) - len(rest)
		}
	}
	return s
}

// FitPath is Fit for a path: it cuts the start, since the file's name is at the end.
func FitPath(s string, width int) string {
	if width <= 0 {
		return ""
	}
	left := Width(s)
	if left <= width {
		return s
	}
	for state := -1; left >= width && s != ""; {
		var cells int
		_, s, cells, state = uniseg.FirstGraphemeClusterInString(s, state)
		left -= cells
	}
	return ellipsis + s
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
