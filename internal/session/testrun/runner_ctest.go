package testrun

import "strings"

var ctest = runner{
	name: "ctest", language: "c", commands: "ctest", read: readCTest,
	dry: "-N --show-only", names: "-R= --tests-regex=", narrows: "-E= --exclude-regex= -L= -LE= -I= --rerun-failed", chdir: "--test-dir=",
	values: "-j= --parallel= -C= --timeout= --preset=",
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
