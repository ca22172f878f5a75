package testrun

import "strings"

// Minitest has no program of its own: a test file or a rake task starts it.
var minitest = runner{name: "minitest", language: "ruby", read: readMinitest}

func readMinitest(r *report, lines []string) {
	telling, naming := false, false
	for _, line := range lines {
		heading, _ := numbered(line)
		switch {
		case strings.Contains(line, " runs, ") && strings.Contains(line, " assertions, "):
			failed, skipped := tally(line, "failures errors"), tally(line, "skips")
			r.summary(max(tally(line, "runs")-failed-skipped, 0), failed, skipped)
			telling = false
		case among(heading, "Failure: Error:") || among(line, "Failure: Error:"):
			telling, naming = true, true
		case heading == "Skipped:":
			telling = false
		case telling:
			if name, _, _ := strings.Cut(line, " ["); naming {
				r.fail(strings.TrimSuffix(name, ":"))
			}
			r.detail(line)
			naming = false
		}
	}
}
