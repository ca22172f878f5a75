package testrun

import "strings"

var unittest = runner{
	name: "unittest", language: "python", commands: "unittest discover,unittest", read: readUnittest, once: true,
	names: "-k=", narrows: "-p= --pattern= -s= --start-directory=", values: "-t= --top-level-directory= --durations=",
	roll: rollUnittest, verbose: "-v", quiet: "-q --quiet", pick: pickUnittest,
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

// unittestID splits "test_a (shop.Cart.test_a)" from what follows, and gives its dotted name.
func unittestID(line string) (name, id string) {
	method, rest, _ := strings.Cut(line, " (")
	class, _, closed := strings.Cut(rest, ")")
	if !closed || method == "" || strings.Contains(method+class, " ") || !strings.Contains(class, ".") {
		return "", ""
	}
	// Before Python 3.11 the brackets hold only the class.
	return method + " (" + class + ")", strings.TrimSuffix(class, "."+method) + "." + method
}

// rollUnittest waits for each test's result, since a docstring or what it prints comes between.
func rollUnittest(lines []string, note noter) {
	running := ""
	for _, line := range lines {
		if name, _ := unittestID(line); name != "" {
			running = name
		}
		if _, result, ok := strings.Cut(line, " ... "); ok {
			line = result
		}
		switch {
		case running == "":
		case line == "ok":
			note(running, Passed)
			running = ""
		case hasPrefix(line, "skipped ", "expected failure"):
			note(running, Skipped)
			running = ""
		}
	}
}

func pickUnittest(w wanted) (options, targets []string) {
	for _, name := range w.names {
		_, id := unittestID(name)
		if id == "" || containsAny(id, "_FailedTest", ".setUp", ".tearDown") {
			return nil, nil
		}
		options = append(options, "-k", "*"+id) // with a star it must match to the end
	}
	return options, nil
}
