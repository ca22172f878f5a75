package testrun

import (
	"slices"
	"strings"
)

var mocha = runner{
	name: "mocha", language: "js", commands: "mocha,_mocha,mocha.js", read: readMocha, alarms: []string{"  1 failing"},
	dry: "--dry-run -V --list-reporters", names: "-g= --grep= -f= --fgrep=", narrows: "-i --invert --ignore= --exclude=",
	values: "-R= --reporter= -r= --require= -t= --timeout= -u= --ui= --config= -s= --slow= -j= --jobs= --extension= --retries=",
	roll:   rollMocha, verbose: "--reporter=spec", pick: pickMocha,
}

func readMocha(r *report, lines []string) {
	const maxTitleLines = 20
	var title []string
	telling := false
	for _, line := range lines {
		text := strings.TrimSpace(line)
		n, label, counts := number(text)
		first, begins := numbered(line)
		switch {
		case counts && strings.HasPrefix(label, " passing ("):
			r.summary(n, 0, 0)
			telling = false
		case counts && label == " pending" && r.counted:
			r.skipped += n
		case counts && label == " failing":
			r.summary(0, n, 0)
			telling = true
		case strings.HasPrefix(text, "Error: No test files found"):
			r.summary(0, 0, 0)
		case strings.HasPrefix(text, "Exception during run:"):
			r.crash()
			r.seen, telling = true, true
			r.detail(line)
		case isCutMark(line):
			title = nil
		case hasPrefix(line, "-----", "=====", "npm ", "> "):
			telling, title = false, nil
		case telling && begins && !strings.HasPrefix(line, "   "):
			title, r.about = []string{first}, nil
		case title != nil && len(title) < maxTitleLines:
			title = append(title, text)
		case telling:
			r.detail(line)
		}
		if title != nil && strings.HasSuffix(text, ":") {
			name := strings.TrimSuffix(strings.Join(title, " "), ":")
			r.fail(name)
			r.detail(name)
			title = nil
		}
	}
}

func rollMocha(lines []string, note noter) {
	if end := slices.IndexFunc(lines, func(line string) bool { return tally(line, "passing") > 0 || strings.HasPrefix(line, "  0 passing") }); end >= 0 {
		lines = lines[:end] // the diffs that follow have lines that begin with a dash
	}
	rollTree(lines, note, func(text string) (string, Fate) {
		if name, ok := cutAny(text, "✔ ", "✓ "); ok {
			return untimed(name), Passed
		}
		if name, ok := strings.CutPrefix(text, "- "); ok {
			return name, Skipped
		}
		if name, ok := numbered(text); ok {
			return name, Failed
		}
		return "", Unknown
	})
}

// pickMocha leaves the files alone, since any of them may set up the rest.
func pickMocha(w wanted) (options, targets []string) {
	if slices.ContainsFunc(w.names, func(name string) bool { return strings.Contains(name, `" hook`) }) {
		return nil, nil
	}
	return []string{"--grep=/" + exactly(w.names) + "/"}, nil
}
