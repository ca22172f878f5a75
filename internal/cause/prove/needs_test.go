package prove

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// needsOf makes one step of each replacement in a file, and returns the steps that each needs.
func needsOf(t *testing.T, file, text string, replacements ...string) (steps [][]int) {
	w := newWorld(t, file, text)
	for pair := range slices.Chunk(replacements, 2) {
		text = strings.Replace(text, pair[0], pair[1], 1)
		w.edit(file, text)
	}
	states, err := (&Case{DB: w.db, Steps: w.steps, Bad: w.now}).firstChain(nil)
	w.ok(err)
	woven, err := newWeave(w.db, states)
	w.ok(err)
	needs := woven.findNeeds()
	for link := 1; link < len(states); link++ {
		var links []int
		for _, id := range reach(needs, woven.upTo(link).minus(woven.upTo(link-1))) {
			links = append(links, woven.hunks[id].link)
		}
		steps = append(steps, slices.Compact(links))
	}
	return steps
}

const someGo = "package a\n\nimport (\n\t\"os\"\n)\n\nfunc f(\n\ta int,\n) {\n\tone()\n\tos.Exit(a)\n\ttwo()\n}\n\nfunc g() {\n\tf(1)\n}\n"

func TestAHunkNeedsThoseThatItDoesNotBuildWithout(t *testing.T) {
	for name, c := range map[string]struct {
		replacements []string
		want         [][]int
	}{
		"neighbours":        {[]string{"one()", "three()", "two()", "four()"}, [][]int{{1}, {2}}},
		"a later function":  {[]string{"one()", "h()", "func g", "func h() {}\n\nfunc g"}, [][]int{{1, 2}, {2}}},
		"an import's use":   {[]string{"\t\"os\"\n", "", "os.Exit(a)", "exit(a)"}, [][]int{{1, 2}, {1, 2}}},
		"a local variable":  {[]string{"one()", "n := 1", "two()", "two(n)"}, [][]int{{1, 2}, {1, 2}}},
		"one more argument": {[]string{"a int,", "a int, b int,", "f(1)", "f(1, 2)"}, [][]int{{1, 2}, {1, 2}}},
		"an open brace":     {[]string{"one()", "if ok {", "two()", "}"}, [][]int{{1, 2}, {1, 2}}},
	} {
		if got := needsOf(t, "a.go", someGo, c.replacements...); !slices.EqualFunc(got, c.want, slices.Equal) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestNeedsAreReadFromHalfWrittenCode(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for i := range 12 {
		from := random.IntN(len(someGo) - 9)
		got := needsOf(t, []string{"a.go", "a.js", "a.py"}[i%3], someGo, someGo[from:from+9], []string{"", "\n\v\n", "(\nx,\n", "`\r\n"}[i%4])
		if !slices.Equal(got[0], []int{1}) {
			t.Errorf("case %d: got %v", i, got)
		}
	}
}

// The slip is on a line that an earlier step changed, along with the function that the line calls.
func TestWhatOnlyTheOlderLineNeedsIsNotNamed(t *testing.T) {
	w := newWorld(t, "caller.js", "1\n")
	w.edit("helper.js", "define helper\n")
	w.edit("caller.js", "use helper\n")
	if proof := w.want(w.edit("caller.js", "use helper BUG\n"), Case{}, program); len(proof.With) > 0 {
		t.Errorf("got %+v", proof)
	}
}
