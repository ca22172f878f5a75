package testrun

import (
	"slices"
	"strconv"
	"strings"
)

var tap = runner{
	name: "tap", language: "js", commands: "tape", embeds: "node:test bats", read: readTAP, roll: rollTAP,
	values: "-r= --require=", alarms: []string{"not ok 1 - name"},
}

// readTAP reads the Test Anything Protocol from its beginning, unless it is in the dialect of node:test, bats or prove.
func readTAP(r *report, lines []string) {
	if !slices.ContainsFunc(lines, func(line string) bool { return hasPrefix(line, "TAP version ", "ok 1 - ", "not ok 1 - ") }) ||
		slices.ContainsFunc(lines, func(line string) bool {
			return hasPrefix(strings.TrimSpace(line), "# Subtest: ", "duration_ms: ", "# duration_ms ", "# suites ", "Files=")
		}) {
		return
	}
	var counts [Failed + 1]int
	planned, plans, telling := 0, 0, false
	var tests tapTests
	for _, line := range lines {
		switch result, isResult := tests.parse(line); {
		case isResult && line[0] != ' ':
			r.seen = true
			counts[result.fate]++
			if telling = result.fate == Failed; telling {
				r.fail(result.name)
			}
		case strings.HasPrefix(line, "1.."):
			planned, plans, telling = planned+after(line, "1.."), plans+1, false
		case strings.HasPrefix(line, "Bail out!"):
			r.crash()
			r.detail(line)
		case strings.HasPrefix(line, "# fail ") && after(line, "fail") > 0, strings.HasPrefix(line, "# Looks like you"):
			r.bad = true
		case telling && hasPrefix(line, " ", "#  "):
			r.detail(line)
		}
	}
	// Only a plan that is met shows that no result is missing.
	if plans > 0 && planned == counts[Passed]+counts[Failed]+counts[Skipped] {
		r.summary(counts[Passed], counts[Failed], counts[Skipped])
		r.allClears++
	}
}

// A tapResult is a line such as "not ok 3 - name # TODO why".
type tapResult struct {
	name string
	fate Fate
}

// tapTests names results by their test. tape prints a test's name as a comment,
// and then results that have no dash and mostly share a stock message.
type tapTests struct {
	versioned bool
	heading   string
}

func (t *tapTests) parse(line string) (tapResult, bool) {
	t.versioned = t.versioned || strings.HasPrefix(line, "TAP version ")
	if heading, ok := strings.CutPrefix(line, "# "); ok && t.versioned {
		t.heading = strings.TrimSpace(heading)
	}
	result, ok := parseTAP(line)
	if _, rest, _ := number(strings.TrimPrefix(strings.TrimPrefix(line, "not "), "ok ")); ok && t.heading != "" && line[0] != ' ' && !strings.HasPrefix(strings.TrimSpace(rest), "- ") {
		result.name = t.heading
	}
	return result, ok
}

func parseTAP(line string) (tapResult, bool) {
	text, bad := strings.CutPrefix(strings.TrimSpace(line), "not ")
	if text != "ok" && !strings.HasPrefix(text, "ok ") || strings.HasPrefix(text, "ok  \t") { // the last is go's
		return tapResult{}, false
	}
	n, rest, _ := number(strings.TrimSpace(text[len("ok"):]))
	name, directive, _ := strings.Cut(" "+strings.TrimSpace(rest), " # ")
	result := tapResult{unescapeTAP(strings.TrimPrefix(strings.TrimSpace(name), "- ")), Passed}
	switch {
	case hasPrefix(strings.ToLower(directive), "skip", "todo"):
		result.fate = Skipped
	case bad:
		result.fate = Failed
	}
	if result.name == "" && n > 0 {
		result.name = "test " + strconv.Itoa(n)
	}
	return result, true
}

func unescapeTAP(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(name, `\#`, "#"), `\\`, `\`)
}

func rollTAP(lines []string, note noter) {
	var tests tapTests
	for _, line := range lines {
		if result, ok := tests.parse(line); ok && result.fate != Failed {
			note(result.name, result.fate)
		}
	}
}
