//go:build bench

package main

import (
	"slices"
	"strings"
	"testing"
)

func TestBaseline(t *testing.T) {
	edits := []edit{{Path: "lib/a.js"}, {Path: "lib/b.js"}, {Path: "lib/c.js"}}
	for output, want := range map[string]string{
		"":                       "lib/c.js lib/b.js lib/a.js",
		"data.js:3 lib/a.json":   "lib/c.js lib/b.js lib/a.js",
		"/p/lib/a.js b.js":       "lib/a.js lib/b.js lib/c.js",
		"lib/a.js b.js:3":        "lib/b.js lib/a.js lib/c.js",
		"(/p/lib/a.js:1) b.js:3": "lib/a.js lib/b.js lib/c.js",
	} {
		if got := strings.Join(baseline(edits, output), " "); got != want {
			t.Errorf("for %q: got %s, want %s", output, got, want)
		}
	}
}

func TestMutantsChangeOnlyCode(t *testing.T) {
	const prose = "// a + 1\n/* a + 1\n*/ f('a + 1', \"a + 1\", `a + 1`, /a + 1/)\n"
	const text = prose + "if (a < 2) {\n  return true\n}\n"
	var got []string
	for _, e := range mutants("a.js", text) {
		got = append(got, strings.TrimPrefix(e.apply(text), prose))
	}
	want := []string{
		"if (a <= 2) {\n  return true\n}\n", "if (a < 3) {\n  return true\n}\n",
		"if (!(a < 2)) {\n  return true\n}\n", "if (a < 2) {\n  return false\n}\n",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRenameKeepsToItsVariable(t *testing.T) {
	const text = "func f() {\n\tn := x.n // n\n\tg(n, \"n\")\n}\nvar n int\n"
	const want = "func f() {\n\tcurN := x.n // n\n\tg(curN, \"n\")\n}\nvar n int\n"
	if edits := renames("a.go", text); len(edits) != 1 || edits[0].apply(text) != want {
		t.Errorf("got %+v", edits)
	}
}

func TestUnrankedIsAMiss(t *testing.T) {
	six := recording{planted: planted{Edits: make([]edit, 6)}}
	scores := []score{{recording: six, why: 0, baseline: 4}, {recording: six, why: 3, baseline: 6}}
	if got, want := within(3, scores), "1 (50%) | 0 (0%) | 50%"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
