package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
	"timemachine/internal/testkit/testkit"
)

type files = map[string]string

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newSession(t testing.TB, baseline files) *testkit.Session {
	return testkit.NewSession(t, t.TempDir(), t.TempDir(), baseline)
}

func reportOf(t testing.TB, s *testkit.Session, l limits) *Report {
	return must(build(t.Context(), must(history.Open(s.Store, "s")), true, l))
}

func numbered(prefix string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintln(&text, prefix, i)
	}
	return text.String()
}

func TestEveryStepGetsAShareAndFailuresGetMore(t *testing.T) {
	s := newSession(t, files{"value.go": "package a\n"})
	s.Run("")
	cause := s.Change(files{"value.go": numbered("// value", 200)})
	s.Run("value.go:3: wrong")
	for i := range 30 {
		s.Change(files{fmt.Sprint("big", i): numbered("line", 2000)})
	}
	l := pageLimits()
	l.diffs = quota{step: 5000, total: 30_000}
	r := reportOf(t, s, l)

	total := 0
	for _, step := range r.Steps[4:] {
		f := step.Files[0]
		if total += len(f.Hunks); !f.Cut || f.Added != 2000 || !strings.Contains(f.Hunks, "+line 9\n") || len(f.Hunks) > 5000 {
			t.Errorf("step %d: %d bytes, cut %v, +%d", step.N, len(f.Hunks), f.Cut, f.Added)
		}
	}
	if first, last := r.Steps[4].Files[0].Hunks, r.Steps[33].Files[0].Hunks; total > 30_000 || len(last) < 4*len(first) || r.Cut != 30 {
		t.Errorf("%d bytes in all, %d in the first step, %d in the last; %d steps cut", total, len(first), len(last), r.Cut)
	}
	if r.Steps[cause].Files[0].Cut {
		t.Error("the suspect's diff was cut")
	}
}

func TestOneHugeFileLeavesRoomForItsNeighbours(t *testing.T) {
	s := newSession(t, files{"a": numbered("old", 20_000)})
	s.Change(files{
		"a": numbered("new", 20_000), "b": strings.Repeat("é", 5000), "c": strings.Repeat("x\n", maxFileBytes), "d": "\x00\x01", "z": "small\n",
	})
	got := reportOf(t, s, pageLimits()).Steps[1].Files
	for i, want := range []string{"more removed\n+new 0\n", "é…\n", "too large", "binary", "+small\n"} {
		if f := got[i]; !strings.Contains(f.Hunks+f.Note, want) || f.Cut != (i < 3) || len(f.Hunks) > maxHunksBytes {
			t.Errorf("%s: want %q, got cut %v and %.200q %q", f.Path, want, f.Cut, f.Hunks, f.Note)
		}
	}
}

func TestBudgetsForPathsReadsAndTexts(t *testing.T) {
	s := newSession(t, nil)
	for i := range 4 {
		step := testkit.Call("Bash", "make", map[string]string{"command": "make"})
		step.Result = numbered("said", 1000)
		s.Add(step, files{fmt.Sprint("a", i): numbered(fmt.Sprint(i), 100), fmt.Sprint("b", i): "b\n", fmt.Sprint("c", i): "c\n"})
	}
	l := pageLimits()
	l.paths.total, l.reads.total, l.texts.total = 8, 1000, 16_000
	steps := reportOf(t, s, l).Steps
	if s := steps[4]; s.isCut() {
		t.Errorf("the last step is cut: %+v", s)
	}
	if s := steps[2]; len(s.Files) != 1 || s.FilesTotal != 3 || !s.Files[0].Cut || s.Files[0].Hunks != "" || !s.TextCut || s.Input[0].Text != "make" {
		t.Errorf("an early step: %+v", s)
	}
}

func TestRankingsGoToNewFailuresAndTheLast(t *testing.T) {
	s := newSession(t, files{"a.go": "package a\n"})
	s.Run("")
	s.Change(files{"a.go": "package b\n"})
	for range 5 {
		s.Run("a.go:1: wrong")
	}
	byNumber, byWork := pageLimits(), pageLimits()
	// A ranking passes 8 steps and a path, and reads the file once as context and twice as a change.
	byNumber.rankings, byWork.rankingWork = 2, 2*(9*workPerEntry+(1+2*workPerChangedByte)*len("package a\n"))
	for _, l := range []limits{byNumber, byWork} {
		for _, step := range reportOf(t, s, l).Steps[3:] {
			if want := step.N == 3 || step.N == 7; want != (step.Why != nil) || want != (step.Unranked == "") {
				t.Errorf("step %d: %+v, unranked %q", step.N, step.Why, step.Unranked)
			}
		}
	}
}

func TestGapsAreTold(t *testing.T) {
	s := newSession(t, files{"a": "1\n"})
	s.Add(timeline.Step{Kind: timeline.Tool, Approximate: true, SnapshotError: "disk full"}, nil)
	expired := s.Change(files{"a": "2\n"})
	s.Change(files{"a": "3\n"})
	s.Run("a: wrong")
	if err := s.Writer.Expire([]int{expired}); err != nil {
		t.Fatal(err)
	}
	// The blob "3\n" is lost.
	if err := os.Remove(filepath.Join(s.Store.DB.Dir(), "objects/00/750edc07d6415dcc07ae0351e9397b0222b7ba")); err != nil {
		t.Fatal(err)
	}
	steps := reportOf(t, s, pageLimits()).Steps
	for n, want := range []string{1: "disk full.*approximate", 2: "no diff: the snapshot has expired", 3: "no diff: .*missing", 4: `"unranked":".*missing`} {
		if got := must(json.Marshal(steps[n])); !regexp.MustCompile(want).Match(got) {
			t.Errorf("step %d lacks %q: %s", n, want, got)
		}
	}
}

func TestEveryRecordedStringIsEscaped(t *testing.T) {
	const odd = "<!--\u202e\x1b"
	s := newSession(t, nil)
	s.Turn = 1
	if err := s.Writer.AddTurn(timeline.Turn{N: 1, Prompt: timeline.Text{Text: odd}}); err != nil {
		t.Fatal(err)
	}
	step := testkit.Call(odd, odd, map[string]string{odd: odd})
	step.Branch, step.Agent, step.Cwd, step.Result, step.Source, step.Worktree, step.Head = odd, odd, odd, odd, odd, odd, odd
	step.Skipped = []timeline.Skip{{Path: timeline.NewPath(odd + "\xff"), Reason: odd}}
	step.Test = &timeline.Test{Verdict: timeline.Fail, Failing: []string{odd}, Message: odd}
	s.Add(step, files{odd + "\xff": odd + "\xff"})
	r := reportOf(t, s, pageLimits())
	data := string(must(json.Marshal(r)))
	if found := regexp.MustCompile(`.{0,60}(\x{202e}|\\u001b|\\ufffd|<)`).FindString(data); found != "" || r.Steps[1].Why == nil {
		t.Errorf("%q in %s", found, data)
	}
	if want := `<!--\u202e\x1b`; r.Sections[1].Branch != want || r.Steps[1].Files[0].Path != want+`\xff` {
		t.Errorf("%s", data)
	}
}

func TestScriptCannotEndItsElement(t *testing.T) {
	if found := regexp.MustCompile(`(?i)</script|</style|<!--`).FindString(joinModules() + join("page/*.css")); found != "" {
		t.Errorf("the assets hold %q", found)
	}
}

func processorTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkPage builds and writes a page. Its baseline is reading the timeline, which tm log --all must do too.
func BenchmarkPage(b *testing.B) {
	manyFiles := func(b *testing.B) *testkit.Session {
		s, added := newSession(b, nil), files{}
		for i := range 50_000 {
			added[fmt.Sprintf("d%d/f%d", i/100, i)] = numbered(fmt.Sprint(i), 20)
		}
		s.Change(added)
		return s
	}
	long := func(steps int) func(*testing.B) *testkit.Session {
		return func(b *testing.B) *testkit.Session { return testkit.LongSession(b, b.TempDir(), b.TempDir(), steps) }
	}
	for _, c := range []struct {
		name    string
		session func(*testing.B) *testkit.Session
	}{{"200-steps", long(200)}, {"2000-steps", long(2000)}, {"10000-steps", long(10_000)}, {"50000-files", manyFiles}} {
		b.Run(c.name, func(b *testing.B) {
			s := c.session(b)
			b.Run("timeline", func(b *testing.B) {
				for b.Loop() {
					must(s.Writer.Steps())
				}
			})
			b.Run("page", func(b *testing.B) {
				var page []byte
				began := processorTime(b)
				for b.Loop() {
					page = must(reportOf(b, s, pageLimits()).Page())
				}
				b.ReportMetric((processorTime(b)-began).Seconds()/float64(b.N), "cpu-s/op")
				b.ReportMetric(float64(len(page))/1e6, "MB")
				b.ReportMetric(float64(bytes.Count(page, []byte(`"unranked":"`))), "unranked")
			})
		})
	}
}
