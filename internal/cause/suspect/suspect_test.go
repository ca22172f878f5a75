package suspect

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"pgregory.net/rapid"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
)

// alternatives is how a case writes a change: «before¦after».
var alternatives = regexp.MustCompile(`(?s)«(.*?)¦(.*?)»`)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newDB(t testing.TB) *object.DB {
	dir := t.TempDir()
	if err := object.Init(dir); err != nil {
		t.Fatal(err)
	}
	db := object.Open(dir)
	t.Cleanup(func() { db.Close() })
	return db
}

// rank gives each changed file a step of its own, in the order listed.
func rank(db *object.DB, files []txtar.File, failure Failure) []Suspect {
	var sides [2]*snapshot.Snapshot
	for i := range sides {
		batch, stored := db.NewBatch(), map[string]snapshot.File{}
		for _, f := range files {
			id := must(batch.Put(object.Blob, alternatives.ReplaceAll(f.Data, []byte("${"+strconv.Itoa(i+1)+"}"))))
			stored[f.Name] = snapshot.File{Mode: 0o100644, ID: id, Perm: 0o644}
		}
		must(0, batch.Commit())
		sides[i] = must(must(snapshot.Load(db, object.ID{})).With(stored))
	}
	var changes []Change
	for _, c := range must(snapshot.Changes(sides[0], sides[1])) {
		changes = append(changes, Change{Change: c, Steps: []int{1 + slices.IndexFunc(files, func(f txtar.File) bool { return f.Name == c.Path })}})
	}
	return must(Rank(db, sides[1], changes, failure))
}

// In every case the cause is the earliest change, so recency is against it.
func TestTheCauseComesFirst(t *testing.T) {
	for _, file := range must(filepath.Glob("testdata/*.txtar")) {
		for name, ending := range map[string]string{"LF": "\n", "CRLF": "\r\n"} {
			t.Run(filepath.Base(file)+"/"+name, func(t *testing.T) {
				archive := must(txtar.ParseFile(file))
				failure, want := Failure{Output: string(archive.Files[0].Data)}, map[string]string{}
				for line := range strings.Lines(string(archive.Comment)) {
					key, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
					switch want[key] = value; key {
					case "test":
						failure.Tests = append(failure.Tests, value)
					case "frame":
						path, number, _ := strings.Cut(value, ":")
						failure.Frames = append(failure.Frames, Frame{path, must(strconv.Atoi(number))})
					}
				}
				failure.Cwd, failure.Broken = want["cwd"], want["broken"] != ""
				for i, f := range archive.Files {
					archive.Files[i].Data = []byte(strings.ReplaceAll(string(f.Data), "\n", ending))
				}
				got := rank(newDB(t), archive.Files[1:], failure)
				if len(got) < 2 || got[0].Path != want["first"] || !strings.Contains(strings.Join(got[0].Evidence, "\n"), want["evidence"]) {
					for _, s := range got {
						t.Logf("%5.1f %s %q", s.Score, s.Path, s.Evidence)
					}
					t.Errorf("want %s first, because %q", want["first"], want["evidence"])
				}
			})
		}
	}
}

func TestTheHunkIsTheOneThatTheTestReaches(t *testing.T) {
	got := rank(newDB(t), []txtar.File{
		{Name: "a.go", Data: []byte("package a\n\nfunc A() int { return «1¦2» }\n\nfunc B() int { return «3¦4» }\n\nfunc C() int { return «5¦6» }\n")},
		{Name: "a_test.go", Data: []byte("package a\n\nfunc TestIt(t *testing.T) { B() }\n")},
	}, Failure{Tests: []string{"TestIt/case"}})
	if want := "@@ -4,3 +4,3 @@\n \n-func B() int { return 3 }\n+func B() int { return 4 }\n \n"; got[0].Hunk != want || got[0].Line != 5 {
		t.Errorf("line %d, hunk %q", got[0].Line, got[0].Hunk)
	}
}

func TestAnyTextIsRanked(t *testing.T) {
	db := newDB(t)
	pieces := strings.Fields("func def class it import from require return var a b TestA ( ) { } [ ] . , ; : = > ' \" ` \"\"\" / /* // # \\ 1 './a' \xff")
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(append(pieces, " ", " ", "\n", "\n", "\n\t")), 0, 40), func(s []string) string { return strings.Join(s, "") })
	rapid.Check(t, func(t *rapid.T) {
		var files []txtar.File
		for _, name := range []string{"a.go", "a_test.go", "a.js", "test_a.py", "a.rs", "a.yaml"} {
			files = append(files, txtar.File{Name: name, Data: []byte(text.Draw(t, "start") + "«" + text.Draw(t, "old") + "¦x" + text.Draw(t, "new") + "»")})
		}
		got := rank(db, files, Failure{Tests: []string{"TestA"}, Output: text.Draw(t, "output"), Frames: []Frame{{"a.js", 2}, {"test_a.py", 99}}})
		if len(got) != len(files) {
			t.Fatalf("%d suspects of %d changes", len(got), len(files))
		}
		for _, s := range got {
			if !(s.Score > 0) || len(s.Evidence) == 0 || s.Hunk == "" {
				t.Fatalf("%+v", s)
			}
		}
	})
}
