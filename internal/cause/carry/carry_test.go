package carry

import (
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
)

// Each archive names the failing tests, and has the files of an old state, of the bad one, and those that carrying changes.
func TestOnto(t *testing.T) {
	archives, _ := filepath.Glob("testdata/*.txtar")
	if len(archives) == 0 {
		t.Fatal("no cases")
	}
	for _, name := range archives {
		t.Run(filepath.Base(name), func(t *testing.T) {
			must := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			archive, err := txtar.ParseFile(name)
			must(err)
			db := object.Open(t.TempDir())
			must(object.Init(db.Dir()))
			state := func(folder string) *snapshot.Snapshot {
				files, batch := map[string]snapshot.File{}, db.NewBatch()
				for _, f := range archive.Files {
					if file, ok := strings.CutPrefix(f.Name, folder); ok {
						id, err := batch.Put(object.Blob, f.Data)
						must(err)
						files[file] = snapshot.File{Mode: object.File, ID: id, Perm: 0o644}
					}
				}
				must(batch.Commit())
				s, err := snapshot.Load(db, object.ID{})
				must(err)
				s, err = s.With(files)
				must(err)
				return s
			}
			old, bad, want := state("old/"), state("bad/"), state("want/")
			set, err := Plan(db, bad, Wanted{Tests: strings.Split(strings.TrimSpace(string(archive.Comment)), "\n"),
				Files: []string{"test/tape.js"}, Lines: map[string][]int{"test/tape.js": {4}}})
			must(err)
			got, err := set.Onto(old)
			must(err)
			changes, _, err := snapshot.Compare(old, got)
			must(err)
			for _, c := range changes {
				if f, _ := want.Lookup(c.Path); f != c.New {
					text, _, _ := set.read(c.New)
					t.Errorf("-- want/%s --\n%s", c.Path, text)
				}
			}
			if wanted := strings.Count(string(txtar.Format(archive)), "-- want/"); len(changes) != wanted {
				t.Errorf("%d files changed, want %d", len(changes), wanted)
			}
			for _, s := range []*snapshot.Snapshot{got, bad} {
				if again, err := set.Onto(s); err != nil || again.ID != s.ID {
					t.Errorf("a state that has the tests was changed (%v)", err)
				}
			}
		})
	}
}

// Old states hold half-written files. Whatever they hold, a file that has the test already is left alone.
func TestGraftTakesDamagedFiles(t *testing.T) {
	archives, _ := filepath.Glob("testdata/*.txtar")
	random := rand.New(rand.NewPCG(1, 2))
	damage := func(text []byte) string {
		from := random.IntN(len(text))
		return string(text[:from]) + string(text[min(len(text), from+random.IntN(60)):])
	}
	for _, name := range archives {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range archive.Files {
			for i := 0; i < 40 && len(f.Data) > 0; i++ {
				p := newPart(f.Name, damage(f.Data))
				for _, u := range p.all {
					p.need(u)
				}
				graft(parse(f.Name, damage(f.Data)), p, nil)
				if text := p.text(0, len(p.lines)); graft(parse(f.Name, text), p, nil) != text {
					t.Fatalf("%s changed:\n%s\ninto:\n%s", f.Name, text, graft(parse(f.Name, text), p, nil))
				}
			}
		}
	}
}
