package testrun

import (
	"regexp"
	"strings"

	"timemachine/internal/base/secret"
	"timemachine/internal/session/timeline"
)

// Fate is what became of one test.
type Fate int

// Where several tests share a name, the latest of these that any of them met stands for all.
const (
	Unknown Fate = iota // nothing says that it ran
	Passed
	Skipped
	Failed
)

func (f Fate) String() string { return [...]string{"unknown", "passed", "skipped", "failed"}[f] }

// Result is what a run says of one test.
type Result struct {
	Fate Fate
	// Message is the beginning of its own failure text, masked.
	Message string
	// Count is how many tests of that name reported. Those that failed count as one.
	Count int
}

// Results is a run's report, test by test.
type Results struct {
	// Test is what Read returns.
	Test *timeline.Test
	// NamesPasses says that the output names passing tests, so that an unknown one did not run.
	NamesPasses bool

	byName   map[string]Result
	started  []invocation
	panicked bool
}

// ReadResults is Read for callers that ask about single tests.
func ReadResults(run Run) Results {
	all := Results{byName: map[string]Result{}}
	total, lines := read(run, map[string][]byte{})
	if total == nil {
		return all
	}
	all.Test, all.started = total.test(), total.started
	all.panicked = Panicked(all.Test, run.Output)
	for _, r := range total.heard {
		if r.roll == nil {
			continue
		}
		r.roll(lines, func(name string, fate Fate) {
			key := testKey(name)
			all.byName[key] = Result{Fate: max(fate, all.byName[key].Fate), Count: all.byName[key].Count + 1}
			all.NamesPasses = true
		})
	}
	for key := range total.fell {
		message, _, _ := secret.MaskHead(strings.TrimSpace(string(total.told[key])), maxMessage)
		if message == "" && len(total.fell) == 1 {
			message = all.Test.Message
		}
		all.byName[key] = Result{Failed, message, all.byName[key].Count + 1}
	}
	return all
}

// Of returns what became of a test, which is named as in timeline.Test.Failing.
func (all Results) Of(name string) Result {
	result, known := all.byName[testKey(name)]
	if method, _, isSubTest := strings.Cut(name, ") "); !known && isSubTest && all.Test != nil && all.Test.Runner == unittest.name {
		// A subTest is heard of only when it fails.
		if whole := all.byName[testKey(method+")")]; whole.Fate != Failed {
			result = whole
		}
	} else if !known {
		result = all.ofSuite(name)
	}
	switch {
	case result.Fate == Passed && all.Test.Broken && !all.panicked && !containsAny(name, ".py::", ".js > ", ".ts > ", "sx > ", ".mjs > "):
		// The name does not say where the test is, so it may be a namesake of one that did not load.
		return Result{}
	case result.Fate == Unknown && !all.NamesPasses && all.passedAlone(name):
		return Result{Fate: Passed, Count: *all.Test.Passed}
	}
	return result
}

// mochaHook matches the name under which a hook fails: its suite, and the test that it ran for.
var mochaHook = regexp.MustCompile(`^(.*)"(?:before|after) (?:all|each)" hook.*?(?: for "(.*)")?$`)

// unittestHook matches the same of unittest: its class or module.
var unittestHook = regexp.MustCompile(`^(?:setUp|tearDown)(?:Class|Module) (\(.*)\)$`)

// ofSuite is for a suite or a hook, which is named only when it fails. It passed if tests in it ran, and none failed.
func (all Results) ofSuite(name string) (result Result) {
	suite, test, within := testKey(name)+" ", "", strings.HasPrefix
	if m := mochaHook.FindStringSubmatch(testKey(name)); m != nil {
		suite, test = m[1], m[2]
	} else if m := unittestHook.FindStringSubmatch(name); m != nil {
		suite, within = m[1], func(key, suite string) bool { return containsAny(key, suite+".", suite+")") }
	} else if !strings.Contains(name, " > ") {
		return result
	}
	for key, of := range all.byName {
		switch {
		case !within(key, suite):
		case of.Fate == Failed:
			return Result{}
		case of.Fate == Passed && strings.HasSuffix(key, test):
			result = Result{Fate: Passed, Count: result.Count + 1}
		}
	}
	return result
}

// Panicked reports whether a Go run is broken only in that a test took it down. Its tests can still be judged one by one.
func Panicked(t *timeline.Test, output string) bool {
	return t.Broken && (t.Runner == goTest.name || t.Runner == gotestsum.name) && len(t.Failing) > 0 && !containsAny(t.Message+output, "[build failed]", "[setup failed]")
}

// passedAlone reports whether the line selects just this test, and counted nothing but passes.
func (all Results) passedAlone(name string) bool {
	t := all.Test
	if t == nil || t.Verdict != timeline.Pass || t.Passed == nil || *t.Passed == 0 || *t.Skipped > 0 || len(all.started) != 1 {
		return false
	}
	in := all.started[0]
	r := in.tool()
	if r == nil || r.pick == nil || len(in.names) > 1 {
		return false
	}
	options, _ := r.pick(wanted{names: []string{name}})
	return len(options) > 0 && subset(options, in.Words)
}

// testKey is the same for each way in which a runner's reporters spell one test.
func testKey(name string) string {
	name, _, _ = secret.MaskHead(strings.TrimSpace(name), maxName)
	// Older stores hold Node's names with TAP's escapes.
	return spaced(strings.ReplaceAll(name, `\`, ""))
}

// spaced joins a test's name to those of its suites with spaces alone.
func spaced(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(name, " › ", " "), " > ", " ")
}

// A noter takes the name of a test that passed or was skipped.
type noter func(name string, fate Fate)

// rollTree reads tests that are listed below their suites, each level two spaces deeper.
// mark returns a test's name and fate, or "" for a suite. Failed tests are left to the runner's reader.
func rollTree(lines []string, note noter, mark func(text string) (string, Fate)) {
	var suites []string
	for _, line := range lines {
		text := strings.TrimLeft(line, " ")
		indent := len(line) - len(text)
		depth := indent/2 - 1
		if depth < 0 || indent%2 == 1 || depth > len(suites) {
			continue // a test printed it
		}
		switch name, fate := mark(text); {
		case name == "":
			suites = append(suites[:depth], text)
		case fate != Failed:
			note(strings.Join(append(suites[:depth:depth], name), " "), fate)
		}
	}
}

// cutAny returns what follows the first of the prefixes that s has.
func cutAny(s string, prefixes ...string) (string, bool) {
	for _, prefix := range prefixes {
		if rest, ok := strings.CutPrefix(s, prefix); ok {
			return rest, true
		}
	}
	return "", false
}
