package testrun

import (
	"slices"
	"strings"
)

var nodeTest = runner{
	name: "node:test", language: "js", commands: "node --test,tsx --test", read: readNode,
	names: "--test-name-pattern=", narrows: "--test-skip-pattern= --test-only --test-shard=",
	values: "--test-reporter= --test-reporter-destination= --test-concurrency= --test-timeout= --import= --require= -r= --loader=",
	alarms: []string{"not ok 1 - name", "✖ name (1ms)", "ℹ fail 1", "# fail 1"},
	roll:   rollNode, pick: pickNode, optionsFirst: true,
}

func readNode(r *report, lines []string) {
	readNodeTAP(r, lines)
	readNodeSpec(r, lines)
	for _, line := range lines {
		if !hasPrefix(line, "# ", "ℹ ") {
			continue
		}
		words := strings.Fields(line)
		if len(words) != 3 || !isNumber(words[2]) {
			continue
		}
		switch n, _, _ := number(words[2]); words[1] {
		case "pass":
			r.summary(n, 0, 0)
		case "fail":
			r.failed, r.allClears = r.failed+n, r.allClears+1
		case "cancelled":
			r.failed += n
		case "skipped", "todo":
			r.skipped += n
		}
	}
}

func readNodeTAP(r *report, lines []string) {
	// What a file prints as it dies comes ahead of its test, as comments.
	var printed []string
	// node-tap also gives each assertion a result. Only a test is announced, and the test's result follows its assertions'.
	var assertions []string
	announced := map[string]bool{}
	nodeTap := slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, "not ok ") && strings.Contains(line, " # time=") })
	for i := 0; i < len(lines); i++ {
		text := strings.TrimSpace(lines[i])
		switch {
		case strings.HasPrefix(text, "# Subtest: "):
			r.seen, announced[strings.TrimPrefix(text, "# Subtest: ")] = true, true
		case strings.HasPrefix(text, "# "):
			printed = append(printed, text[len("# "):])
		case strings.HasPrefix(text, "ok "):
			printed = nil
		case strings.HasPrefix(text, "not ok "):
			_, name, dashed := strings.Cut(text, " - ")
			start, indent := i+1, lines[i][:strings.Index(lines[i], "not ok")]+"  "
			for i+1 < len(lines) && strings.HasPrefix(lines[i+1], indent) && lines[i] != indent+"..." {
				i++
			}
			if dashed && !containsAny(name, " # TODO", " # SKIP") {
				name, _, _ = strings.Cut(name, " # time=") // node-tap's
				assertions = append(assertions, lines[start:i+1]...)
				if inner := text != lines[start-1]; announced[name] || !inner || !nodeTap {
					readNodeFailure(r, name, assertions, printed)
					assertions = nil
				}
			}
			printed = nil
		}
	}
}

func readNodeFailure(r *report, name string, block, printed []string) {
	fields := strings.Join(block, "\n")
	suite := strings.Contains(fields, "type: 'suite'")
	if r.bad, r.about = true, nil; !suite {
		name = unescapeTAP(name)
		r.fail(name)
		r.detail(name)
	} else if strings.Contains(fields, "'subtestsFailed'") {
		return
	}
	if strings.Contains(fields, " exitCode: ") {
		r.crash()
		for _, line := range printed {
			r.detail(line)
		}
	}
	var declared string
	for _, line := range block {
		if text := strings.TrimSpace(line); strings.HasPrefix(text, "location:") {
			declared = line
		} else if !hasPrefix(text, "duration_ms:", "failureType:", "type:", "code:", "stack:", "error: |") {
			r.detail(line)
		}
	}
	r.scan(declared) // after the frames, which say more
}

// readNodeSpec prefers the closing list of failures, since the tree above it marks suites as it does tests.
func readNodeSpec(r *report, lines []string) {
	listed := false
	for i, line := range lines {
		if line == "✖ failing tests:" || line == "Failed tests:" && i+1 < len(lines) && strings.HasPrefix(lines[i+1], "✖ ") {
			// The list also holds tests marked todo, which fail nothing.
			listed, r.seen = true, true
			r.bad = r.bad || !slices.ContainsFunc(lines[i:], func(line string) bool { return strings.Contains(line, "ms) # ") })
			readNodeMarks(r, lines[i+1:], lines[:i])
			break
		}
	}
	if !listed {
		readNodeMarks(r, lines, nil)
	}
}

func readNodeMarks(r *report, lines, above []string) {
	suites, listed, telling := map[string]bool{}, len(above) > 0, false
	for i, line := range lines {
		text := strings.TrimSpace(line)
		switch name, failed := strings.CutPrefix(text, "✖ "); {
		case strings.HasPrefix(text, "▶ "):
			suites[text[len("▶ "):]], telling = true, false
		case strings.HasPrefix(line, "test at "):
			r.scan(line)
		case failed:
			// Outside the list, only a duration tells a test from a linter's "✖ 2 problems".
			isTest := untimed(name) != name || listed && r.seen && !containsAny(name, ") # ", " problem")
			parent := i+1 < len(lines) && containsAny(lines[i+1], " subtest failed'", " subtests failed'")
			if telling = isTest && !suites[untimed(name)] && !parent; telling {
				r.fail(untimed(name))
				r.detail(untimed(name))
			}
		case hasPrefix(text, "✔ ", "﹣ ", "ℹ ", "⚠ ") || line == text:
			telling = false
		case telling && text == "'test failed'": // a whole file died, and said why further up
			r.crash()
			r.explainFrom(above)
			above = nil
		case telling:
			r.detail(line)
		}
	}
}

func rollNode(lines []string, note noter) {
	rollTAP(lines, note)
	for _, line := range lines {
		name, ok := cutAny(strings.TrimSpace(line), "✔ ", "﹣ ", "⚠ ")
		if i := strings.LastIndex(name, "ms) # "); i >= 0 {
			note(untimed(name[:i+len("ms)")]), Skipped)
		} else if ok && untimed(name) != name && strings.Contains(line, "✔ ") {
			note(untimed(name), Passed)
		}
	}
}

func pickNode(w wanted) (options, targets []string) {
	// A subtest runs only if its parent's name matches too, and a file that died is named as a test.
	nested := slices.ContainsFunc(w.files, func(file string) bool {
		text, _ := readFile(join(w.dir, file))
		return strings.Contains(text, "t.test(")
	})
	if !nested && every(w.names, func(name string) bool { return languageOf(name) != "js" }) {
		options = []string{"--test-name-pattern=" + exactly(w.names)}
	}
	return options, each(w.files, dotted)
}
