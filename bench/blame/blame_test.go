//go:build bench

package main

import (
	"fmt"
	"reflect"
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

func TestGrade(t *testing.T) {
	r := regression{fault: []string{"a.go:12"}, needs: []string{"b.go"}}
	hunks := []hunk{{path: "a.go", from: 1, to: 3}, {path: "a.go", from: 10, to: 12}, {path: "b.go", from: 5, to: 5}}
	for _, c := range []struct {
		causes [][]int
		want   string
	}{
		{nil, unproven},
		{[][]int{{1}}, right},
		{[][]int{{2, 1}}, right},
		{[][]int{{0}}, wrong},
		{[][]int{{2}}, wrong},
		{[][]int{{1, 0}}, wrong},
		{[][]int{{1}, {0}}, wrong},
		{[][]int{{3}}, wrong}, // the step that added the test
	} {
		if got := r.grade(finding{Causes: c.causes}, hunks); got != c.want {
			t.Errorf("%v is graded %s, want %s", c.causes, got, c.want)
		}
	}
}

func TestHunksAddUpToTheNewerRelease(t *testing.T) {
	middle := strings.Repeat("same\n", 7)
	d := compare(release{"a": []byte("1\n" + middle + "2\n"), "gone": []byte("x\n")}, release{"a": []byte("one\nmore\n" + middle + "two"), "new": []byte("y\n")})
	if got, want := fmt.Sprint(d.hunks), "[a:1-2 a:10-10 gone:1-1 new:1-1]"; got != want {
		t.Fatalf("the hunks are %s, want %s", got, want)
	}
	if got := string(d.text("a", d.hunks[1:])); got != "1\n"+middle+"two" {
		t.Errorf("with only its second hunk, a is %q", got)
	}
	for _, path := range []string{"a", "gone", "new"} {
		if got := d.text(path, d.hunks); !reflect.DeepEqual(got, d.newer[path]) {
			t.Errorf("%s ends as %q, want %q", path, got, d.newer[path])
		}
	}
}
