package testrun

import "strings"

var vitest = runner{
	name: "vitest", language: "js", commands: "vitest run,vitest watch,vitest,vitest.mjs run", operands: fragments, read: readVitest,
	dry: "list init bench -v", names: "-t= --testNamePattern=", narrows: "--changed --shard= --project= --exclude= --dir= -c= --config=",
	chdir: "-r= --root=", values: "--reporter= --outputFile= --pool= --environment= --testTimeout= --bail= --retry= --maxWorkers=",
	// A file that does not load fails no test.
	alarms: []string{" FAIL  a.test.js [ a.test.js ]", " Test Files  1 failed | 1 passed (2)"},
}

func readVitest(r *report, lines []string) {
	telling := false
	for _, line := range lines {
		text := strings.TrimSpace(line)
		switch name, failed := strings.CutPrefix(line, " FAIL  "); {
		case strings.HasPrefix(line, `{"numTotalTestSuites"`):
			readJestJSON(r, line)
		case hasPrefix(text, "RUN  v", "DEV  v"):
			if r.seen, telling = true, false; strings.Contains(text, " /") {
				r.dir = text[strings.Index(text, " /")+1:]
			}
		case failed && containsAny(name, " > ", " [ "):
			if r.seen, telling = true, true; strings.Contains(name, " > ") {
				r.fail(name)
			} else {
				r.crash()
			}
			r.pointAtWord(name)
			r.detail(name)
		case strings.HasPrefix(text, "⎯") && containsAny(text, "Unhandled", "Startup Error"):
			r.crash()
			telling = true
		case strings.HasPrefix(line, " Test Files  "):
			r.seen, r.bad, telling = true, r.bad || tally(line, "failed") > 0, false
			r.allClears++
		case strings.HasPrefix(text, "Tests  ") && (strings.HasSuffix(text, ")") || strings.HasSuffix(text, "no tests")):
			r.summary(tally(line, "passed"), tally(line, "failed"), tally(line, "skipped todo expected"))
		case strings.HasPrefix(text, "Errors  ") && r.counted:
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
