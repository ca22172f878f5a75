package testrun

import "strings"

var pytest = runner{
	name: "pytest", language: "python", commands: "pytest,py.test", read: readPytest, once: true,
	dry:   "--collect-only --co -V --fixtures --markers --setup-plan --setup-only",
	names: "-k=", narrows: "-m= --lf --last-failed --deselect= --ignore= --ignore-glob= --sw --stepwise --testmon", modes: "--doctest-modules",
	values: "-n= -p= -c= -o= -W= -r= --tb= --color= --maxfail= --timeout= --durations= --cov= --cov-report= --cov-fail-under= " +
		"--junitxml= --junit-xml= --rootdir= --log-level= --log-cli-level= --capture= --dist= --import-mode= --basetemp=",
	roll: rollPytest, verbose: "-rfEpx", quiet: "--no-summary", pick: pickPytest,
}

func readPytest(r *report, lines []string) {
	var section string
	framed := false // without -q the summary is, which tells it from what a test printed
	var titles, marked, listed []string
	// Where tests print, a summary is held until it proves to be the run's last.
	held, captured := "", false
	earlier := 0 // how much was listed before this session
	settle := func() {
		if held != "" {
			r.summary(tally(held, "passed xpassed"), tally(held, "failed error errors"), tally(held, "skipped xfailed"))
			if framed && tally(held, "failed error errors") == 0 { // so a test printed what was listed
				listed = listed[:min(earlier, len(listed))]
			}
			held, section, framed, captured = "", "", false, false
		}
	}
	for i, line := range lines {
		text := strings.Trim(line, "= ")
		if text == "test session starts" || held != "" && strings.HasSuffix(line, "%]") && !framed {
			settle()
			earlier = len(listed)
		}
		captured = captured || strings.HasPrefix(line, "--") && strings.Contains(line, "- Captured ")
		status, rest, _ := strings.Cut(line, " ")
		switch {
		case isPytestSummary(text) && (!framed || strings.HasPrefix(line, "=")):
			if held = text; !captured && section != "test session starts" {
				settle()
			}
			if r.once && i == len(lines)-1 && tally(text, "failed error errors") == 0 {
				listed, marked = nil, nil
			}
		case strings.HasPrefix(line, "==") && strings.HasSuffix(line, "==") && strings.Contains(line, "= "):
			if captured = false; r.once && text == "short test summary info" {
				listed = nil
			}
			section, framed = text, framed || text == "test session starts"
			r.seen = r.seen || text == "test session starts" || text == "short test summary info"
			r.bad = r.bad || text == "FAILURES" || text == "ERRORS"
		case (status == "FAILED" || status == "ERROR") && isPytestID(rest, section) && !captured:
			listed = append(listed, rest)
		case hasPrefix(line, "ImportError while loading conftest", "INTERNALERROR>", "Fatal Python error"):
			r.crash()
			section, r.seen = "ERRORS", r.seen || !strings.HasPrefix(line, "Fatal")
			r.detail(line)
		case strings.HasPrefix(line, "ERROR: file or directory not found"), strings.Contains(line, "pytest: error: "):
			r.empty = true
		case section == "FAILURES" || section == "ERRORS":
			if title := strings.Trim(line, "_ "); strings.HasPrefix(line, "_") && strings.HasSuffix(line, "_") && title != "" {
				titles = append(titles, title)
				r.turnTo(strings.TrimPrefix(strings.TrimPrefix(title, "ERROR at setup of "), "ERROR at teardown of "))
				r.broken = r.broken || strings.HasPrefix(title, "ERROR collecting")
			}
			r.detail(line)
		case strings.HasPrefix(line, "!!") && strings.Contains(line, " during collection "):
			r.broken = true
		case section == "" && strings.HasPrefix(line, "E   "): // a filter took the heading
			r.detail(line)
		case strings.Contains(line, ".py::"):
			if i := max(strings.Index(line, " FAILED"), strings.Index(line, " ERROR")); i > 0 && !strings.HasPrefix(line, "[gw") {
				marked = append(marked, line[:i])
			}
		}
	}
	if settle(); len(listed) == 0 {
		listed = marked
	}
	told := len(r.message) > 0
	for _, entry := range listed {
		id := pytestID(entry)
		file, title, _ := strings.Cut(id, "::")
		if r.fail(id); r.told != nil { // its text came under a title without the file
			r.told[testKey(id)] = r.told[testKey(strings.ReplaceAll(title, "::", "."))]
		}
		r.point(file, 0)
		if !told && (!r.broken || entry != id) {
			r.detail(entry)
		}
	}
	if len(listed) == 0 {
		for _, title := range titles {
			r.fail(title)
		}
	}
}

func isPytestSummary(text string) bool {
	counts, took, ok := strings.Cut(text, " in ")
	if _, unit, timed := number(took); !ok || !timed || !strings.HasPrefix(strings.TrimLeft(unit, digits+"."), "s") {
		return false
	}
	_, _, leads := number(counts)
	return counts == "no tests ran" || leads && tally(counts, "passed failed error errors skipped xfailed xpassed deselected warning warnings") > 0
}

// isPytestID tells an entry of the closing list from a logged line that begins with ERROR.
func isPytestID(entry, section string) bool {
	file, _, _ := strings.Cut(entry, " ")
	return section == "short test summary info" || strings.Contains(file, ".py::") || section == "" && strings.HasSuffix(file, ".py")
}

// pytestID drops the message after " - ". Parameters, in brackets, may hold a dash too.
func pytestID(entry string) string {
	id, _, _ := strings.Cut(entry, " - ")
	if !strings.Contains(id, "[") {
		return id
	}
	if id, _, ok := strings.Cut(entry, "] - "); ok {
		return id + "]"
	}
	return entry
}

// rollPytest prefers the closing list to the lines of -v, which name the same tests.
func rollPytest(lines []string, note noter) {
	fates := map[string]Fate{"PASSED": Passed, "XPASS": Passed, "SKIPPED": Skipped, "XFAIL": Skipped}
	found := map[string]Fate{}
	for _, line := range lines {
		if strings.HasPrefix(line, "[gw") { // xdist puts its worker and progress first
			_, line, _ = strings.Cut(line, "%] ")
		}
		if status, entry, _ := strings.Cut(line, " "); fates[status] != Unknown && strings.Contains(entry, "::") {
			found[pytestID(entry)] = fates[status]
		} else if strings.Contains(status, "::") {
			for status, fate := range fates {
				if i := strings.LastIndex(line, " "+status); i > 0 {
					found[line[:i]] = fate
				}
			}
		}
	}
	for id, fate := range found {
		note(id, fate)
	}
}

func pickPytest(w wanted) (options, targets []string) {
	if every(w.names, func(id string) bool { return containsAny(id, "::") || strings.HasSuffix(id, ".py") }) {
		targets = w.names
	}
	return nil, targets
}
