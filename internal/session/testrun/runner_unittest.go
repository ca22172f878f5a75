package testrun

import "strings"

var unittest = runner{
	name: "unittest", language: "python", commands: "unittest discover,unittest", read: readUnittest,
	names: "-k=", narrows: "-p= --pattern= -s= --start-directory=", values: "-t= --top-level-directory= --durations=",
}

func readUnittest(r *report, lines []string) {
	ran, telling := -1, false
	for i, line := range lines {
		switch _, name, _ := strings.Cut(line, ": "); {
		case hasPrefix(line, "FAIL: ", "ERROR: ") && (i > 0 && strings.HasPrefix(lines[i-1], "=====") || strings.HasPrefix(name, "test")):
			r.fail(name)
			r.detail(line)
			r.broken, telling = r.broken || strings.Contains(name, "_FailedTest"), true
		case strings.HasPrefix(line, "Ran ") && containsAny(line, " tests in ", " test in "):
			ran, telling = tally(line, "test tests"), false
		case ran >= 0 && hasPrefix(line, "OK", "FAILED", "NO TESTS RAN"):
			counts := strings.ReplaceAll(line, "expected failures=", "xfail=")
			failed := after(counts, "failures=") + after(counts, "errors=") + after(counts, "unexpected successes=")
			skipped := after(counts, "skipped=") + after(counts, "xfail=")
			r.summary(max(ran-failed-skipped, 0), failed, skipped)
			ran = -1
		case strings.HasPrefix(line, "FAILED ("):
			r.bad = true
		case telling:
			r.detail(line)
		}
	}
}
