// Package symptom tells whether a run of any command shows what went wrong in a recorded one.
package symptom

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"timemachine/internal/base/secret"
	"timemachine/internal/cause/prove"
	"timemachine/internal/session/timeline"
)

// Run is how a command ended. A recorded Output is only the beginning of a long one.
type Run struct {
	Exit   int
	Output string
}

// Judge gives a run its verdict. What is neither the good nor the bad result is skipped.
type Judge func(Run) prove.Outcome

var (
	passes = prove.Outcome{Verdict: prove.Pass}
	fails  = prove.Outcome{Verdict: prove.Fail}

	colour    = regexp.MustCompile(`\x1b\[[0-9;]*[A-Za-z]`)
	duration  = regexp.MustCompile(`\b\d+(?:\.\d+)? ?(?:[nµm]?s|seconds?)\b`)
	number    = regexp.MustCompile(`\b(?:0x[0-9a-f]+|\d+)\b`)
	complaint = regexp.MustCompile(`(?i)^\S+\.\w+(?::\d+)+:? +\S|error\b|exception\b|^panic: |^fatal\b`)
	// located is a complaint about a place in the code, and total one that counts them. Both have lost their numbers.
	located = regexp.MustCompile(`^\S+\.\w+[:(]|^: error |^error\[`)
	total   = regexp.MustCompile(`  (?:previous error|error|problem)`)
	remark  = regexp.MustCompile(`(?i)\b(?:warning|note)\b|^> |\b(?:0|no) errors?\b`)
)

func skipped(format string, a ...any) prove.Outcome {
	return prove.Outcome{Verdict: prove.Skip, Why: fmt.Sprintf(format, a...)}
}

// Status judges a command that failed. It fails again only with the same error: its
// first, or if it printed old when it failed before, the first that is new since.
func Status(bad Run, old string) Judge {
	known := lines(whole(bad.Output))
	want, before := complaints(known), complaints(lines(whole(old)))
	// Errors that were reported beside it do not hide it.
	beside := slices.Concat(want, before)
	if i := slices.IndexFunc(want, func(line string) bool { return !slices.Contains(before, line) && located.MatchString(line) }); i > 0 && len(before) > 0 {
		want = want[i:]
	}
	if len(want) == 0 && len(known) > 0 && !isCut(bad.Output) {
		want = []string{number.ReplaceAllString(known[len(known)-1], "")}
	}
	return func(r Run) prove.Outcome {
		said := lines(secret.Mask(r.Output))
		same := len(want) == 0 && r.Exit == bad.Exit && (len(said) == 0) == (len(known) == 0) ||
			len(want) > 0 && slices.ContainsFunc(said, func(line string) bool { return number.ReplaceAllString(line, "") == want[0] })
		switch hidden := bad.Exit == 0; { // by a pipe, so that only the output tells
		case same && (hidden || r.Exit != 0):
			return fails
		case r.Exit == 0 && (!hidden || len(complaints(said)) == 0):
			return passes
		case !same && len(want) > 0 && located.MatchString(want[0]) && onlyReports(said, beside):
			return passes
		}
		return skipped("a different failure")
	}
}

// onlyReports reports whether a run has errors in the code, all of them among some.
func onlyReports(said, some []string) bool {
	found := complaints(said)
	return slices.ContainsFunc(found, located.MatchString) && !slices.ContainsFunc(found, func(line string) bool {
		return !slices.Contains(some, line) && !total.MatchString(line)
	})
}

// complaints lists the lines that report errors, without their positions.
func complaints(lines []string) (found []string) {
	for _, line := range lines {
		if complaint.MatchString(line) && !remark.MatchString(line) {
			found = append(found, number.ReplaceAllString(line, ""))
		}
	}
	return found
}

// Expect judges a command that should print text. Where bad is known, a run that ends otherwise is skipped.
func Expect(text string, bad *Run) Judge {
	return func(r Run) prove.Outcome {
		switch {
		case strings.Contains(colour.ReplaceAllString(r.Output, ""), text):
			return passes
		case bad != nil && bad.Exit != 0:
			return Status(*bad, "")(r)
		case r.Exit != 0:
			return skipped("exit status %d", r.Exit)
		case bad != nil && len(complaints(lines(r.Output))) > 0 && len(complaints(lines(bad.Output))) == 0:
			return skipped("it prints an error")
		}
		return fails
	}
}

// Output judges a command whose output changed, by the lines that differ
// between the two records. It returns nil if what they keep is the same.
func Output(good, bad Run) Judge {
	read := lines
	if isCut(good.Output) || isCut(bad.Output) {
		read = func(output string) []string { return lines(whole(output)) }
	}
	was, is := read(good.Output), read(bad.Output)
	if slices.Equal(was, is) {
		return nil
	}
	before, after := count(was), count(is)
	differing := slices.DeleteFunc(slices.Concat(was, is), func(line string) bool { return before[line] == after[line] })
	return func(r Run) prove.Outcome {
		said := read(secret.Mask(r.Output))
		now := count(said)
		like := func(record []string, counts map[string]int) bool {
			if maps.Equal(before, after) { // only the order changed
				return slices.Equal(said, record)
			}
			return !slices.ContainsFunc(differing, func(line string) bool { return now[line] != counts[line] })
		}
		// Where lines only came or only went, a crash that prints neither must not count.
		sound := len(complaints(said)) <= max(len(complaints(was)), len(complaints(is)))
		switch {
		case sound && r.Exit == good.Exit && like(was, before):
			return passes
		case sound && r.Exit == bad.Exit && like(is, after):
			return fails
		}
		return skipped("it prints something else; output that varies by itself proves nothing")
	}
}

// sure is how much of an output a record is sure to have, masked or not.
const sure = timeline.MaxResult * 7 / 8

func isCut(output string) bool { return len(output) > sure }

// whole returns the whole lines that a record is sure to have.
func whole(output string) string {
	if !isCut(output) {
		return output
	}
	return output[:strings.LastIndexByte(output[:sure], '\n')+1]
}

// lines leaves out colours, timings and blank lines, and evens out spaces.
func lines(output string) (list []string) {
	for line := range strings.Lines(duration.ReplaceAllString(colour.ReplaceAllString(output, ""), "")) {
		if fields := strings.Fields(line); len(fields) > 0 {
			list = append(list, strings.Join(fields, " "))
		}
	}
	return list
}

func count(lines []string) map[string]int {
	counts := map[string]int{}
	for _, line := range lines {
		counts[line]++
	}
	return counts
}
