package testrun

import "strings"

var prove = runner{name: "prove", language: "perl", commands: "prove", read: readProve, dry: "-D --dry -V", modes: "-r --recurse", values: "-I= -j= --exec="}

func readProve(r *report, lines []string) {
	failed := 0
	for _, line := range lines {
		switch {
		case strings.HasPrefix(line, "#   Failed test '"):
			r.fail(strings.TrimSuffix(line[len("#   Failed test '"):], "'"))
			r.detail(line)
		case strings.HasPrefix(line, "#  "):
			r.detail(line)
		case strings.Contains(line, "(Wstat: "):
			failed += after(line, "Failed:")
			r.pointAtWord(line)
		case strings.HasPrefix(line, "Files=") && strings.Contains(line, " Tests="):
			r.summary(max(after(line, "Tests=")-failed, 0), failed, 0)
			failed = 0
		case line == "Result: FAIL":
			r.bad = true
		}
	}
}
