package testrun

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"timemachine/internal/session/timeline"
)

func verdict(run Run) string {
	if got := Read(run); got != nil {
		return strings.TrimSpace(got.Runner + " " + got.Verdict)
	}
	return "no run"
}

func TestLines(t *testing.T) {
	for want, lines := range map[string][]string{
		"pytest fail": {
			"uv run --with x pytest", "timeout -k 5 60 .venv/bin/python3.12 -W error -m pytest", "A=1 env B=2 poetry run pytest",
			`T="pytest -q"; $T`, "bash -lc 'cd a && pytest'", "$PYTHON -m coverage run -m pytest", "time (cd a; pytest)",
			"cat > t.py <<'E'\nx = (\nE\npytest", "set -o pipefail; pytest | tail",
		},
		"go fail":     {"go -C a test", "go list ./... | xargs -n 1 go test", "/usr/local/go/bin/go test -run X", "go vet . && go test ."},
		"cargo fail":  {"cargo +nightly test"},
		"jest fail":   {"npx --yes jest@30", "yarn jest", "node_modules/.bin/jest", "pnpm exec jest"},
		"pytest none": {"pytest | tail", "pytest; false", "pytest &"},
		"fail": {
			"npm t", "npm run test:unit", "pnpm --filter web test", "make -j4 -C a test", "make check", "./run_tests.sh", "mvn -q test",
			"./gradlew :app:test", "python manage.py test", "dotnet test", "tox", "node a.test.js",
		},
		"no run": {
			"echo pytest", "which pytest", "command -v pytest", "npm install test", "npm run build", "make", "make -n test", "make build-tests",
			"go test -c", "go test -list .", "cargo test --no-run", "pytest --co", "git commit -m 'go test'", "cat <<E\npytest\nE",
			"python -c 'import test'", "node build.js test/a", "mkdir test", "npm i -D jest", "pytest '", "",
		},
	} {
		for _, line := range lines {
			if got := verdict(Run{Command: line, Exit: new(1)}); got != want {
				t.Errorf("%q: got %s, want %s", line, got, want)
			}
		}
	}
}

func TestVerdicts(t *testing.T) {
	const ok = "ok  \tshop/a\t0.1s\n"
	for _, c := range []struct {
		run  Run
		want string
	}{
		{Run{Command: "mvn test", Exit: new(0)}, "pass"},
		{Run{Command: "mvn test | tail -1", Exit: new(0)}, "none"},
		{Run{Command: "pytest", Exit: new(127)}, "pytest none"},
		{Run{Command: "cd x && pytest", Exit: new(1), Output: "bash: cd: x: No such file or directory"}, "pytest none"},
		{Run{Command: "go test ./...", Background: true, Output: ok}, "go none"},
		{Run{Command: "go test ./...", Interrupted: true, Output: ok}, "go none"},
		{Run{Command: "go test ./...", Exit: new(137), Output: ok}, "go fail"},
		{Run{Command: "go test ./... | head -1", Exit: new(0), Output: ok}, "go none"},
		{Run{Command: "go test ./... | grep ^ok", Exit: new(0), Output: ok}, "go none"},
		{Run{Command: "go test ./... 2>&1 | grep -vi fail | tail", Exit: new(0), Output: ok}, "go none"},
		{Run{Command: "go test ./... | grep 'ok|FAIL'", Exit: new(0), Output: ok}, "go none"},
		{Run{Command: `go test ./... | grep 'ok\|FAIL'`, Exit: new(0), Output: ok}, "go pass"},
		{Run{Command: "go test ./... | grep -A 3 -E '^(ok|FAIL)'", Exit: new(0), Output: ok}, "go pass"},
		{Run{Command: "go test ./... | grep -v 'no test files'; grep x y", Exit: new(0), Output: ok}, "go pass"},
		{Run{Command: "set -o pipefail; go test ./... | grep ^ok", Exit: new(0), Output: ok}, "go pass"},
		{Run{Command: "npm test | grep '^# pass'", Exit: new(0), Output: "# pass 2"}, "node:test none"},
		{Run{Command: "cargo test | grep 'result: ok'", Exit: new(0), Output: "test result: ok. 1 passed; 0 failed"}, "cargo none"},
		{Run{Command: "cargo test | grep passed", Exit: new(0), Output: "test result: ok. 1 passed; 0 failed"}, "cargo pass"},
		{Run{Command: "cargo test | head -5", Exit: new(0), Output: "running 1 test\ntest a ... ok\n\ntest result: ok. 1 passed; 0 failed"}, "cargo none"},
		{Run{Command: "sed -i s/a/b/ gone.go && go test", Exit: new(2), Output: "sed: can't read gone.go"}, "go none"},
		{Run{Command: "node --test", Exit: new(0), Output: "ℹ pass 2\nℹ fail 0\n✖ failing tests:\n✖ later (0.7ms) # TODO\n  AssertionError"}, "node:test pass"},
		{Run{Command: "go test -v", Output: "=== RUN   TestA\n    a_test.go:3: got\n        --- FAIL: TestInner (0.00s)\n--- PASS: TestA (0.00s)\nPASS\n" + ok}, "go pass"},
		{Run{Command: "go test ./... && false", Exit: new(1), Output: ok}, "go pass"},
		{Run{Command: "rspec | tail -1", Exit: new(0), Output: "2 examples, 0 failures, 1 error occurred outside of examples"}, "rspec fail"},
		{Run{Command: "./ci.sh", Exit: new(0), Output: ok}, "go pass"},
		{Run{Command: "./ci.sh", Exit: new(1), Output: "FAIL"}, "no run"},
		{Run{Command: "pnpm -r test | cat", Exit: new(0), Output: "apps/a test: Tests:       1 failed, 1 total"}, "jest fail"},
	} {
		if got := verdict(c.run); got != c.want {
			t.Errorf("%+v: got %s, want %s", c.run, got, c.want)
		}
	}
}

// Each line exits with 0 and prints only passes. That is a pass only if a failure would have shown.
func TestAHiddenStatusNeedsEvidence(t *testing.T) {
	const (
		goOK     = "ok  \tshop/a\t0.1s\n"
		pytestOK = "4 passed in 0.1s\n"
		jestOK   = "Tests:       4 passed, 4 total\n"
	)
	for _, c := range []struct {
		output     string
		pass, none []string
	}{
		{goOK, []string{
			"go test ./... || true", "go test ./... || go test -v ./...", "go test ./... 2>&1 | tee log | tail -1", "go test ./... | head -n 40",
			"go test ./... | cut -c1-200", "go test ./... >log 2>&1; tail -n 5 log", `out=$(go test ./...); echo "$out"`, "(cd a && go test ./...) | tail -1",
			"go test ./a | awk /^ok/", "set -o pipefail; go test ./... | sed /FAIL/d", "go test ./... >log && grep ^ok log", "go test ./... | grep -E 'ok|FAIL' | tail -1",
		}, []string{
			"go test ./a || go test ./b", "go test ./a >/dev/null; go test ./b", "go test ./a; go test ./b", "test -d b && go test ./b; go test ./a",
			"go test ./... | sed /FAIL/d", "go test ./... | awk /^ok/", "go test ./... | ./tidy", "go test ./... | sort | tail -1", "go test ./a ./b | sed -n 1p",
			"go test ./... | grep --invert-match FAIL", "go test ./... | grep -m1 .", `go test ./... | grep -v "$NOISE"`, "go test -json ./... | tail -1", "go test ./... | head -c 500", "go test ./... | head -40 | tail -1",
			"go test ./... | grep -E '^(ok|--- FAIL)'", `go test ./... | grep -P 'ok|FAIL\t' | tail -1`, "go test ./... | (grep ok)",
			`go test ./... | while read l; do echo "$l"; break; done`, "go test ./... >log; grep ^ok log", "{ go test ./...; } >log; head -1 log",
			`out=$(go test ./...); echo "$out" | grep ^ok`, "bash -c 'go test ./...; echo' | grep ^ok", "(go test ./...; date) | grep ^ok",
			"for p in a b; do go test ./$p; done | tail -1", "set -e; go test ./... >log && date; grep ^ok log",
		}},
		{goOK + goOK, []string{"go test ./a; go test ./b", "go test ./a | tail -1; go test ./b | tail -1"},
			[]string{"go test ./a/... || go test ./b", "(go test ./a; go test ./b/...) | tail -2", "go test ./a/... | grep ok; go test ./b/..."}},
		{pytestOK, []string{"pytest | sed -n '$p'", "pytest | grep passed", "pytest >/dev/null || python -m pytest"},
			[]string{"pytest | grep -o '[0-9]* passed.*'", "pytest a | grep passed; pytest b | grep passed", "for d in a b; do pytest $d; done | grep passed"}},
		{pytestOK + pytestOK, []string{"pytest a | grep passed; pytest b | grep passed"}, nil},
		{jestOK, []string{"jest 2>&1 | grep -E 'Tests:|FAIL'"}, []string{"jest 2>&1 | grep Tests:"}},
		{"Test Suites: 1 passed, 1 total\n" + jestOK, []string{"jest 2>&1 | awk /total/"}, nil},
		{"# pass 2\n", nil, []string{"node --test | sed -n /pass/p"}},
		{"# pass 2\n# fail 0\n", []string{"node --test | awk /^#/"}, nil},
		{"  2 passing (4ms)\n", []string{"mocha | tail -1"}, []string{"mocha | head -1", "mocha | awk /passing/"}},
		{"", []string{"mvn -q test && gradle test"}, []string{"true || go test", "mvn -q test; gradle test", "(set -e; date); mvn -q test; date"}},
	} {
		for want, lines := range map[string][]string{timeline.Pass: c.pass, timeline.NoVerdict: c.none} {
			for _, line := range lines {
				if got := Read(Run{Command: line, Output: c.output, Exit: new(0)}); got == nil || got.Verdict != want {
					t.Errorf("%q printing %q: got %+v, want %s", line, c.output, got, want)
				}
			}
		}
	}
}

func TestFailuresAreMaskedAndBounded(t *testing.T) {
	var out strings.Builder
	for i := range 500 {
		fmt.Fprintf(&out, "--- FAIL: Test%d/password=hunter2 (0.00s)\n    a_test.go:%d: API_KEY=hunter2\n", i, i+1)
	}
	got := Read(Run{Command: "go test", Output: out.String()})
	if *got.Failed != 500 || len(got.Failing) != maxFailing || len(got.Locations) != maxLocations || len(got.Message) > maxMessage {
		t.Errorf("%d failed, %d names, %d locations, %d bytes", *got.Failed, len(got.Failing), len(got.Locations), len(got.Message))
	}
	if strings.Contains(fmt.Sprint(got), "hunter2") || got.Locations[1] != (timeline.Location{Path: "a_test.go", Line: 2}) {
		t.Errorf("got %+v", got)
	}
}

func TestOutputFile(t *testing.T) {
	long, fifo := filepath.Join(t.TempDir(), "long"), filepath.Join(t.TempDir(), "fifo")
	text := "--- FAIL: TestFirst (0s)\n" + strings.Repeat(strings.Repeat("x", 1023)+"\n", 9<<10) + "--- FAIL: TestLast (0s)\n"
	if os.WriteFile(long, []byte(text), 0o600) != nil || syscall.Mkfifo(fifo, 0o600) != nil {
		t.Fatal("cannot make the files")
	}
	for file, want := range map[string][]string{long: {"TestFirst", "TestLast"}, fifo: {"TestOwn"}, long + "-gone": {"TestOwn"}} {
		if got := Read(Run{Command: "go test", Output: "--- FAIL: TestOwn (0s)", OutputFile: file}); !slices.Equal(got.Failing, want) {
			t.Errorf("%s: got %q, want %q", file, got.Failing, want)
		}
	}
}

func TestCovers(t *testing.T) {
	for _, c := range []struct {
		failed, name, file string
		yes, no            []string
	}{
		{
			"pytest -q | tail", "tests/test_a.py::test_x", "tests/test_a.py",
			[]string{"python -m pytest -v --tb short", "cd /p && pytest tests/", "pytest tests/test_a.py::test_x", "pytest -k 'y or test_x'", "cd tests; pytest", "make test"},
			[]string{"pytest tests/test_b.py", "pytest tests/test_a.py::test_xy", "pytest -k 'not test_x'", "pytest -m fast", "cd b && pytest", "go test ./...", "npm test", "ls"},
		},
		{
			"go test ./...", "TestA/b", "a/a_test.go",
			[]string{"go test -v -count 1 ./... 2>&1", "go test ./a", "cd /p/a && go test", "go test /p/a", "cd a && go test", "go test -run 'TestA$' ./a/..."},
			[]string{"go test", "go test ./b", "cd /q && go test ./...", "go test ./a >/dev/null; go test ./b", "go test -run TestA/c ./...", "go test -short ./...", "go test -skip A ./..."},
		},
		{"go test -tags db ./a", "TestA", "a/a_test.go", []string{"go test -tags=db ./..."}, []string{"go test ./..."}},
		{
			"npm test", "cart › adds", "test/cart.test.js",
			[]string{"npm run test -- --verbose", "npx jest", "npx jest cart", "npx jest -t 'cart adds'"},
			[]string{"npm test -- tax", "npm run test:unit", "npx jest -t other", "cd web && npm test"},
		},
		{"cargo test", "cart::two", "src/cart.rs", []string{"cargo test -q cart", "cargo nextest run"}, []string{"cargo test tax", "cargo test --doc"}},
	} {
		for _, line := range slices.Concat(c.yes, c.no) {
			if got := Scope(line, "/p", "").Covers(Scope(c.failed, "/p", ""), []string{c.name}, []string{c.file}); got != slices.Contains(c.yes, line) {
				t.Errorf("%q covers %q: got %v", line, c.failed, got)
			}
		}
	}
}

func TestNodeDotsNameTestsAndNotSuites(t *testing.T) {
	const out = "X.XX\n\nFailed tests:\n\n✖ adds (2.3ms)\n  AssertionError\n✖ later (0.2ms) # TODO\n  AssertionError\n✖ cart (6.1ms)\n  '1 subtest failed'\n"
	if got := Read(Run{Command: "node --test --test-reporter=dot | tail -30", Output: out}); !slices.Equal(got.Failing, []string{"adds"}) {
		t.Errorf("got %q", got.Failing)
	}
}
