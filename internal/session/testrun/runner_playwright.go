package testrun

import (
	"regexp"
	"strings"
)

var playwright = runner{
	name: "playwright", language: "js", commands: "playwright test", operands: fragments, read: readPlaywright,
	dry: "--list --ui", names: "-g= --grep=", narrows: "--grep-invert= --project= --shard= --last-failed --only-changed -c= --config=",
	values: "--reporter= -j= --workers= --retries= --timeout= --repeat-each= --max-failures= --output= --trace= --browser=",
	alarms: []string{"  1 failed"}, roll: rollPlaywright, verbose: "--reporter=list", pick: pickPlaywright,
}

func readPlaywright(r *report, lines []string) {
	counts := map[string]int{}
	var told []string
	heading, telling := "", false // heading is that of the closing list's part
	end := func() {
		if len(counts) > 0 {
			r.summary(counts["passed"]+counts["flaky"], counts["failed"]+counts["interrupted"], counts["skipped"]+counts["did"])
		}
		clear(counts)
	}
	for i, line := range lines {
		n, label, counted := number(strings.TrimPrefix(line, "  "))
		word, rest, _ := strings.Cut(strings.TrimPrefix(label, " "), " ")
		title, begins := numbered(line)
		switch {
		case strings.HasPrefix(line, "Running ") && containsAny(line, " tests using ", " test using "):
			end()
			r.seen = true
		case counted && line[0] == ' ' && (among(word, "failed flaky skipped interrupted") && rest == "" || label == " did not run" || word == "passed" && hasPrefix(rest, "(")):
			// Failures come first in the closing list, so its end alone says nothing of them.
			r.midway = r.midway || len(counts) == 0 && (i == 0 || i == 1 && hasPrefix(lines[0], "    ") || hasPrefix(lines[i-1], "    ") && strings.Contains(lines[i-1], " › "))
			counts[word], heading, telling = counts[word]+n, word, false
		case heading == "failed" && strings.HasPrefix(line, "    ") && strings.Contains(line, " › "):
			r.fail(playwrightName(line))
			r.scan(line)
		case counted && r.seen && containsAny(label, " not a part of any test"):
			r.crash()
		case begins && strings.Contains(title, " › ") && playwrightName(title) != strings.TrimRight(title, " ─"):
			told = append(told, playwrightName(title))
			r.turnTo(playwrightName(title))
			heading, telling = "", true
		case strings.HasPrefix(line, "Error: No tests found") && i == 0:
			r.empty = true
		case telling && !containsAny(line, "Error Context: ", "test-results/"):
			r.detail(line)
		}
	}
	if end(); !r.counted { // without the closing list, a flaky test looks like a failure
		for _, name := range told {
			r.fail(name)
		}
	}
}

// playwrightName drops the line and column from "[project] › file:3:1 › title", since edits move them.
func playwrightName(text string) string {
	parts := strings.Split(strings.Trim(text, " ─"), " › ")
	for i, part := range parts[:min(2, len(parts))] {
		if file, at, ok := strings.Cut(part, ":"); ok && languageOf(file) == "js" && strings.Trim(at, digits+":") == "" {
			parts[i] = file
		}
	}
	return strings.Join(parts, " › ")
}

func rollPlaywright(lines []string, note noter) {
	for _, line := range lines {
		mark, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		_, name, numbered := number(strings.TrimSpace(rest))
		if name, _, _ = strings.Cut(untimed(name), " (retry #"); numbered && strings.Contains(name, " › ") && among(mark, "✓ ok") {
			note(playwrightName(name), Passed)
		} else if numbered && mark == "-" {
			note(playwrightName(name), Skipped)
		}
	}
}

func pickPlaywright(w wanted) (options, targets []string) {
	var titles []string
	for _, name := range w.names {
		parts := strings.Split(name, " › ")
		if strings.HasPrefix(name, "[") {
			parts = parts[1:]
		}
		if len(parts) < 2 {
			return nil, nil
		}
		titles, targets = append(titles, regexp.QuoteMeta(parts[len(parts)-1])), append(targets, parts[0])
	}
	return []string{"--grep=(" + strings.Join(unique(titles), "|") + ")"}, unique(targets)
}
