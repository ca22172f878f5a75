package testrun

import (
	"regexp"
	"strings"
)

var vitest = runner{
	name: "vitest", language: "js", commands: "vitest run,vitest watch,vitest,vitest.mjs run", operands: fragments, read: readVitest, once: true,
	dry: "list init bench -v", names: "-t= --testNamePattern=", narrows: "--changed --shard= --project= --exclude= --dir= -c= --config=",
	chdir: "-r= --root=", values: "--reporter= --outputFile= --pool= --environment= --testTimeout= --bail= --retry= --maxWorkers=",
	// A file that does not load fails no test.
	alarms: []string{" FAIL  a.test.js [ a.test.js ]", " Test Files  1 failed | 1 passed (2)"},
	asides: []string{"⎯⎯ Unhandled Errors ⎯⎯", "Vitest caught 1 unhandled error during the test run.", "     Errors  1 error"},
	roll:   rollVitest, verbose: "--reporter=verbose", pick: pickVitest,
}

func readVitest(r *report, lines []string) {
	telling := false
	for i, line := range lines {
		text := strings.TrimSpace(line)
		switch name, failed := strings.CutPrefix(line, " FAIL  "); {
		case strings.HasPrefix(line, `{"numTotalTestSuites"`):
			readJestJSON(r, line)
		case hasPrefix(text, "RUN  v", "DEV  v"):
			if r.seen, telling = true, false; strings.Contains(text, " /") {
				r.dir = text[strings.Index(text, " /")+1:]
			}
		case failed && containsAny(name, " > ", " [ "):
			earlier := r.about
			if r.seen, telling = true, true; strings.Contains(name, " > ") {
				r.fail(name)
			} else {
				r.crash()
			}
			r.pointAtWord(name)
			r.detail(name)
			if i > 0 && strings.HasPrefix(lines[i-1], " FAIL  ") && len(earlier) < maxFailing { // tests with one error share its text
				r.about = append(earlier, r.about...)
			}
		case strings.HasPrefix(text, "⎯") && containsAny(text, "Unhandled", "Startup Error"), strings.HasPrefix(text, "Vitest caught "):
			r.crash()
			telling = true
		case strings.HasPrefix(line, " Test Files  "):
			r.seen, r.bad, telling = true, r.bad || tally(line, "failed") > 0, false
			r.allClears++
		case strings.HasPrefix(text, "Tests  ") && (strings.HasSuffix(text, ")") || strings.HasSuffix(text, "no tests")):
			r.summary(tally(line, "passed"), tally(line, "failed"), tally(line, "skipped todo expected"))
		case strings.HasPrefix(text, "Errors  ") && tally(text, "error errors") > 0:
			r.bad = true
		case strings.HasPrefix(text, "No test files found, exiting"):
			r.summary(0, 0, 0)
		case strings.HasPrefix(text, "× ") && r.seen:
			r.bad = true
		case strings.HasPrefix(text, "⎯") || strings.HasPrefix(line, "npm "):
			telling = false
		case telling:
			r.detail(line)
		}
	}
}

func rollVitest(lines []string, note noter) {
	if rollJestJSON(lines, note) {
		return
	}
	for _, line := range lines {
		if !strings.Contains(line, " > ") {
			continue
		}
		if name, ok := strings.CutPrefix(line, " ✓ "); ok {
			if i := strings.LastIndexByte(name, ' '); strings.HasSuffix(name, "ms") && isNumber(name[i+1:len(name)-len("ms")]) {
				name = name[:i]
			}
			note(name, Passed)
		} else if name, ok := cutAny(line, " ↓ ", " □ "); ok {
			note(name, Skipped)
		}
	}
}

func pickVitest(w wanted) (options, targets []string) {
	var patterns []string
	for _, name := range w.names {
		file, title, ok := strings.Cut(name, " > ")
		if !ok {
			return nil, nil
		}
		if _, rest, labelled := strings.Cut(file, "| "); labelled { // with its project
			file = rest
		}
		// A title may hold " > " itself, and old versions begin the whole name with a space.
		patterns, targets = append(patterns, strings.ReplaceAll(regexp.QuoteMeta(title), " > ", " (> )?")), append(targets, file)
	}
	return []string{"--testNamePattern=^ ?(" + strings.Join(patterns, "|") + ")$"}, unique(targets)
}
