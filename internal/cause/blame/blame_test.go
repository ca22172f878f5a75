package blame

import (
	"fmt"
	"math/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
	"timemachine/internal/testkit/short"
)

// In the model every line is unique and names the step that wrote it.
func TestRandomHistories(t *testing.T) {
	type state struct {
		path  string
		lines []string
	}
	for seed := range int64(25) {
		r, s := rand.New(rand.NewSource(seed)), newSession(t)
		var states []state
		write := func(n int) (lines []string) {
			for range n {
				lines = append(lines, fmt.Sprintf("%d wrote %d\n", len(states), r.Int63()))
			}
			return lines
		}
		record := func(step timeline.Step, next state) {
			files := map[string]string{}
			if len(states) > 0 {
				files[states[len(states)-1].path] = ""
			}
			files[next.path] = strings.Join(next.lines, "")
			s.record(step, files)
			states = append(states, next)
		}
		record(timeline.Step{Kind: timeline.Baseline}, state{"a", write(40)})
		for n := 1; n <= 30; n++ {
			next, step := states[n-1], timeline.Step{Kind: timeline.Tool}
			switch to := r.Intn(n); r.Intn(8) {
			case 0:
				next, step = states[to], timeline.Step{Kind: timeline.Restored, Restore: &timeline.Restore{To: fmt.Sprint("s:", to)}}
			case 1:
				next, step = states[max(to-1, 0)], timeline.Step{Kind: timeline.Restored, Restore: &timeline.Restore{To: fmt.Sprint("s:", to, "^")}}
			case 2:
				next = states[max(n-2, 0)]
				step = timeline.Step{Kind: timeline.Restored, Restore: &timeline.Restore{Reverts: []string{fmt.Sprint("s:", n-1)}}}
			case 3:
				next.path = fmt.Sprint("dir/", n)
				fallthrough
			default:
				for range r.Intn(3) {
					at := r.Intn(len(next.lines) + 1)
					next.lines = slices.Concat(next.lines[:at], write(r.Intn(4)), next.lines[min(at+r.Intn(3), len(next.lines)):])
				}
			}
			record(step, next)
			span := Span{}
			if n%2 == 0 {
				span.First = 1 + r.Intn(len(next.lines))
			}
			lines := s.blame(next.path, span)
			if want := len(next.lines) - max(span.First-1, 0); len(lines) != want {
				t.Fatalf("seed %d, step %d: %d lines, want %d", seed, n, len(lines), want)
			}
			for _, line := range lines {
				if want := next.lines[line.Number-1]; line.Step == nil || !strings.HasPrefix(want, fmt.Sprint(line.Step.N, " ")) {
					t.Fatalf("seed %d, step %d: %q is given to %+v", seed, n, want, line.Step)
				}
			}
		}
	}
}

func TestDivideKeepsOnlyEqualLines(t *testing.T) {
	r := rand.New(rand.NewSource(1))
	text := func() (b []byte) {
		for range r.Intn(10) {
			b = append(b, "ab\n\n"[r.Intn(4)])
		}
		return b
	}
	for range short.Cases(20000) {
		before, after := text(), text()
		old, now := slices.Collect(strings.Lines(string(before))), slices.Collect(strings.Lines(string(after)))
		var claims []claim
		for i := range int32(len(now)) {
			claims = append(claims, claim{i, i})
		}
		kept, rest := divide(claims, before, after)
		if len(kept)+len(rest) != len(now) || len(kept) == 0 && slices.ContainsFunc(now, func(l string) bool { return slices.Contains(old, l) }) {
			t.Fatalf("%q to %q: kept %v, rest %v", before, after, kept, rest)
		}
		for i, c := range kept {
			if old[c.at] != now[c.line] || i > 0 && kept[i-1].at >= c.at {
				t.Fatalf("%q to %q: kept %v", before, after, kept)
			}
		}
	}
}

func TestLostSnapshotBlamesNobodyElse(t *testing.T) {
	s := newSession(t)
	s.record(timeline.Step{Kind: timeline.Baseline}, map[string]string{"a": "0\n"})
	s.record(timeline.Step{Kind: timeline.Tool}, map[string]string{"a": "0\n1\n"})
	lost := s.record(timeline.Step{Kind: timeline.Tool}, map[string]string{"a": "0\n1\n2\n"}).Snapshot
	s.record(timeline.Step{Kind: timeline.Tool}, map[string]string{"a": "0\n1\n2\n3\n"})
	s.record(timeline.Step{Kind: timeline.Tool}, map[string]string{"a": "0\n1\n2\n3\n4\n"})
	s.check(os.Remove(loosePath(s.store.DB, lost)))
	var got []string
	for _, line := range s.blame("a", Span{}) {
		if got = append(got, string(line.Kind)); line.Step != nil {
			got = append(got, fmt.Sprint(line.Step.N))
		}
	}
	if want := "baseline 0 tool 1 unknown unknown tool 4"; strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func loosePath(db *object.DB, id object.ID) string {
	return filepath.Join(db.Dir(), "objects", id.String()[:2], id.String()[2:])
}

func TestSplit(t *testing.T) {
	for arg, want := range map[string]string{
		"a": "a {0 0}", "a:3": "a {3 3}", "a:3-5": "a {3 5}", "a:3,5": "a {3 5}", "a:3-": "a {3 0}", "a:3:14:": "a {3 3}",
		"b:1": "b:1 {0 0}", "b:1:2": "b:1 {2 2}", "b:1:2-4": "b:1 {2 4}", "b:1:2:9": "b:1 {2 2}", "c:d:2": "c:d {2 2}",
		"a:0": "", "a:5-3": "", "a:1-0": "", "a:99999999999999999999": "",
	} {
		path, span, err := Split(arg, func(path string) bool { return path == "b:1" })
		if got := fmt.Sprint(path, " ", span); (err != nil) != (want == "") || err == nil && got != want {
			t.Errorf("Split(%q) = %s, %v; want %q", arg, got, err, want)
		}
	}
}
