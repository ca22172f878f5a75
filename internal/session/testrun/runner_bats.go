package testrun

import "strings"

var bats = runner{
	name: "bats", language: "shell", commands: "bats", read: readBats,
	dry: "-c --count -v", names: "-f= --filter=", narrows: "--filter-tags= --filter-status=", modes: "-r --recursive", values: "-j= --jobs= -F= --formatter=",
	roll: rollTAP, pick: func(w wanted) (_, _ []string) { return []string{"--filter", exactly(w.names)}, nil }, optionsFirst: true,
}

// readBats reads TAP whose plan comes first and whose names have no dash before them.
func readBats(r *report, lines []string) {
	var planned, passed, failed, skipped int
	telling := false
	for _, line := range lines {
		result, bad := strings.CutPrefix(line, "not ")
		_, name, isResult := number(strings.TrimPrefix(result, "ok "))
		switch {
		case strings.HasPrefix(line, "1.."):
			planned += after(line, "1..")
		case !isResult || !strings.HasPrefix(result, "ok ") || strings.HasPrefix(name, " - "):
			if telling && strings.HasPrefix(line, "#") {
				r.detail(line)
			}
		case bad:
			r.fail(name)
			failed, telling = failed+1, true
		case strings.Contains(name, " # skip"):
			skipped, telling = skipped+1, false
		default:
			passed, telling = passed+1, false
		}
	}
	if planned > 0 && planned == passed+failed+skipped {
		r.summary(passed, failed, skipped)
	}
}
