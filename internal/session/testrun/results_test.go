package testrun

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"timemachine/internal/session/timeline"
)

func writeFiles(t *testing.T, files map[string]string) (root string) {
	root = t.TempDir()
	for name, text := range files {
		name = filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func (s sample) results(root string) Results {
	return ReadResults(Run{Command: s.Command, Root: root, Output: s.Stdout + "\n" + s.Stderr, Exit: &s.Exit})
}

func named(t *testing.T, name string) sample {
	all := samples(t)
	return all[slices.IndexFunc(all, func(s sample) bool { return s.name == name })]
}

func TestEachFailingTestHasFailed(t *testing.T) {
	for _, s := range samples(t) {
		results := s.results(sampleRoot)
		for _, name := range s.Want.Failing {
			if got := results.Of(name); got.Fate != Failed {
				t.Errorf("%s: %q: %+v", s.name, name, got)
			}
		}
		if got := results.Of("no such test"); got.Fate != Unknown {
			t.Errorf("%s: a test that does not exist: %+v", s.name, got)
		}
	}
}

func TestWhatBecameOfOneTest(t *testing.T) {
	for _, c := range []struct {
		sample, test string
		want         Fate
		says, not    string
	}{
		{"pytest-prints-summary-fail", "test_b.py::TestCart::test_ok", Passed, "", ""},
		{"pytest-prints-summary-fail", "test_b.py::TestCart::test_total", Failed, "50 == 100", "KeyError"},
		{"pytest-prints-summary-fail", "test_b.py::test_tax", Failed, "KeyError", "50 == 100"},
		{"pytest-prints-summary-pass", "test_x.py::test_y", Unknown, "", ""},
		{"jest-roll", "cart › prices one item", Passed, "", ""},
		{"jest-roll", "cart › ships", Skipped, "", ""},
		{"jest-coverage-threshold", "cart › bulk › multiplies (by quantity)", Passed, "", ""},
		{"vitest-roll", "v/b.test.mjs > cart > prices one item", Passed, "", ""},
		{"vitest-roll", "v/b.test.mjs > cart > ships", Skipped, "", ""},
		{"mocha-roll", "cart adds", Passed, "", ""},
		{"mocha-roll", "cart ships", Skipped, "", ""},
		{"node-tap-fail", "prices one item", Passed, "", ""},
		{"node-spec-fail", "prices one item", Passed, "", ""},
		{"tap-fail", "cart", Failed, "expected: 100", ""},
		{"playwright-fail", "[api] › e2e/cart.spec.js › settles", Passed, "", ""},
		{"playwright-fail", "[api] › e2e/cart.spec.js › cart › ships", Skipped, "", ""},
		{"playwright-fail", "[api] › e2e/cart.spec.js › cart › multiplies (by quantity)", Failed, "Received: 50", "Received: 0"},
		{"cargo-abort", "d_never", Unknown, "", ""},
		{"maven-fail", "CartTest.taxes", Failed, "no rate", "expected"},
		{"maven-fail", "CartTest.pricesOne", Unknown, "", ""},
		{"gradle-fail", "CartTest > taxes", Failed, "IllegalState", "AssertionError"},
	} {
		got := named(t, c.sample).results(sampleRoot).Of(c.test)
		if got.Fate != c.want || !strings.Contains(got.Message, c.says) || c.not != "" && strings.Contains(got.Message, c.not) {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestMavenCountsConfirmALoneTest(t *testing.T) {
	s := named(t, "maven-pass")
	s.Command, _ = Narrow(Run{Command: "mvn test"}, nil, []string{"CartTest.pricesOne"})
	if all := s.results(sampleRoot); all.Of("CartTest.pricesOne").Fate != Passed || all.Of("CartTest.taxes").Fate != Unknown {
		t.Errorf("%s: %+v", s.Command, all)
	}
}

func TestJavaFramesAreFoundByPackage(t *testing.T) {
	const file = "src/test/java/shop/CartTest.java"
	got := named(t, "maven-fail").results(writeFiles(t, map[string]string{file: "class"})).Test
	if !slices.Contains(got.Locations, timeline.Location{Path: file, Line: 5}) {
		t.Errorf("got %+v", got.Locations)
	}
}

func TestNarrow(t *testing.T) {
	root := writeFiles(t, map[string]string{"package.json": `{"scripts": {"test": "tsc && jest", "test:node": "node --test t/", "test:lint": "jest && eslint ."}}`})
	for _, c := range []struct{ line, name, file, want string }{
		{"cd a && X=1 go test -run Old ./... 2>&1 | tail", "TestA/b.c", "a/p/x_test.go", `cd a && X=1 go test ./p -v '-run=^TestA$/^b\.c$' 2>&1 | tail`},
		{"go test . -args -x", "TestA", "", "go test . -v '-run=^TestA$' -args -x"},
		{"rtk pytest -q --env prod tests", "t.py::a[it's]", "", `rtk pytest -q --env prod "t.py::a[it's]" -rfEpx`},
		{"cargo test -q cart", "m::a", "", "cargo test -- m::a --exact"},
		{"node --test t/*.js", "a (b)", "t/a.test.js", `node --test '--test-name-pattern=^a \(b\)$' ./t/a.test.js`},
		{"npm test", "a › b", "a.test.js", "npm test -- a.test.js --verbose --reporters=default '--testNamePattern=^a b$'"},
		{"./gradlew test", "CartTest > taxes()", "", "./gradlew test --tests=CartTest.taxes"},
		{"npm run test:node", "a", "", ""},
		{"npm run test:lint", "a", "", ""},
		{"make test", "TestA", "", ""},
		{"pytest a && pytest b", "t.py::a", "", ""},
	} {
		if got, _ := Narrow(Run{Command: c.line, Root: root}, &timeline.Test{Files: []string{c.file}}, []string{c.name}); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.line, got, c.want)
		}
	}
}

func TestNarrowedLinesRunJustTheTest(t *testing.T) {
	root := writeFiles(t, map[string]string{
		"a.test.js": "const test = require('node:test')\ntest('a (#1)', () => { if (process.env.BAD) throw Error('x') })\ntest('b', () => { throw Error('y') })\n",
		"test_a.py": "import os, unittest\nclass T(unittest.TestCase):\n  def test_a(s):\n    'Says why.'\n    assert not os.environ['BAD']\n  def test_ab(s): assert 0\n",
	})
	for _, line := range []string{"node --test", "python3 -m unittest"} {
		if _, err := exec.LookPath(strings.Fields(line)[0]); err != nil {
			t.Skip(err)
		}
		run := func(line, bad string) Results {
			cmd := exec.CommandContext(t.Context(), "bash", "-c", line)
			cmd.Dir, cmd.Env = root, append(os.Environ(), "BAD="+bad)
			output, _ := cmd.CombinedOutput()
			return ReadResults(Run{Command: line, Root: root, Output: string(output), Exit: new(cmd.ProcessState.ExitCode())})
		}
		recorded := run(line, "1").Test
		if len(recorded.Failing) != 2 {
			t.Fatalf("%s: %+v", line, recorded)
		}
		narrow, _ := Narrow(Run{Command: line, Root: root}, recorded, recorded.Failing[:1])
		if got := run(narrow, ""); got.Test == nil || got.Test.Verdict != timeline.Pass || got.Of(recorded.Failing[0]).Fate != Passed {
			t.Errorf("%s: %+v", narrow, got)
		}
	}
}

func TestOutputSentToAFile(t *testing.T) {
	const summary = "1 failed, 2 passed in 0.1s\n"
	root := writeFiles(t, map[string]string{"a/log": "FAILED t.py::a - boom\n" + summary})
	read := func(line, output string, began time.Duration) *timeline.Test {
		return Read(Run{Command: line, Root: root, Output: output, Exit: new(0), Began: time.Now().Add(began)})
	}
	for line, output := range map[string]string{"cd a; pytest >log 2>&1; echo $?": "1", "pytest &>a/log; tail -1 a/log": summary} {
		if got := read(line, output, -time.Hour); len(got.Failing) != 1 || *got.Passed != 2 {
			t.Errorf("%s: %+v", line, got)
		}
	}
	for line, began := range map[string]time.Duration{
		"true || pytest >a/log": time.Hour, "pytest >>a/log; true": -time.Hour, "pytest >a/log &": -time.Hour, "pytest >a/log; date >a/log": -time.Hour,
	} {
		if got := read(line, "", began); got.Verdict != timeline.NoVerdict {
			t.Errorf("%s: %+v", line, got)
		}
	}
}

func TestWhatOutputCanHide(t *testing.T) {
	const (
		vitestOK = " Test Files  1 passed (1)\n      Tests  1 passed (1)\n"
		// These follow dotnet's published output, and are from no run.
		dotnetOK  = "Passed!  - Failed:     0, Passed:     2, Skipped:     0, Total:     2, Duration: 5 ms - A.dll (net8.0)\n"
		dotnetBad = "  Failed Shop.Cart.Tax [< 1 ms]\n  Error Message:\n   Assert.Equal() Failure\n"
	)
	for _, c := range []struct{ line, output, want string }{
		{"vitest run | grep -E 'Test|FAIL'", vitestOK, "vitest none"},
		{"vitest run 2>&1 | grep -E 'Test|Error'", vitestOK, "vitest pass"},
		{"vitest run | grep -E 'Files|Errors'", " Test Files  1 passed (1)\n     Errors  1 error", "vitest fail"},
		{"pytest -qs | tail", "=== 3 failed in 0.12s ===\nFAILED test_x.py::test_y - boom\n2 failed in 0.1s\n.\n1 passed in 0.01s", "pytest pass"},
		{"for d in a b; do pytest -q $d; done", "2 failed in 0.1s\n1 passed in 0.01s", "pytest fail"},
		{"pytest -q; cat old.log", "2 failed in 0.1s\n1 passed in 0.01s", "pytest fail"},
		{"pytest --cov | tail", "FAIL Required test coverage of 90% not reached. Total coverage: 50.00%\n1 passed in 0.01s", "pytest fail"},
		{"rtk pytest", "Pytest: 3 passed", "pytest pass"},
		{"doppler run -- pytest | tail", "1 failed in 0.1s", "pytest fail"},
		{"grep pytest old.log", "1 failed in 0.1s", "no run"},
		{"brew install pytest", "done", "no run"},
		{"npx playwright test | tail -1", "  1 passed (1.4s)", "playwright none"},
		{"dotnet test | tail", dotnetOK, "dotnet pass"},
		{"dotnet test | tail -1", dotnetOK, "dotnet none"},
		{"dotnet test | tail", dotnetBad + dotnetOK, "dotnet fail"},
		{"./t.sh | cat", "1..2\nok 1 - a\nBail out! no database", "tap fail"},
		{"./t.sh | cat", "1..2\nok 1 - a", "tap none"},
	} {
		if got := verdict(Run{Command: c.line, Output: c.output, Exit: new(0)}); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestWhatFailsUnderAnotherNameThanItPasses(t *testing.T) {
	const mocha = "\n  parse\n    ✔ reads\n    ✔ writes\n\n  2 passing (4ms)\n"
	const vitest = " ✓ a.test.js > parse > reads\n\n Test Files  1 passed (1)\n      Tests  1 passed (1)\n"
	const unittest = "test_a (shop.T.test_a) ... ok\n\n------\nRan 1 test in 0.001s\n\nOK\n"
	const panics = "=== RUN   TestA\n--- PASS: TestA (0.00s)\n=== RUN   TestB\n--- FAIL: TestB (0.00s)\npanic: no\nFAIL\tshop\t0.01s\n"
	for _, c := range []struct {
		command, output, name string
		want                  Fate
	}{
		{"mocha", mocha, `parse "before all" hook for "reads"`, Passed},
		{"mocha", mocha, `parse "after all" hook: close for "writes"`, Passed},
		{"mocha", mocha, `parse "before all" hook for "counts"`, Unknown},
		{"mocha", mocha, "parse", Unknown},
		{"python -m unittest -v", unittest, "setUpClass (shop.T)", Passed},
		{"python -m unittest -v", unittest, "setUpClass (shop.Tax)", Unknown},
		{"vitest run", vitest, "a.test.js > parse", Passed},
		{"vitest run", vitest, "a.test.js > pars", Unknown},
		{"go test -v ./...", panics, "TestA", Passed},
		{"go test -v ./...", panics + "FAIL\tshop/b [build failed]\n", "TestA", Unknown},
	} {
		if got := ReadResults(Run{Command: c.command, Output: c.output}).Of(c.name); got.Fate != c.want {
			t.Errorf("%s: %q: got %+v, want %s", c.command, c.name, got, c.want)
		}
	}
}

func TestPytestsErrorOfCollectionIsKnownWithoutItsHeading(t *testing.T) {
	got := Read(Run{Command: "pytest -q | tail -5", Output: "E   ImportError: no net\n=== short test summary info ===\nERROR tests/test_cart.py\n" +
		"!!!!! Interrupted: 1 error during collection !!!!!\n1 error in 2.04s\n"})
	if !got.Broken || got.Message != "E   ImportError: no net" {
		t.Errorf("got %+v", got)
	}
}
