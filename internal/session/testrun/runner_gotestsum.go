package testrun

import "strings"

var gotestsum = runner{
	name: "gotestsum", language: "go", commands: "gotestsum", operands: packages, embeds: "go", read: readGotestsum,
	dry: goDry, names: goNames, narrows: goNarrows + " -packages=", modes: goModes, values: goValues + " -format= -f= -junitfile= -jsonfile=",
}

func readGotestsum(r *report, lines []string) {
	telling, dir := false, r.dir
	for _, line := range lines {
		switch heading, failed := strings.CutPrefix(line, "=== FAIL: "); {
		case failed:
			pkg, name, _ := strings.Cut(untimed(heading), " ")
			r.fail(name)
			r.seen, r.dir, telling = true, join(dir, pkg), true
		case line == "=== Errors":
			r.crash()
			r.dir, telling = dir, true
		case strings.HasPrefix(line, "DONE ") && containsAny(line, " tests", " test "):
			failed, skipped := tally(line, "failure failures"), tally(line, "skipped")
			r.summary(max(tally(line, "tests test")-failed-skipped, 0), failed, skipped)
			r.bad, telling = r.bad || tally(line, "error errors") > 0, false
		case telling:
			r.detail(line)
		}
	}
}
