package testrun

import (
	"strings"

	"timemachine/internal/base/disk"
)

var maven = runner{
	name: "maven", language: "java", behind: "mvn mvnw", read: readMaven, pick: pickMaven,
	alarms: []string{"[ERROR] Tests run: 2, Failures: 1, Errors: 0, Skipped: 0", "[INFO] BUILD FAILURE", "[ERROR] Failed to execute goal"},
}

func readMaven(r *report, lines []string) {
	var entries []string
	telling, listing, named := false, false, false
	for _, line := range lines {
		text, logged := cutAny(line, "[ERROR]", "[INFO]", "[WARNING]")
		text = strings.TrimSpace(text)
		if !logged {
			text = line
		}
		switch {
		case strings.HasPrefix(text, "Tests run: ") && strings.Contains(text, ", Skipped: "):
			r.seen, telling, listing = true, false, false
			if failed, skipped := after(text, "Failures:")+after(text, "Errors:"), after(text, "Skipped:"); !strings.Contains(text, "Time elapsed") {
				r.summary(max(after(text, "run:")-failed-skipped, 0), failed, skipped)
			}
			if r.failed == 0 && strings.Contains(text, "Flakes: ") { // they passed when they were run again
				r.acquit()
			}
		case strings.HasSuffix(text, "<<< FAILURE!") || strings.HasSuffix(text, "<<< ERROR!"):
			r.fail(surefireName(text))
			r.seen, telling, named = true, true, true
		case logged && among(text, "Failures: Errors:"):
			listing = true
		case listing && strings.HasPrefix(line, "[ERROR]   ") && !strings.HasPrefix(text, "Run "):
			entries = append(entries, text)
		case logged && text == "BUILD SUCCESS":
			r.allClears++
		case logged && containsAny(text, "No tests were executed!", "No tests matching pattern", "No tests to run.", "Tests are skipped."):
			r.seen, r.empty = true, true
		case logged && strings.HasPrefix(text, "COMPILATION ERROR"), logged && strings.Contains(text, "The forked VM terminated"):
			r.crash()
		case strings.HasPrefix(line, "[ERROR]") && strings.Contains(text, ".java:["):
			file, rest, _ := strings.Cut(text, ":[")
			n, _, _ := number(rest)
			r.crash()
			r.point(file, n)
			r.say(text)
		case logged && strings.HasPrefix(text, "Failed to execute goal") && !r.empty:
			if r.bad, r.about = true, nil; len(r.message) == 0 && len(entries) == 0 {
				r.say(text)
			}
			r.seen = r.seen || strings.Contains(text, "surefire")
		case logged:
			telling = false
		case telling:
			r.javaDetail(line)
		}
	}
	if named {
		return
	}
	for _, entry := range entries {
		r.fail(entry[:strings.IndexAny(entry+" ", ": ")])
		r.say(entry)
	}
}

// surefireName gives "Class.method" for "method(pkg.Class)  Time elapsed", and for version 3's "pkg.Class.method -- Time elapsed".
func surefireName(line string) string {
	name, _, _ := strings.Cut(line, " Time elapsed")
	name = strings.TrimRight(name, " -")
	head, args, _ := strings.Cut(name, "(")
	if !strings.Contains(head, ".") && strings.HasSuffix(args, ")") {
		return strings.TrimSuffix(args[strings.LastIndexByte(args, '.')+1:], ")") + "." + head
	}
	if i := strings.LastIndexByte(head, '.'); i > 0 {
		return name[strings.LastIndexByte(head[:i], '.')+1:]
	}
	return name
}

func pickMaven(w wanted) (options, targets []string) {
	methods := each(w.names, func(name string) string { return strings.Replace(name[:strings.IndexAny(name+"(", "([")], ".", "#", 1) })
	if containsAny(strings.Join(methods, ""), " ") {
		return nil, nil
	}
	// The other modules of a build have no such test.
	return []string{"-Dtest=" + strings.Join(unique(methods), ","), "-Dsurefire.failIfNoSpecifiedTests=false", "-DfailIfNoTests=false"}, nil
}

// javaDetail is detail for a stack trace, whose frames name a package and a file without its folder.
func (r *report) javaDetail(line string) {
	method, at, isFrame := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "at "), "(")
	if !isFrame || !strings.HasPrefix(strings.TrimSpace(line), "at ") {
		r.say(line)
		return
	}
	file, n, _ := strings.Cut(at, ":")
	parts := strings.Split(method[strings.LastIndexByte(method, '/')+1:], ".")
	if hasPrefix(method, "java.", "jdk.", "org.junit.", "org.apache.maven.", "org.gradle.") || len(parts) < 2 {
		return
	}
	r.say(line)
	r.pointInPackage(strings.Join(parts[:len(parts)-2], "/"), file, after(n, ""))
}

func (r *report) pointInPackage(pkg, file string, line int) {
	for _, sources := range [...]string{"src/main/java/", "src/test/java/", "src/main/kotlin/", "src/test/kotlin/"} {
		if name := join(sources+pkg, file); len(r.message) < 2*maxMessage && disk.Exists(join(r.dir, name)) {
			r.point(name, line)
		}
	}
}

var gradle = runner{name: "gradle", language: "java", behind: "gradle gradlew", read: readGradle, roll: rollGradle, pick: pickGradle, alarms: []string{"BUILD FAILED in 1s"}}

// readGradle has counts only for a failure: Gradle prints none for a pass.
func readGradle(r *report, lines []string) {
	telling, ran := false, false
	for _, line := range lines {
		task, isTask := strings.CutPrefix(line, "> Task ")
		task, state, _ := strings.Cut(task, " ")
		task = task[strings.LastIndexByte(task, ':')+1:]
		switch name, failed := strings.CutSuffix(line, " FAILED"); {
		case isTask && strings.HasPrefix(task, "compile") && state == "FAILED":
			r.crash()
		case isTask:
			if telling = false; task == "test" || strings.HasSuffix(task, "Test") && !strings.HasPrefix(task, "check") {
				idle := state == "NO-SOURCE" || state == "SKIPPED"
				r.seen, r.empty, ran = true, r.empty || idle, ran || !idle
			}
		case failed && strings.Contains(name, " > ") && line[0] != ' ':
			r.fail(name)
			r.seen, telling = true, true
		case containsAny(line, " tests completed, ", " test completed, "):
			failed, skipped := tally(line, "failed"), tally(line, "skipped")
			r.summary(max(tally(line, "test tests")-failed-skipped, 0), failed, skipped)
			telling = false
		case strings.Contains(line, "No tests found for given includes"):
			r.summary(0, 0, 0)
		case strings.HasPrefix(line, "BUILD SUCCESSFUL in ") && ran:
			r.good, r.summaries, r.allClears = true, r.summaries+1, r.allClears+1
		case strings.HasPrefix(line, "BUILD FAILED in "):
			r.bad = r.bad || !r.counted || r.passed > 0
		case strings.Contains(line, ".java:") && strings.Contains(line, ": error: ") && line[0] != ' ', strings.HasPrefix(line, "e: file://"):
			r.crash()
			r.detail(line)
		case telling && line[0] == ' ':
			r.javaDetail(line)
		}
	}
}

// rollGradle reads what a build prints if its testLogging asks for it.
func rollGradle(lines []string, note noter) {
	for _, line := range lines {
		if name, ok := strings.CutSuffix(line, " PASSED"); ok && strings.Contains(name, " > ") {
			note(name, Passed)
		} else if name, ok := strings.CutSuffix(line, " SKIPPED"); ok && strings.Contains(name, " > ") {
			note(name, Skipped)
		}
	}
}

func pickGradle(w wanted) (options, targets []string) {
	for _, name := range unique(w.names) {
		class, method, _ := strings.Cut(name, " > ")
		if method = method[:strings.IndexAny(method+"(", "([")]; method == "" || strings.Contains(class+method, " ") {
			return nil, nil // a display name
		}
		options = append(options, "--tests="+class+"."+method)
	}
	return options, nil
}
