package prove

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"timemachine/internal/cause/suspect"
	"timemachine/internal/session/timeline"
	"timemachine/internal/testkit/short"
)

func failsIf(wrong bool) Verdict { return map[bool]Verdict{true: Fail, false: Pass}[wrong] }

// program judges a made-up language. It does not build while a name is used and not
// defined. It fails with a BUG, both halves of a pair, or an ASYNC that lacks its AWAIT.
func program(text string) Verdict {
	words := strings.Fields(text)
	has := func(word string) bool { return slices.Contains(words, word) }
	for i, word := range words {
		if word == "use" && !strings.Contains(text, "define "+words[i+1]+"\n") {
			return Skip
		}
	}
	return failsIf(has("BUG") || has("LEFT") && has("RIGHT") || has("ASYNC") && !has("AWAIT"))
}

// Each history weaves threads of edits together. Whatever the ranking says, a proof
// must name the steps of the fault that lasts, and no others.
func TestAProofNamesTheKnownCauseAndNothingElse(t *testing.T) {
	type edit struct {
		slot   int
		text   string
		guilty bool
	}
	seeds, proven := short.Cases(48), 0
	for seed := range seeds {
		random := rand.New(rand.NewPCG(uint64(seed), 3))
		lines, free := make([]string, 18), random.Perm(18)
		slot := func() (n int) { n, free = free[0], free[1:]; return n }
		file := func(slot int) []string {
			var text strings.Builder
			for i := slot % 3; i < len(lines); i += 3 {
				fmt.Fprintf(&text, "%s\n%d\n", lines[i], i)
			}
			return []string{fmt.Sprintf("f%d.js", slot%3), text.String()}
		}
		a, b := slot(), slot()
		threads := [][]edit{[][]edit{
			{{a, "BUG", true}},
			{{a, "LEFT", true}, {b, "RIGHT", true}},
			{{a, "BUG 1", false}, {a, "2", false}, {a, "BUG 3", true}},
			{{a, "BUG 1", true}, {a, "BUG 2", false}},
		}[seed%4]}
		for i := range 2 + random.IntN(5) {
			a, b, name := slot(), slot(), fmt.Sprint("name", i)
			kinds := [][]edit{
				{{a, "use " + name, false}, {b, "define " + name, false}},
				{{a, "BUG 0", false}, {a, "4", false}},
				{{a, "5", false}, {b, "6", false}},
				{{a, "ASYNC", false}, {b, "AWAIT", false}},
			}
			threads = append(threads, kinds[random.IntN(len(kinds)-min(i, 1))])
		}
		w := newWorld(t, slices.Concat(file(0), file(1), file(2))...)
		var guilty []int
		for len(threads) > 0 {
			i := random.IntN(len(threads))
			e := threads[i][0]
			if threads[i] = threads[i][1:]; len(threads[i]) == 0 {
				threads = slices.Delete(threads, i, i+1)
			}
			lines[e.slot] = e.text
			if n := w.edit(file(e.slot)...); e.guilty {
				guilty = append(guilty, n)
			}
		}
		c := Case{}
		for _, i := range random.Perm(3) {
			line := 1 + random.IntN(12)
			c.Suspects = append(c.Suspects, suspected(suspect.Lead{Path: file(i)[0], First: line, Last: line + 1, Score: 1 + random.Float64()}))
		}
		found := w.find(c, Lab{Check: w.judging(func(text string) Outcome { return Outcome{Verdict: program(text)} })})
		if len(found.Proofs) == 0 {
			continue
		}
		if proven++; len(found.Proofs) > 1 || !slices.Equal(found.Proofs[0].Steps, guilty) {
			t.Errorf("seed %d: want steps %v, got %s", seed, guilty, told(found))
		}
	}
	if proven*100 < seeds*95 {
		t.Errorf("only %d of %d were proven", proven, seeds)
	}
}

func TestARightGuessTakesEightRunsThoughNoMiddleStateBuilds(t *testing.T) {
	w := newWorld(t)
	w.edit("a.js", "use late\n")
	for i := 2; i < 30; i++ {
		w.edit(fmt.Sprint("f", i), map[bool]string{true: "BUG\n"}[i == 11])
	}
	w.edit("b.js", "define late\n")
	if proof := w.want(11, Case{Suspects: ranked("f11")}, program); proof.Runs != 8 || proof.Without != Passes {
		t.Errorf("got %+v", proof)
	}
	w.want(11, Case{}, program)
}

func TestTheNextGuessMayBeInTheSameFile(t *testing.T) {
	lines := strings.SplitAfter("1\n2\n3\n4\n5\n6\n7\n8\n9\n", "\n")
	w := newWorld(t, "a", strings.Join(lines, ""))
	var leads []suspect.Lead
	for i, score := range []float64{10, 90, 10, 100, 10} {
		lines[2*i] = map[bool]string{true: "BUG\n", false: "x\n"}[score == 90]
		w.edit("a", strings.Join(lines, ""))
		leads = append(leads, suspect.Lead{Path: "a", First: 2*i + 1, Last: 2*i + 1, Score: score})
	}
	if proof := w.want(2, Case{Suspects: []suspect.Suspect{suspected(leads...)}}, byWords); proof.SearchRuns != 4 || proof.Runs != 8 {
		t.Errorf("got %+v", proof)
	}
}

// Every sequence of results is tried, so this is the exact chance that a test which tosses a coin is blamed on an edit.
func TestACoinIsRarelyBlamedOnAnEdit(t *testing.T) {
	w := newWorld(t)
	for i := range 3 {
		w.edit(fmt.Sprint("f", i), "x")
	}
	chance := 0.0
	for open := [][]Verdict{nil}; len(open) > 0; open = open[1:] {
		tosses := open[0]
		proof, _ := w.prove(Case{Suspects: ranked("f0", "f1", "f2")}, nil, func(string) Verdict {
			if w.runs > len(tosses) {
				open, tosses = append(open, append(slices.Clone(tosses), Pass)), append(slices.Clone(tosses), Fail)
			}
			return tosses[w.runs-1]
		})
		if proof != nil {
			chance += math.Pow(0.5, float64(len(tosses)))
		}
	}
	if t.Logf("the chance is %.2f%%", 100*chance); chance == 0 || chance > 0.01 {
		t.Fail()
	}
}

func TestTheCallerOfAFaultIsNotItsCause(t *testing.T) {
	w := newWorld(t)
	w.edit("helper.js", "define helper\n1\n2\n")
	w.edit("caller.js", "use helper\n")
	w.edit("helper.js", "define helper\n1\nLEFT\n")
	w.want(3, Case{Suspects: ranked("caller.js")}, func(text string) Verdict { return program(strings.ReplaceAll(text, "use", "RIGHT use")) })
}

func TestARowOfATestIsTriedOnOlderCode(t *testing.T) {
	for since := range 2 {
		w := newWorld(t, "testdata/rows", "1\n")
		w.edit("tax", "LEFT\n")
		w.edit("testdata/rows", "1\nRIGHT\n")
		if proof := w.want(1, Case{Since: since, Suspects: ranked("testdata/rows")}, program); proof.InCheck || len(proof.With) > 0 {
			t.Errorf("got %+v", proof)
		}
	}
	w := newWorld(t, "testdata/rows", "1\n")
	w.edit("tax", "fine\n")
	w.edit("testdata/rows", "1\nBUG\n")
	if proof := w.want(2, Case{}, program); !proof.InCheck {
		t.Errorf("got %+v", proof)
	}
}

func TestEachTestHasItsOwnAnswer(t *testing.T) {
	w := newWorld(t, "old", "RED")
	w.edit("a", "ONE ALSO")
	w.edit("b", "fine")
	w.edit("c", "TWO")
	tests := []string{"RED", "ONE", "TWO", "ALSO"}
	found := w.find(Case{Tests: tests}, Lab{Check: w.judging(func(text string) Outcome {
		o := Outcome{Verdict: Fail, Tests: map[string]Verdict{}}
		for _, test := range tests {
			o.Tests[test] = failsIf(strings.Contains(text, test))
		}
		return o
	})})
	p, u := found.Proofs, found.Unproven
	if len(p) != 2 || p[0].Step != 1 || !slices.Equal(p[0].Failing, []string{"ONE", "ALSO"}) || p[1].Step != 3 || len(u) != 1 || !slices.Equal(u[0].Tests, tests[:1]) {
		t.Errorf("got %s", told(found))
	}
}

func TestAPassAloneDoesNotHideAFailureWithTheSuite(t *testing.T) {
	for own, causes := range map[string]int{"fine": 1, "BUG": 2} {
		w := newWorld(t)
		w.edit("a", "LEAK")
		w.edit("b", own)
		found := w.find(Case{Tests: []string{"t"}}, Lab{
			Narrow: w.judging(func(text string) Outcome { return Outcome{Verdict: byWords(text)} }),
			Check:  w.judging(func(text string) Outcome { return Outcome{Verdict: byWords(strings.ReplaceAll(text, "LEAK", "BUG"))} }),
		})
		if len(found.Proofs) != causes || found.Proofs[0].Step != 1 {
			t.Errorf("got %s", told(found))
		}
	}
}

func TestTheSearchGoesBackToWhereItLastWorked(t *testing.T) {
	w := newWorld(t, "main", "use feature\n")
	w.edit("feature", "define feature\n")
	good := w.now
	w.edit("a", "BUG\n")
	w.edit("b", "fine\n")
	w.want(2, Case{}, program)

	earlier := w.steps
	for i := range earlier {
		earlier[i].Session = "earlier"
	}
	w.steps = []timeline.Step{{Kind: timeline.Baseline, Snapshot: w.now.ID}}
	w.edit("c", "fine\n")
	for _, c := range []Case{{}, {Good: good}} {
		c.Earlier = func() ([]timeline.Step, error) { return earlier, nil }
		if proof := w.want(2, c, program); proof.Session != "earlier" {
			t.Errorf("got %+v", proof)
		}
	}
}

func TestHalfFinishedCodeFailsWithAnotherError(t *testing.T) {
	w := newWorld(t)
	w.edit("a", "HALF")
	w.edit("a", "BUG")
	found := w.find(Case{Tests: []string{"t"}}, Lab{Check: w.judging(func(text string) Outcome {
		o := Outcome{Tests: map[string]Verdict{"t": failsIf(text != "hello\n")}}
		if strings.Contains(text, "HALF") {
			o.Errors = map[string][]string{"t": errorKinds("ReferenceError: sum is not defined")}
		}
		return o
	})})
	if len(found.Proofs) != 1 || found.Proofs[0].Step != 2 {
		t.Errorf("got %s", told(found))
	}
}
