package prove

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"timemachine/internal/session/testrun"
	"timemachine/internal/session/timeline"
)

// JudgeExit reads an exit status as git bisect run does.
func JudgeExit(exit int) (Outcome, error) {
	const cannotTest, signalled = 125, 128
	switch {
	case exit == 0:
		return Outcome{Verdict: Pass}, nil
	case exit == cannotTest:
		return Outcome{Verdict: Skip, Why: "exit status 125"}, nil
	case exit > 0 && exit < signalled:
		return Outcome{Verdict: Fail}, nil
	}
	return Outcome{}, &Unproven{Reason: fmt.Sprintf("the command ended with status %d, which stops the search; have it exit with 1 if that is the symptom", exit)}
}

// JudgeEach judges each of the tests by itself. passed says whether the run shows that a test ran and passed.
func JudgeEach(recorded *timeline.Test, results testrun.Results, tests []string, passed func(test string) bool) Outcome {
	run := results.Test
	o := JudgeTests(recorded, run)
	if len(tests) == 0 || run == nil {
		return o
	}
	// A recorded message of several failures is cut, and does not say which test had which error.
	several := len(recorded.Failing) > 1 || len(run.Failing) > 1
	o.Tests, o.Errors = map[string]Verdict{}, map[string][]string{}
	for _, test := range tests {
		switch failed := slices.Contains(run.Failing, test); {
		case slices.Contains(o.Failing, test), failed && several && (recorded.Broken || !run.Broken):
			o.Tests[test], o.Errors[test] = Fail, errorKinds(results.Of(test).Message)
		case !failed && passed(test):
			o.Tests[test] = Pass
		default:
			o.Tests[test], o.Why = Skip, cmp.Or(o.Why, "the test did not run")
		}
	}
	return o
}

// JudgeTests says whether a run shows the recorded failure. Any other failure is a skip.
func JudgeTests(recorded, run *timeline.Test) Outcome {
	switch {
	case run == nil || run.Verdict == timeline.NoVerdict:
		return Outcome{Verdict: Skip, Why: "no test result"}
	case run.Verdict == timeline.Pass:
		return Outcome{Verdict: Pass}
	case len(stableLines(recorded.Message)) == 0 && (len(recorded.Failing) == 0 || recorded.Broken && run.Broken):
		// A filter dropped the error, so the bad state's own is what others are held against.
		return Outcome{Verdict: Fail, Tests: map[string]Verdict{}, Errors: map[string][]string{"": {cmp.Or(firstError(run.Message), "no message")}}}
	case run.Broken && (!recorded.Broken || len(run.Failing) == 0 && len(recorded.Failing) > 0):
		return Outcome{Verdict: Skip, Why: "it does not build or load"}
	}
	same := slices.DeleteFunc(slices.Clone(run.Failing), func(name string) bool { return !slices.Contains(recorded.Failing, name) })
	named := len(recorded.Failing) > 0
	if run.Broken != recorded.Broken || named && len(same) == 0 || (recorded.Broken || !named) && !sameError(recorded.Message, run.Message) {
		return Outcome{Verdict: Skip, Why: "a different failure"}
	}
	if kind := otherKind(errorKinds(recorded.Message), errorKinds(run.Message)); kind != "" && recorded.Message != "" {
		return Outcome{Verdict: Skip, Why: "a different failure: " + kind}
	}
	return Outcome{Verdict: Fail, Failing: same}
}

// otherKind returns an error that makes a failure another than it was, or "".
// Where nothing is compiled, half-finished code fails inside the very same tests.
func otherKind(was, kinds []string) string {
	if slices.ContainsFunc(kinds, func(kind string) bool { return slices.Contains(was, kind) }) {
		return ""
	}
	for _, kind := range kinds {
		if len(was) > 0 || !strings.HasPrefix(kind, "Assertion") {
			return kind
		}
	}
	return ""
}

// errorKinds lists the exceptions, such as ReferenceError, and the panics that a message names.
// A failed assertion need not name one.
func errorKinds(message string) (kinds []string) {
	for line := range strings.Lines(message) {
		if strings.HasPrefix(line, "panic: ") {
			kinds = append(kinds, "panic")
		}
		for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return !unicode.IsLetter(r) }) {
			exception := strings.HasSuffix(word, "Error") || strings.HasSuffix(word, "Exception")
			if exception && word != "Error" && unicode.IsUpper(rune(word[0])) && !strings.HasPrefix(word, "Test") {
				kinds = append(kinds, word)
			}
		}
	}
	return kinds
}

// sameError reports whether a run repeats the recorded error.
func sameError(recorded, run string) bool {
	first := firstError(recorded)
	return slices.Contains(stableLines(run), first) || first == firstError(run)
}

// firstError is a message's first line that says "error" or "panic", else its first that is no heading.
func firstError(message string) string {
	lines := stableLines(message)
	if len(lines) == 0 {
		return ""
	}
	i := slices.IndexFunc(lines, func(line string) bool {
		return strings.Contains(strings.ToLower(line), "error") || strings.HasPrefix(line, "panic")
	})
	return lines[max(i, 0)]
}

// stableLines returns a message's lines without the words that hold positions, times and addresses.
func stableLines(message string) (lines []string) {
	for line := range strings.Lines(message) {
		words := slices.DeleteFunc(strings.Fields(line), func(word string) bool { return strings.ContainsFunc(word, unicode.IsDigit) })
		if len(words) > 0 && words[0] != "#" && words[0] != "FAIL" {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return lines
}
