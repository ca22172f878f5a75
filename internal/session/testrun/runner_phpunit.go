package testrun

import "strings"

var phpunit = runner{
	name: "phpunit", language: "php", commands: "phpunit,phpunit.phar", read: readPHPUnit, once: true,
	dry: "--list-tests --list-suites --list-groups", names: "--filter=", narrows: "--testsuite= --group= --exclude-group=",
	values: "-c= --configuration= --bootstrap= -d= --log-junit=",
}

func readPHPUnit(r *report, lines []string) {
	telling := false
	for _, line := range lines {
		switch name, begins := numbered(line); {
		case strings.HasPrefix(line, "OK (") && strings.Contains(line, " assertion"):
			r.summary(tally(line, "test tests"), 0, 0)
		case strings.HasPrefix(line, "Tests: ") && strings.Contains(line, ", Assertions: "):
			failed, skipped := after(line, "Errors:")+after(line, "Failures:"), after(line, "Skipped:")+after(line, "Incomplete:")
			r.summary(max(after(line, "Tests:")-failed-skipped, 0), failed, skipped)
			telling = false
		case line == "No tests executed!":
			r.summary(0, 0, 0)
		case hasPrefix(line, "There was ", "There were "):
			telling = tally(strings.TrimSuffix(line, ":"), "error errors failure failures") > 0
		case telling:
			if begins {
				r.fail(name)
			}
			r.detail(line)
		}
	}
}
