package testrun

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

var jest = runner{
	name: "jest", language: "js", commands: "jest,jest.js", operands: fragments, read: readJest, once: true,
	dry: "--listTests --showConfig --clearCache --init -v", names: "-t= --testNamePattern=",
	narrows: "-o --onlyChanged -f --onlyFailures --lastCommit --changedSince= --findRelatedTests --shard= --selectProjects= " +
		"--testPathPattern= --testPathPatterns= --testPathIgnorePatterns= -c= --config=",
	values: "-w= --maxWorkers= --reporters= --outputFile= --testTimeout= --env= --coverageReporters= --rootDir=",
	// A file that does not load fails no test.
	alarms: []string{"FAIL a.test.js", "Test Suites: 1 failed, 1 passed, 2 total"},
	roll:   rollJest, verbose: "--verbose --reporters=default", pick: pickJest,
}

func readJest(r *report, lines []string) {
	// With --json the text is printed as well, and must not count twice.
	if i := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, `{"numFailedTestSuites"`) }); i >= 0 {
		if readJestJSON(r, lines[i]); r.counted {
			return
		}
	}
	telling, workspace := false, 0
	for _, line := range lines {
		text := strings.TrimSpace(line)
		switch title, bullet := strings.CutPrefix(text, "● "); {
		case strings.HasPrefix(text, "FAIL ") && !containsAny(text, " > ", " [ "):
			r.bad, r.about, telling = true, nil, false
			r.pointAtWord(text)
		case title == "Test suite failed to run", bullet && hasPrefix(title, "Validation Error"):
			r.crash()
			r.seen, telling = true, true
		case bullet && hasPrefix(title, "Validation Warning", "Deprecation Warning", "Cannot log after"), title == "Console":
			telling = false
		case bullet && strings.HasPrefix(line, "  ●"):
			r.fail(title)
			r.detail(title)
			r.seen, telling = true, true
		case strings.HasPrefix(line, "Test Suites: "):
			r.seen, r.bad, telling = true, r.bad || tally(line, "failed") > 0, false
			r.allClears++
		case strings.HasPrefix(line, "Tests: ") && strings.HasSuffix(line, " total"):
			r.summary(tally(line, "passed"), tally(line, "failed"), tally(line, "skipped todo"))
		case hasPrefix(line, "No tests found, exiting", "No tests found related"):
			r.summary(0, 0, 0)
		case hasPrefix(line, "npm error path ", "npm ERR! path "):
			r.rebase(workspace, line[strings.Index(line, "path ")+len("path "):])
			workspace = len(r.places)
		case strings.HasPrefix(text, "PASS "):
			telling = false
		case telling && strings.HasPrefix(line, " "):
			if strings.HasPrefix(text, "Details:") { // all before it was advice
				r.message = nil
			}
			r.detail(line)
		}
	}
}

// jestJSON is the report of --json, which vitest writes too.
type jestJSON struct {
	NumPassedTests, NumFailedTests, NumPendingTests, NumTodoTests int
	TestResults                                                   []struct {
		Name, Status, Message string
		AssertionResults      []struct {
			FullName, Status string
			FailureMessages  []string
		}
	}
}

func readJestJSON(r *report, line string) {
	var all jestJSON
	if json.NewDecoder(strings.NewReader(line)).Decode(&all) != nil {
		return
	}
	r.summary(all.NumPassedTests, all.NumFailedTests, all.NumPendingTests+all.NumTodoTests)
	r.allClears++
	tell := func(text string) {
		for _, line := range splitLines(text) {
			r.detail(line)
		}
	}
	for _, file := range all.TestResults {
		if file.Status != "failed" {
			continue
		}
		if r.bad = true; len(file.AssertionResults) == 0 {
			r.crash()
			tell(file.Message)
		}
		for _, test := range file.AssertionResults {
			if test.Status == "failed" {
				r.fail(test.FullName)
				tell(strings.Join(test.FailureMessages, "\n"))
			}
		}
		r.point(file.Name, 0)
	}
}

// rollJestJSON reports whether the lines hold a report in JSON.
func rollJestJSON(lines []string, note noter) (found bool) {
	for _, line := range lines {
		var all jestJSON
		if !hasPrefix(line, `{"numFailedTestSuites"`, `{"numTotalTestSuites"`) || json.NewDecoder(strings.NewReader(line)).Decode(&all) != nil {
			continue
		}
		found = true
		for _, file := range all.TestResults {
			for _, test := range file.AssertionResults {
				if test.Status == "passed" {
					note(test.FullName, Passed)
				} else if test.Status != "failed" {
					note(test.FullName, Skipped)
				}
			}
		}
	}
	return found
}

func rollJest(lines []string, note noter) {
	if rollJestJSON(lines, note) {
		return
	}
	rollTree(lines, note, func(text string) (string, Fate) {
		if name, ok := cutAny(text, "✓ ", "√ "); ok {
			return untimed(name), Passed
		}
		if name, ok := cutAny(text, "○ skipped ", "✎ todo "); ok {
			return name, Skipped
		}
		name, _ := cutAny(text, "✕ ", "× ")
		return name, Failed
	})
}

func pickJest(w wanted) (options, targets []string) {
	patterns := each(w.files, func(file string) string {
		if strings.ContainsAny(file, "[]()+$") {
			return regexp.QuoteMeta(file)
		}
		return file
	})
	return []string{"--testNamePattern=" + exactly(each(w.names, func(name string) string { return strings.ReplaceAll(name, " › ", " ") }))}, patterns
}
