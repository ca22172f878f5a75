package testrun

import "strings"

var bun = runner{
	name: "bun", language: "js", commands: "bun test", operands: fragments, read: readBun, alarms: []string{"(fail) name", " 1 fail"},
	names: "-t= --test-name-pattern=", narrows: "--only", chdir: "--cwd=", values: "--timeout= --preload= --reporter= --rerun-each=",
	roll: rollBun,
}

func readBun(r *report, lines []string) {
	var held []string // a test's failure comes ahead of its name
	var passed, failed, skipped int
	tell := func() {
		for _, line := range held {
			r.detail(line)
		}
		held = nil
	}
	for _, line := range lines {
		switch n, label, counts := number(strings.TrimSpace(line)); {
		case strings.HasPrefix(line, "(fail) "):
			r.seen = true
			r.fail(untimed(line[len("(fail) "):]))
			tell()
		case hasPrefix(line, "(pass) ", "(skip) ", "(todo) ", "bun test v"):
			held = nil
		case counts && label == " pass":
			passed = n
		case counts && label == " fail":
			failed, r.allClears = n, r.allClears+1
		case counts && (label == " skip" || label == " todo"):
			skipped += n
		case counts && (label == " error" || label == " errors"):
			r.crash()
			tell()
		case strings.HasPrefix(line, "Ran ") && strings.Contains(line, " across "):
			r.summary(passed, failed, skipped)
			passed, failed, skipped = 0, 0, 0
		default:
			held = append(held, line)
		}
	}
}

func rollBun(lines []string, note noter) {
	for _, line := range lines {
		if name, ok := strings.CutPrefix(line, "(pass) "); ok {
			note(untimed(name), Passed)
		} else if name, ok := cutAny(line, "(skip) ", "(todo) "); ok {
			note(name, Skipped)
		}
	}
}
