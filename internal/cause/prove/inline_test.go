package prove

import (
	"testing"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

func TestRustCodeIsCarriedOnlyForANewFailingTest(t *testing.T) {
	db := newWorld(t).db
	const code, test = "fn add() {}\n", "#[test]\nfn adds() {}\n"
	for _, c := range []struct {
		old, now string
		carried  bool
	}{{code, code + test, true}, {code + test, "// changed\n" + code + test, false}, {code, code + "// adds\n", false}} {
		file := func(text string) snapshot.File {
			f, err := withText(db, snapshot.File{Mode: object.Executable}, []byte(text))
			if err != nil {
				t.Fatal(err)
			}
			return f
		}
		got := &Case{DB: db}
		err := got.carryIfFailing(snapshot.Change{Path: "src/lib.rs", Old: file(c.old), New: file(c.now)},
			&timeline.Test{Failing: []string{"tests::adds"}, Files: []string{"src/lib.rs"}})
		if err != nil || got.NewTest != c.carried || (len(got.Carry) == 1) != c.carried {
			t.Errorf("%+v: carried %q, %v", c, got.Carry, err)
		}
	}
}
