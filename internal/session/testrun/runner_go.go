package testrun

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
)

const (
	goDry     = "-c -n -list="
	goNames   = "-run= -test.run="
	goNarrows = "-skip= -short"
	goModes   = "-tags= -race -fuzz="
	goValues  = "-count= -timeout= -p= -parallel= -cpu= -bench= -benchtime= -fuzztime= -coverprofile= -coverpkg= -covermode= " +
		"-cpuprofile= -memprofile= -ldflags= -gcflags= -mod= -o= -exec= -vet= -shuffle="
)

var goTest = runner{
	name: "go", language: "go", commands: "go test", operands: packages, read: readGo,
	dry: goDry, names: goNames, narrows: goNarrows, modes: goModes, chdir: "-C=", midway: "-json", values: goValues,
	alarms: []string{"FAIL\tpackage\t0.01s", "FAIL"},
	roll:   rollGo, verbose: "-v", pick: pickGo, passesOn: "-args",
}

// goReader follows go test, whose messages name a file without its folder. The
// package's closing line, which comes later, gives that.
type goReader struct {
	*report
	// logs holds, by test, what -v prints before it is known whether the test fails.
	logs     map[string][]string
	running  string
	telling  bool // the lines that follow belong to a failure
	verbose  bool
	packages []goPackage
}

// goPackage is a package and the end of its share of the places.
type goPackage struct {
	path string
	end  int
}

func readGo(r *report, lines []string) {
	g := goReader{report: r, logs: map[string][]string{}}
	for _, line := range goText(lines) {
		g.read(line)
	}
	g.placeFiles()
	r.openEnded, r.summaries = r.seen, len(g.packages)
	// Where the packages are named one by one, a missing one is noticed.
	if len(r.targets) > 0 && len(g.packages) >= len(r.targets) && every(r.targets, isOnePackage) {
		r.allClears = 1
	}
	r.counted = g.verbose || r.empty && !r.good && !r.bad
	r.onlyFailures = !r.counted && r.seen && (!r.bad || r.failed > 0 || r.broken)
	if g.verbose && r.passed == 0 && r.skipped > 0 {
		r.good, r.empty = false, true
	}
}

func isOnePackage(target string) bool {
	return strings.HasPrefix(target, ".") && !containsAny(target, "...", "$", "*", "?", "{", "[")
}

// goText turns the events of -json back into text, package by package.
func goText(lines []string) []string {
	var text, order []string
	byPackage := map[string][]string{}
	for _, line := range lines {
		var event struct{ Action, Package, Output string }
		if !hasPrefix(line, `{"Time":`, `{"ImportPath":`, `{"Action":`) || json.Unmarshal([]byte(line), &event) != nil {
			text = append(text, line)
		} else if event.Output != "" {
			if byPackage[event.Package] == nil {
				order = append(order, event.Package)
			}
			byPackage[event.Package] = append(byPackage[event.Package], event.Output)
		}
	}
	for _, name := range order {
		text = append(text, splitLines(strings.Join(byPackage[name], ""))...)
	}
	return text
}

func (g *goReader) read(line string) {
	text := strings.TrimSpace(line)
	// With -cover, a package without tests may leave its line open.
	if i := strings.Index(line, "\tok  \t"); i >= 0 {
		line = line[i+1:]
	}
	switch {
	case hasPrefix(line, "=== RUN ", "=== CONT ", "=== NAME ", "=== PAUSE "):
		_, name, _ := strings.Cut(line[len("=== "):], " ")
		g.running, g.telling, g.verbose, g.seen = strings.TrimSpace(name), false, true, true
	// Only a subtest is indented, so any other is text that a test logged.
	case strings.HasPrefix(text, "--- FAIL: ") && (!g.verbose || text == line || strings.Contains(text, "/")):
		name := untimed(text[len("--- FAIL: "):])
		g.failed, g.seen, g.telling = g.failed+1, true, true
		g.fail(name)
		g.detail(text)
		g.flush(name)
	case strings.HasPrefix(text, "--- PASS: "):
		g.passed, g.verbose, g.seen, g.telling, g.running = g.passed+1, true, true, false, ""
	case strings.HasPrefix(text, "--- SKIP: "):
		g.skipped, g.verbose, g.seen, g.telling, g.running = g.skipped+1, true, true, false, ""
	case hasPrefix(line, "ok  \t", "FAIL\t", "?   \t"):
		g.endPackage(line)
	case line == "FAIL":
		g.bad, g.telling = true, false
	case line == "PASS" || isCutMark(line):
		g.telling = false
	case hasPrefix(line, "panic: ", "fatal error: "):
		about := g.about
		if g.crash(); g.telling { // the panic of the test that was just named
			g.about = about
		}
		g.flush(g.running)
		g.telling = true
		g.detail(line)
	case g.broken && strings.HasPrefix(line, "\t\tTest") && untimed(text) != text: // listed as running at the timeout
		g.failed++
		g.fail(untimed(text))
	case g.telling, isGoCompileError(line):
		g.detail(line)
	default:
		g.logs[g.running] = append(g.logs[g.running], line)
	}
}

func isGoCompileError(line string) bool {
	file, rest, ok := strings.Cut(line, ".go:")
	_, column, _ := number(rest)
	return ok && !strings.ContainsAny(file, " \t") && strings.HasPrefix(column, ":") && lineNumber(column) > 0
}

func (g *goReader) flush(test string) {
	for _, line := range g.logs[test] {
		g.detail(line)
	}
	delete(g.logs, test)
}

func (g *goReader) endPackage(line string) {
	switch {
	case containsAny(line, "[build failed]", "[setup failed]"):
		g.crash()
	case strings.HasPrefix(line, "FAIL"):
		g.bad, g.about = true, nil
		if len(g.failing) == 0 { // it exited by itself, or the output was cut
			g.flush(g.running)
		}
	case containsAny(line, "[no tests to run]", "[no test files]"):
		g.empty = true
	default:
		g.good = true
	}
	if fields := strings.Fields(line); len(fields) > 1 {
		g.packages, g.noted = append(g.packages, goPackage{fields[1], len(g.places)}), nil
	}
	g.seen, g.telling, g.running, g.logs = true, false, "", map[string][]string{}
	g.about = nil
}

func (g *goReader) placeFiles() {
	if len(g.packages) == 0 || len(g.places) == 0 {
		return
	}
	module, dir := g.module()
	start := 0
	for _, pkg := range g.packages {
		below, inside := strings.CutPrefix(pkg.path+"/", module+"/")
		for i := start; i < pkg.end && inside; i++ {
			if !strings.Contains(g.places[i].path, "/") || strings.HasPrefix(g.places[i].path, "testdata/") {
				g.places[i].dir = join(dir, below)
			}
		}
		start = pkg.end
	}
}

// module returns an import path and its folder: from go.mod, else as the packages' names suggest.
func (g *goReader) module() (name, dir string) {
	first := g.packages[0].path
	for dir := g.dir; path.IsAbs(dir) && dir != "/"; dir = path.Dir(dir) {
		text, _ := readFile(dir + "/go.mod")
		for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
			if words := strings.Fields(line); len(words) > 1 && words[0] == "module" {
				if name := strings.Trim(words[1], `"`); strings.HasPrefix(first+"/", name+"/") {
					return name, dir
				}
			}
		}
	}
	if len(g.packages) == 1 && len(g.targets) == 1 && strings.HasPrefix(g.targets[0], ".") {
		return first, join(g.dir, strings.TrimSuffix(g.targets[0], "..."))
	}
	common := strings.Split(first[:min(len(first), maxPath)], "/")
	for _, pkg := range g.packages {
		for len(common) > 0 && !strings.HasPrefix(pkg.path+"/", strings.Join(common, "/")+"/") {
			common = common[:len(common)-1]
		}
	}
	if i := slices.IndexFunc(common, func(part string) bool { return among(part, "internal pkg cmd") }); i > 0 && len(g.packages) > 1 {
		common = common[:i]
	}
	return strings.Join(common, "/"), g.dir
}

var gotestsum = runner{
	name: "gotestsum", language: "go", commands: "gotestsum", operands: packages, embeds: "go", read: readGotestsum, roll: rollGo,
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

func rollGo(lines []string, note noter) {
	for _, line := range goText(lines) {
		// What a test prints without a newline stands before the mark. Only a subtest is indented.
		for mark, fate := range map[string]Fate{"--- PASS: ": Passed, "--- SKIP: ": Skipped} {
			if _, name, ok := strings.Cut(line, mark); ok && (line[0] != ' ' || strings.Contains(name, "/")) {
				note(untimed(name), fate)
			}
		}
	}
}

// pickGo selects a lone subtest, or else whole tests.
func pickGo(w wanted) (options, targets []string) {
	leaves := slices.DeleteFunc(slices.Clone(w.names), func(name string) bool {
		return slices.ContainsFunc(w.names, func(other string) bool { return strings.HasPrefix(other, name+"/") })
	})
	pattern := exactly(each(leaves, func(name string) string { return strings.Split(name, "/")[0] }))
	// A repeated name is numbered by the order in which it runs.
	if len(leaves) == 1 && !strings.Contains(leaves[0], "#") {
		pattern = strings.Join(each(strings.Split(leaves[0], "/"), func(level string) string { return exactly([]string{level}) }), "/")
	}
	for _, file := range w.files {
		if strings.HasSuffix(file, "_test.go") {
			targets = append(targets, dotted(path.Dir(file)))
		}
	}
	return []string{"-run=" + pattern}, unique(targets)
}
