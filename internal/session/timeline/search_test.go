package timeline

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
)

// The cache never changes the answer: not when it is new, out of date, damaged or gone.
func TestTouchingWhateverTheCacheHolds(t *testing.T) {
	s := &Session{ID: "s", Dir: t.TempDir()}
	add := func(steps ...Step) {
		w, err := s.Lock(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		defer w.Close()
		for _, step := range steps {
			if err := w.Append(&step); err != nil {
				t.Fatal(err)
			}
		}
	}
	change := func(path, from string) Step {
		return Step{Kind: Tool, Result: strings.Repeat("x", minCached), Files: []File{NewFile(path, "M", from)}, FilesTotal: 1}
	}
	check := func(when string, wants map[string]string) {
		for path, want := range wants {
			var got []int
			if err := Touching([]*Session{s}, path, func(step *Step) bool { got = append(got, step.N); return true }); err != nil || fmt.Sprint(got) != want {
				t.Errorf("%s, %q has steps %v, %v; want %s", when, path, got, err, want)
			}
		}
	}
	add(Step{Kind: Baseline}, change("dir/a", ""), change("<é\xff\"", "old"))
	wants := map[string]string{"dir": "[1 0]", "dir/a": "[1 0]", "di": "[0]", "<é\xff\"": "[2 0]", "old": "[2 0]", "b": "[0]"}
	check("at first", wants)
	add(change("b", ""))
	wants["b"] = "[3 0]"
	check("after a step", wants)
	whole, err := os.ReadFile(s.path(pathCacheName))
	if err != nil {
		t.Fatal(err)
	}
	for n := 0; n < len(whole); n += 5 {
		if err := os.WriteFile(s.path(pathCacheName), whole[:n], 0o600); err != nil {
			t.Fatal(err)
		}
		check(fmt.Sprint("cut at ", n), map[string]string{"old": wants["old"]})
	}
	// Every line moves, as when a repair or an editor rewrites the steps.
	steps, err := os.ReadFile(s.path(stepsName))
	if err = errors.Join(err, os.WriteFile(s.path(stepsName), append([]byte("torn\n"), steps...), 0o600)); err != nil {
		t.Fatal(err)
	}
	check("after a rewrite", wants)
	add(Step{Kind: Tool, FilesTotal: MaxListed + 1})
	check("after a step with a cut list", map[string]string{"di": "[4 0]"})
}
