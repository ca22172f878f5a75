package term

import (
	"strings"

	"github.com/rivo/uniseg"
)

// Wrap splits s into pieces that take at most width cells, not counting the
// spaces that end them. Joined, they are s. A piece ends after the last mark that
// fits, such as ": ", else after a word, else wherever it must. A width of 0 is no limit.
func Wrap(s string, width int, mark string) []string {
	var pieces []string
	for width > 0 {
		end := fitting(s, width)
		if end == len(s) {
			break
		}
		head := s[:end]
		indent := len(head) - len(strings.TrimLeft(head, " "))
		if i := strings.LastIndex(head, mark); mark != "" && i > 0 {
			end = i + len(mark)
		} else if i := strings.LastIndexByte(head, ' '); i > indent {
			end = i + 1
		}
		pieces, s = append(pieces, s[:end]), s[end:]
	}
	return append(pieces, s)
}

// Hang fills lines of width cells with s, and indents all but the first.
func Hang(s string, width, indent int) string {
	lines := Wrap(s, width, "")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return strings.Join(lines, "\n"+strings.Repeat(" ", indent))
}

// fitting is the length of the start of s that fits, with the spaces after it.
// It takes one character even if that is too wide.
func fitting(s string, width int) int {
	for rest, state := s, -1; rest != ""; {
		start := len(s) - len(rest)
		var cluster string
		var cells int
		cluster, rest, cells, state = uniseg.FirstGraphemeClusterInString(rest, state)
		if width -= cells; width < 0 && start > 0 && cluster != " " {
			return start
		}
	}
	return len(s)
}

// ExpandTabs turns tabs into spaces, so that a line of code can be measured.
func ExpandTabs(s string) string { return strings.ReplaceAll(s, "\t", "    ") }
