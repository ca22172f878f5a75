package testrun

import "strings"

var ctest = runner{
	name: "ctest", language: "c", commands: "ctest", read: readCTest,
	dry: "-N --show-only", names: "-R= --tests-regex=", narrows: "-E= --exclude-regex= -L= -LE= -I= --rerun-failed", chdir: "--test-dir=",
	values: "-j= --parallel= -C= --timeout= --preset=",
	roll:   rollCTest, pick: func(w wanted) (_, _ []string) { return []string{"-R", exactly(w.names)}, nil },
}

func readCTest(r *report, lines []string) {
	telling, listing, skipped := false, false, 0
	for _, line := range lines {
		_, rest, counts := number(strings.TrimSpace(line))
		switch {
		case counts && strings.HasPrefix(rest, "/") && strings.Contains(rest, " Test "):
			if strings.Contains(rest, "***Skipped") {
				skipped++
			}
			telling = strings.Contains(rest, "***") && !containsAny(rest, "***Skipped", "(Disabled)")
			r.bad = r.bad || telling
			r.turnTo(ctestName(line))
		case counts && strings.HasPrefix(rest, "% tests passed"):
			failed := after(line, "passed,")
			r.summary(max(after(line, "out of")-failed-skipped, 0), failed, skipped)
			telling, skipped = false, 0
		case line == "No tests were found!!!":
			r.summary(0, 0, 0)
		case strings.HasPrefix(line, "The following tests "):
			listing = strings.HasSuffix(line, "FAILED:")
		case listing && counts && strings.HasPrefix(rest, " - "):
			name, _, _ := strings.Cut(rest[len(" - "):], " (")
			r.fail(name)
		case telling:
			r.detail(line)
		}
	}
}

// ctestName reads "1/3 Test #1: name ......   Passed".
func ctestName(line string) string {
	_, rest, _ := strings.Cut(line, ": ")
	name, _, _ := strings.Cut(rest, " .")
	return name
}

func rollCTest(lines []string, note noter) {
	for _, line := range lines {
		switch {
		case !strings.Contains(line, " Test ") || !strings.Contains(line, "#"):
		case strings.Contains(line, "   Passed "):
			note(ctestName(line), Passed)
		case containsAny(line, "***Skipped", "(Disabled)"):
			note(ctestName(line), Skipped)
		}
	}
}
