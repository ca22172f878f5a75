package logview

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"timemachine/internal/base/words"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/term"
)

type step = timeline.Step

// record writes a baseline, the steps and the open calls as a session.
func record(t testing.TB, steps []step, open ...step) *timeline.Session {
	t.Helper()
	session := timeline.At(&store.Store{Dir: t.TempDir()}, "s1")
	w, err := session.Lock(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range append([]step{{Kind: timeline.Baseline, Snapshot: object.ID{1}}}, steps...) {
		if s.Kind == "" {
			s.Kind = timeline.Tool
		}
		if err := w.Append(&s); err != nil {
			t.Fatal(err)
		}
	}
	for _, s := range open {
		s.Kind = timeline.Tool
		w.State.Open = append(w.State.Open, timeline.Call{Step: s})
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return session
}

func read(t testing.TB, session *timeline.Session, filter Filter, limit int) *Window {
	t.Helper()
	w, err := Read(&store.Store{Root: "/project"}, session, filter, limit)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

// wantTree compares all that follows the baseline, without the times.
func wantTree(t *testing.T, session *timeline.Session, want string) {
	t.Helper()
	got := strings.Join(read(t, session, Filter{}, 0).Tree(Style{Columns: 80})[3:], "\n")
	if got = regexp.MustCompile(` · [^·\n]*\d\d:\d\d`).ReplaceAllString(got, ""); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func skip(path, reason string) timeline.Skip {
	return timeline.Skip{Path: timeline.NewPath(path), Reason: reason}
}

func TestMarks(t *testing.T) {
	big := skip("big.bin", "too large")
	wantTree(t, record(t, []step{
		{Turn: 1, Tool: "Bash", Target: "go test", Status: timeline.Error, Exit: new(1), Test: &timeline.Test{Verdict: "fail", Failed: new(1), Passed: new(3)}},
		{Tool: "Bash", Target: "make", Test: &timeline.Test{Verdict: "pass"}},
		{Tool: "Bash", Target: "dd", SnapshotMS: 1, Skipped: []timeline.Skip{big}},
		{Tool: "Write", Target: ".env", SnapshotMS: 1, Skipped: []timeline.Skip{skip(".env", "ignored"), big}},
		{Tool: "Bash", Target: "a", SnapshotError: "disk full"},
		{Tool: "Bash", Target: "b", SnapshotError: "disk full"},
		{Kind: timeline.External, Source: "s2", FilesTotal: 1, Files: []timeline.File{timeline.NewFile("x.go", "M", "")}},
		{Tool: "Bash", Target: "pwd", Worktree: "/project/wt"},
		{Kind: timeline.Restored, Target: "restore to step 2", FilesTotal: 2},
		{Turn: 2, Branch: "try", Parent: new(2), Tool: "Edit", Target: "a.go", Status: timeline.Denied},
	}), `
turn 1
├─  1 Bash      go test    ✗ 1 failed, 3 passed
├─  2 Bash      make       ✓ tests passed
├─  3 Bash      dd
│               ! not covered: big.bin (too large)
├─  4 Write     .env
│               ! not covered: .env (ignored)
├─  5 Bash      a          ! no snapshot
│               disk full
├─  6 Bash      b          ! no snapshot
├─  7 external  x.go       ● 1 file  by session s2
└─  8 Bash      pwd
                recorded in worktree /project/wt

    9 restore   to step 2  ● 2 files

branch try · from step 2
turn 2
└─ 10 Edit      a.go       ⊘ denied`)
}

func TestACommandsRowTellsWhatItDid(t *testing.T) {
	one := []timeline.File{timeline.NewFile("src/exit.go", "M", "")}
	long := "sed -i 's/exitNotOk/exitFailure/g; s/exitOk/exitSuccess/g' src/exit.go"
	wantTree(t, record(t, []step{
		{Turn: 1, Tool: "Bash", Target: long, Files: one, FilesTotal: 1, Head: "aaaaaaaaaa"},
		{Tool: "Bash", Target: "gofmt -w src/exit.go", Files: one, FilesTotal: 1, Approximate: true},
		{Tool: "Bash", Target: "ls", Approximate: true, Head: "aaaaaaaaaa"},
		{Tool: "Bash", Target: "git commit -a", Head: "bbbbbbbbbb"},
	}), `
turn 1
├─ 1 Bash      sed -i 's/exitNotOk/exitFailure/g; s/exitOk/e…  ● 1 file: exit.go
├─ 2 Bash      gofmt -w src/exit.go            ● 1 file  ≈ approximate
├─ 3 Bash      ls
└─ 4 Bash      git commit -a                   HEAD now bbbbbbbb`)
}

func TestSubagentsNestUnderTheirCall(t *testing.T) {
	wantTree(t, record(t, []step{
		{Turn: 1, Tool: "Read", Target: "inner", Agent: "b"},
		{Tool: "Agent", Target: "b", Agent: "a", Spawned: "b"},
		{Tool: "Agent", Target: "a", Spawned: "a"},
		{Tool: "Agent", Target: "c", Spawned: "c", Status: timeline.Background},
		{Tool: "Read", Target: "lost", Agent: "d"},
		{Turn: 2, Tool: "Read", Target: "late", Agent: "c"},
		{Tool: "Read", Target: "now", Agent: "e"},
	}, step{Turn: 2, Tool: "Agent", Target: "e"}), `
turn 1
├─ 3 Agent       a
│  └─ 2 Agent    b
│     └─ 1 Read  inner
├─ 4 Agent       c  → background
│  └─ 6 Read     late
└─ · subagent    d
   └─ 5 Read     lost

turn 2
└─ · Agent       e  … running
   └─ 7 Read     now`)
}

func TestRunningSubagentsAreNotGuessedAt(t *testing.T) {
	wantTree(t, record(t, []step{{Turn: 1, Tool: "Read", Target: "x", Agent: "a"}},
		step{Turn: 1, Tool: "Agent", Target: "one"}, step{Turn: 1, Tool: "Agent", Target: "two"}), `
turn 1
├─ · subagent  a
│  └─ 1 Read   x
├─ · Agent     one  … running
└─ · Agent     two  … running`)
}

func TestAnyTreeFitsIsHarmlessAndShowsEachStepOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	phrase := func() string {
		return pick("", "a.go", "\x1b]0;x\a", "日本語のファイル", "a\nb\tc\r", "\u202e\u009b", "👩‍👩‍👧", strings.Repeat("long/", 60))
	}
	rowNumber, colour := regexp.MustCompile(`^[│├└─ ]+(\d+) (?:T|baseline)`), regexp.MustCompile(`\x1b\[[0-9;]*m`)
	for range 150 {
		steps := make([]step, 1+random.IntN(70))
		for i := range steps {
			steps[i] = step{
				Turn: i / 9, Tool: "T" + phrase(), Target: phrase(), Branch: pick("", "", "", phrase()), Source: phrase(), Worktree: phrase(),
				Agent: pick("", "", "a", "b", phrase()), Spawned: pick("", "", "a", "b"), Approximate: i%3 == 0,
				Status: timeline.Status(pick("ok", "error", "background", phrase())), SnapshotError: phrase(),
				Skipped: []timeline.Skip{skip(phrase(), phrase())}, Test: &timeline.Test{Verdict: pick("pass", "fail", phrase())},
			}
		}
		limit, columns := 1+random.IntN(40), 1+random.IntN(140)
		w := read(t, record(t, steps), Filter{}, limit)
		plain, painted := w.Tree(Style{Columns: columns}), w.Tree(Style{Columns: columns, Paint: term.NewPalette(true)})
		for i, l := range plain {
			if term.Width(l) > columns || strings.ContainsFunc(l, words.IsControl) || colour.ReplaceAllString(painted[i], "") != l {
				t.Fatalf("at %d columns: %q, in colour %q", columns, l, painted[i])
			}
		}
		var got, want []int
		for _, l := range w.Tree(Style{Columns: 1000}) {
			if m := rowNumber.FindStringSubmatch(l); m != nil {
				n, _ := strconv.Atoi(m[1])
				got = append(got, n)
			}
		}
		hidden := max(0, len(steps)+1-limit)
		for n := hidden; n <= len(steps); n++ {
			want = append(want, n)
		}
		if slices.Sort(got); !slices.Equal(got, want) || w.Hidden != hidden {
			t.Fatalf("shown %v with %d hidden, want %v with %d", got, w.Hidden, want, hidden)
		}
		for _, l := range Detail(&steps[0], Caption{Prompt: "a prompt"}, Style{Columns: columns + 3}) {
			if term.Width(l) > columns+3 || strings.ContainsFunc(l, words.IsControl) {
				t.Fatalf("at %d columns, the detail has %q", columns+3, l)
			}
		}
	}
}

func TestFilters(t *testing.T) {
	session := record(t, []step{
		{Tool: "Bash", Test: &timeline.Test{Verdict: "fail"}},
		{Tool: "Bash", Status: timeline.Background},
		{Tool: "Edit", Status: timeline.Interrupted, Cwd: "src", Input: []byte(`{"file_path":"a.go"}`)},
		{Tool: "Bash", Branch: "try", Parent: new(1), FilesTotal: 1, Files: []timeline.File{timeline.NewFile("b.go", "R", "src/a.go")}},
		{Tool: "Read", Input: []byte(`{"file_path":"/project/src2/a.go"}`)},
	})
	for _, c := range []struct {
		filter Filter
		want   []int
	}{
		{Filter{}, []int{0, 1, 2, 3, 4, 5}},
		{Filter{Failed: true}, []int{1, 3}},
		{Filter{Branch: "main"}, []int{0, 1, 2, 3}},
		{Filter{Branch: "try"}, []int{0, 1, 4, 5}},
		{Filter{Branch: "try", Tools: []string{"bASH"}}, []int{1, 4}},
		{Filter{Paths: []string{"src"}}, []int{3, 4}},
	} {
		var got []int
		for _, s := range read(t, session, c.filter, 0).Steps {
			got = append(got, s.N)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%+v selects %v, want %v", c.filter, got, c.want)
		}
	}
}

// BenchmarkTree sets the last 30 steps of a long session beside those of a short one.
func BenchmarkTree(b *testing.B) {
	for _, n := range []int{100, 20_000} {
		session := record(b, slices.Repeat([]step{{Turn: 1, Tool: "Bash", Target: "go test ./...", Result: strings.Repeat("ok ", 300)}}, n))
		b.Run(fmt.Sprint(n, "steps"), func(b *testing.B) {
			for b.Loop() {
				read(b, session, Filter{}, 30).Tree(Style{Columns: 100})
			}
		})
	}
}
