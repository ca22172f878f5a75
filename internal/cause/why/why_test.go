package why

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"timemachine/internal/engine/settings"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
)

// session is a real store and timeline, written without a project on disk.
type session struct {
	store  *store.Store
	writer *timeline.Writer
	now    *snapshot.Snapshot
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newSession(t testing.TB, files map[string]string) *session {
	dir := store.Resolve(t.TempDir())
	st := must(store.Create(settings.Settings{Home: dir + "/home", StoreDir: dir + "/store"}, store.Resolve(t.TempDir())))
	s := &session{st, must(timeline.At(st, "s").Lock(t.Context())), must(snapshot.Load(st.DB, object.ID{}))}
	t.Cleanup(func() { s.writer.Close(); st.DB.Close() })
	s.record(timeline.Step{Kind: timeline.Baseline}, files)
	return s
}

func (s *session) record(step timeline.Step, files map[string]string) {
	batch, stored := s.store.DB.NewBatch(), map[string]snapshot.File{}
	for path, text := range files {
		stored[path] = snapshot.File{Mode: object.File, Perm: 0o644, ID: must(batch.Put(object.Blob, []byte(text)))}
		if len(step.Files) < timeline.MaxListed {
			step.Files = append(step.Files, timeline.NewFile(path, "M", ""))
		}
	}
	must(0, batch.Commit())
	step.Before, s.now = s.now.ID, must(s.now.With(stored))
	step.Snapshot, step.FilesTotal = s.now.ID, len(files)
	must(0, s.writer.Append(&step))
}

func (s *session) edit(files map[string]string) { s.record(timeline.Step{Kind: timeline.Tool}, files) }

func (s *session) run(verdict string, writes map[string]string) {
	s.runLine("go test ./...", verdict, writes)
}

func (s *session) runLine(line, verdict string, writes map[string]string) {
	test := &timeline.Test{Runner: "go", Verdict: verdict}
	if verdict == "fail" {
		test.Failing = []string{"TestA"}
	}
	s.record(timeline.Step{Kind: timeline.Tool, Target: line, Test: test}, writes)
}

func (s *session) explain(t testing.TB, run string) *Answer {
	return must(Explain(t.Context(), must(history.Open(s.store, "s")), Question{Run: run}))
}

func TestEveryFileOfAHugeStepIsTracedToIt(t *testing.T) {
	s, files := newSession(t, map[string]string{"a.go": "a"}), map[string]string{}
	for i := range 3 * timeline.MaxListed {
		files[fmt.Sprint(i, ".go")] = fmt.Sprint(i)
	}
	s.edit(files)
	s.run("fail", nil)
	a := s.explain(t, "")
	if len(a.Suspects) != len(files) || len(a.Report().Suspects) != MaxSuspects {
		t.Fatalf("%d suspects, %d reported", len(a.Suspects), len(a.Report().Suspects))
	}
	for _, suspect := range a.Suspects {
		if !slices.Equal(suspect.Steps, []int{1}) {
			t.Fatalf("%s has the steps %v", suspect.Path, suspect.Steps)
		}
	}
}

func TestWhatRunsWriteAndWhatIsUndoneNeitherBreakNorFix(t *testing.T) {
	s := newSession(t, map[string]string{"a.txt": "good", "b.txt": "b"})
	s.run("pass", map[string]string{"cover.out": "1"})
	s.edit(map[string]string{"a.txt": "bad"})
	s.run("fail", map[string]string{"cover.out": "2"})
	s.edit(map[string]string{"b.txt": "a try"})
	s.run("fail", map[string]string{"cover.out": "3"})
	s.edit(map[string]string{"b.txt": "b"})
	s.edit(map[string]string{"a.txt": "good"})
	s.run("pass", map[string]string{"cover.out": "4"})
	s.edit(map[string]string{"a.txt": "better"})
	s.run("pass", nil)
	if a := s.explain(t, "3"); a.Suspects[0].Path != "a.txt" || a.Fixed.N != 8 || !slices.Equal(a.FixedBy, []int{7}) || !a.FixKnown {
		t.Errorf("%+v", a.Report())
	}
	// Two edits lie between run 5 and the pass.
	if got := FixingSteps(s.store.Root, must(s.writer.Steps())); len(got) > 0 {
		t.Errorf("the fixing steps are %v", got)
	}
}

func TestAFullPathToTheProjectIsTheSameFolder(t *testing.T) {
	s := newSession(t, map[string]string{"a.go": "a"})
	s.runLine("cd "+s.store.Root+" && go test ./...", "pass", nil)
	s.run("fail", nil)
	if a := s.explain(t, ""); !a.Passed || a.Since.N != 1 {
		t.Errorf("%+v", a.Report())
	}
}

func TestARunOnStashedFilesSaysNothingOfItsSnapshot(t *testing.T) {
	const stashed = "git stash && go test ./...; git stash pop"
	s := newSession(t, map[string]string{"a.go": "good"})
	s.run("pass", nil)
	s.edit(map[string]string{"a.go": "bad"})
	s.runLine(stashed, "pass", nil)
	s.run("fail", nil)
	s.runLine(stashed, "pass", nil)
	s.runLine(stashed, "fail", nil)
	if a := s.explain(t, "4"); a.Since.N != 1 || a.Fixed != nil || a.Displaced || !s.explain(t, "6").Displaced {
		t.Errorf("%+v", a.Report())
	}
}

func TestAnEditOnTheLineOfARunBreaksAndFixes(t *testing.T) {
	s := newSession(t, map[string]string{"rate.json": "1"})
	s.run("pass", nil)
	s.runLine("echo 2 > rate.json && go test ./...", "fail", map[string]string{"rate.json": "2"})
	s.runLine("sed -i s/2/1/ rate.json; go test ./...", "pass", map[string]string{"rate.json": "1"})
	if a := s.explain(t, ""); a.Suspects[0].ByRun || !slices.Equal(a.FixedBy, []int{3}) {
		t.Errorf("%+v", a.Report())
	}
	if got := FixingSteps(s.store.Root, must(s.writer.Steps())); !maps.Equal(got, map[int]int{3: 2}) {
		t.Errorf("the fixing steps are %v", got)
	}
}

func TestAHunkIsTracedToTheStepsThatMadeIt(t *testing.T) {
	for name, c := range map[string]struct {
		versions []string
		want     []string
	}{
		"moved by later edits": {[]string{"a\nB\nc\nd\n", "x\na\nB\nc\nd\n", "a\nB\nc\nd\n"}, []string{"s:1"}},
		"a deletion":           {[]string{"a\nb\nc\nd\ne\n", "a\nc\nd\ne\n", "a\nc\nd\n"}, []string{"s:2"}},
		"written twice":        {[]string{"a\nB\nc\nd\n", "a\nb\nc\nd\n", "a\nB\nc\nd\n"}, []string{"s:3"}},
		"indented later":       {[]string{"a\nB\nc\nd\n", "a\n  B\nc\nd\n"}, []string{"s:1"}},
		"only indented":        {[]string{"a\n  b\nc\nd\n"}, []string{"s:1"}},
		"by two steps":         {[]string{"A\nB\nc\nd\n", "A\nB\nC\nd\n"}, []string{"s:1", "s:2"}},
	} {
		s := newSession(t, map[string]string{"a.txt": "a\nb\nc\nd\n"})
		for _, text := range c.versions {
			s.edit(map[string]string{"a.txt": text})
		}
		s.run("fail", nil)
		a := s.explain(t, "")
		must(0, a.Update(s.store))
		if got := a.Report().Suspects[0].HunkSteps; !slices.Equal(got, c.want) {
			t.Errorf("%s: %v, want %v", name, got, c.want)
		}
	}
}

// BenchmarkLongSession explains a failure after 2,000 edits to 200 files of
// 300 lines, beside reading the timeline alone.
func BenchmarkLongSession(b *testing.B) {
	const count = 200
	source := func(file, version int) string {
		var text strings.Builder
		for i := range 100 {
			fmt.Fprintf(&text, "func F%d_%d() int {\n\treturn F%d_%d() + %d\n}\n", file, i, (file+i+1)%count, i/2, version*(i%9/8))
		}
		return text.String()
	}
	files := map[string]string{"a_test.go": "func TestA(t *testing.T) { F0_99() }\n"}
	for i := range count {
		files[fmt.Sprint(i, ".go")] = source(i, 0)
	}
	s := newSession(b, files)
	s.run("pass", nil)
	for n := range 2000 {
		s.edit(map[string]string{fmt.Sprint(n%count, ".go"): source(n%count, n+1)})
	}
	s.run("fail", nil)
	b.Run("why", func(b *testing.B) {
		for b.Loop() {
			if a := s.explain(b, ""); len(a.Suspects) != count {
				b.Fatal(len(a.Suspects))
			}
		}
	})
	b.Run("read-timeline", func(b *testing.B) {
		for b.Loop() {
			must(s.writer.Steps())
		}
	})
}
