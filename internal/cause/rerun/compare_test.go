package rerun

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"timemachine/internal/agent/claude"
	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

func TestOnlyMeasuredTimesAreTimings(t *testing.T) {
	for _, c := range []struct {
		a, b   string
		timing bool
	}{
		{"ok  \tshop\t0.012s", "ok  \tshop\t(cached)", true},
		{"--- FAIL: TestA (0.00s)", "--- FAIL: TestA (1.20s)", true},
		{"== 3 passed in 0.12s ==", "== 3 passed in 1.50s ==", true},
		{"✔ adds (0.81ms)", "✔ adds (12.1ms)", true},
		{"  ✓ adds", "  ✓ adds (3 ms)", true},
		{"# duration_ms 51.2", "# duration_ms 60", true},
		{"Time:        0.4 s, estimated 1 s", "Time:        0.7 s, estimated 2 s", true},
		{"real\t0m0.003s", "real\t0m1.200s", true},
		{"   Start at  10:00:01", "   Start at  11:30:02", true},
		{"   Duration  301ms (transform 20ms, tests 3ms)", "   Duration  1.2s (transform 9ms, tests 4ms)", true},
		{"3 passed in 0.12s", "4 passed in 0.12s", false},
		{"got 5s, want 3s", "got 6s, want 3s", false},
		{"Ran 3 tests in 0.001s", "Ran 3 tests in 0.020s", true},
		{"= 1 error in 61.12s (0:01:01) =", "= 1 error in 0.30s =", true},
		{"    Finished `test` profile target(s) in 0.31s", "    Finished `test` profile target(s) in 1m 02s", true},
		{"session expires in 30s", "session expires in 60s", false},
		{"retrying in 5s", "retrying in 10s", false},
		{"timeout: 30s", "timeout: 60s", false},
		{"found in 3 modules", "found in 4 modules", false},
		{"failed 3 suites", "failed 4 suites", false},
	} {
		d := compare(output{head: c.a}, output{head: c.b}, true)
		if (d.Timings == 1) != c.timing || (d.Added == 0) != c.timing {
			t.Errorf("%q and %q: %+v", c.a, c.b, d)
		}
	}
}

func TestAChangeUnderAMaskIsNoticedButNotShown(t *testing.T) {
	d := compare(output{head: "password=hunter2hunter2"}, output{head: "password=another1another1"}, false)
	if !d.Hidden || len(d.Lines) > 0 {
		t.Errorf("got %+v", d)
	}
}

// Wherever the host cut an output, the cut is no change, and a changed line is listed if it survived.
func TestACutOutputIsComparedAsFarAsItGoes(t *testing.T) {
	j := &Job{agent: claude.Adapter{}, Step: &timeline.Step{Doing: timeline.Doing{Action: timeline.Shell}}}
	rapid.Check(t, func(t *rapid.T) {
		lines := make([]string, 60)
		for i := range lines {
			lines[i] = fmt.Sprint("line ", i)
		}
		head, tail := rapid.IntRange(2, 25).Draw(t, "head"), rapid.IntRange(35, 58).Draw(t, "tail")
		was := j.read(event.Outcome{Status: timeline.Error, Text: "Exit code 1\n" + strings.Join(lines[:head], "\n") +
			"\nli\n\n... [99 characters truncated] ...\n\nne\n" + strings.Join(lines[tail:], "\n")})
		at := rapid.IntRange(0, len(lines)-1).Draw(t, "at")
		var want []string
		if at < head || at >= tail {
			want = []string{"-" + lines[at], "+other"}
		}
		lines[at] = "other"
		d := compare(was, j.read(event.Outcome{Text: strings.Join(lines, "\n") + "\n"}), true)
		if !slices.Equal(d.Lines, want) || d.Compared != head+len(lines)-tail || was.limit == "" {
			t.Fatalf("got %+v, want lines %q", d, want)
		}
	})
}

func TestTheIDOfAProcessOrThreadIsNoChange(t *testing.T) {
	for _, c := range []struct {
		a, b string
		id   bool
	}{
		{"thread 'adds' (812) panicked at src/lib.rs:9:5:", "thread 'adds' (4) panicked at src/lib.rs:9:5:", true},
		{"(node:812) Warning: old", "(node:4) Warning: old", true},
		{"E where <function add at 0x7fd4fb370400> = a.add", "E where <function add at 0x7f9dacd44400> = a.add", true},
		{"goroutine 7 [running]:", "goroutine 19 [running]:", true},
		{"thread 'adds' (812) panicked at src/lib.rs:9:5:", "thread 'adds' (4) panicked at src/lib.rs:12:5:", false},
		{"thread 'adds' (812) panicked", "thread 'sums' (812) panicked", false},
	} {
		d := compare(output{head: c.a}, output{head: c.b}, true)
		if (d.IDs == 1) != c.id || (d.Added == 0) != c.id || d.Timings > 0 {
			t.Errorf("%q and %q: %+v", c.a, c.b, d)
		}
	}
}

func TestWhatWasTakenForATimingIsListed(t *testing.T) {
	d := compare(output{head: "limit (30s)"}, output{head: "limit (60s)"}, true)
	if !slices.Equal(d.TimingLines, []string{"-limit (30s)", "+limit (60s)"}) {
		t.Errorf("got %+v", d)
	}
}
