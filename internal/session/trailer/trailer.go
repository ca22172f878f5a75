// Package trailer reads the lines by which a commit names the steps that it was made from.
package trailer

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"timemachine/internal/session/timeline"
)

// A squash repeats trailers anywhere in its message: git indents them, and a forge may put them in a list or a quote.
var trailerLine = regexp.MustCompile(`(?im)^[\s\x{FEFF}>*+-]*Time-Machine-(Session|Steps)[ \t]*:(.*)$`)

// Span is a run of steps.
type Span struct{ First, Last int }

// Mention is what a commit's trailers say of one session. Anyone can write them, so they only say where to look.
type Mention struct {
	Session string
	Steps   []Span
}

// Read reads a commit's message. Steps belong to the last session above them.
func Read(message string) []*Mention {
	var all []*Mention
	var current *Mention
	byID := map[string]*Mention{}
	for _, m := range trailerLine.FindAllStringSubmatch(message, -1) {
		value := strings.TrimSpace(m[2])
		if strings.EqualFold(m[1], "Session") {
			if byID[value] == nil && timeline.CheckID(value) == nil {
				byID[value] = &Mention{Session: value}
				all = append(all, byID[value])
			}
			current = byID[value]
		} else if current != nil {
			current.Steps = append(current.Steps, stepRuns(value)...)
		}
	}
	return all
}

// stepRuns reads a list such as 3-5,8, and passes over what is no part of one.
func stepRuns(list string) (runs []Span) {
	for item := range strings.SplitSeq(list, ",") {
		from, to, isRun := strings.Cut(item, "-")
		if !isRun {
			to = from
		}
		first, firstErr := strconv.Atoi(strings.TrimSpace(from))
		last, lastErr := strconv.Atoi(strings.TrimSpace(to))
		if firstErr == nil && lastErr == nil && first <= last {
			runs = append(runs, Span{first, last})
		}
	}
	return runs
}

// Lists reports whether step n is listed.
func (m *Mention) Lists(n int) bool {
	return slices.ContainsFunc(m.Steps, func(run Span) bool { return run.First <= n && n <= run.Last })
}

// Exceeds reports whether a step after n is listed.
func (m *Mention) Exceeds(n int) bool {
	return slices.ContainsFunc(m.Steps, func(run Span) bool { return run.Last > n })
}
