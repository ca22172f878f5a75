package prove

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"timemachine/internal/engine/snapshot"
)

func (w *world) rename(from, to, text string) {
	state, err := w.with(w.now, to, text).With(map[string]snapshot.File{from: {}})
	w.ok(err)
	w.step(w.now, state)
}

func TestAMoveIsNotBlamedForTheFaultThatItCarries(t *testing.T) {
	const head, good, bad = "h1\nh2\nh3\nh4\nh5\n", "one\ntwo\nthree\nfour\n", "one\nBUG\nthree\nfour\n"
	for name, move := range map[string]func(*world){
		"rename":       func(w *world) { w.rename("a", "c", head+bad) },
		"rename twice": func(w *world) { w.rename("a", "c", head+bad); w.rename("c", "0", "new\n"+head+bad) },
		"indent":       func(w *world) { w.rename("a", "c", strings.ReplaceAll(head+bad, "\n", "\n ")) },
		"move":         func(w *world) { w.edit("a", head, "b", "other\n"+bad) },
		"move up":      func(w *world) { w.edit("a", bad+head) },
		"copy and cut": func(w *world) { w.edit("c", bad); w.edit("a", head) },
		"cut and copy": func(w *world) { w.edit("a", head); w.edit("b", bad+"other\n") },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "a", head+good, "b", "other\n")
			w.edit("a", head+bad)
			w.edit("readme", "more\n")
			move(w)
			proof := w.want(1, Case{Suspects: ranked("c", "b", "a")}, func(text string) Verdict {
				if strings.Count(text, "three") != 1 {
					return Skip
				}
				return byWords(text)
			})
			if len(proof.With) > 0 || !strings.Contains(proof.Patch, "-two\n+BUG\n") {
				t.Errorf("got %+v", proof)
			}
		})
	}
}

func TestAFaultMadeOnTheWayIsTheMoves(t *testing.T) {
	w := newWorld(t, "a", "one\ntwo\nthree\nfour\nfive\n")
	w.edit("a", "one\n2\nthree\nfour\nfive\n")
	w.rename("a", "b", "one\n2\nthree\nfour\nBUG\n")
	w.want(2, Case{}, byWords)
}

func TestMovedLinesWeaveBackToTheirStates(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 30 {
		files := map[string][]string{}
		for i := range 24 {
			name := fmt.Sprint("f", i/12)
			files[name] = append(files[name], fmt.Sprintf("line%d\n", i))
		}
		pairs := func() []string {
			return []string{"f0", strings.Join(files["f0"], ""), "f1", strings.Join(files["f1"], "")}
		}
		w := newWorld(t, pairs()...)
		for n := range 6 {
			from, to := fmt.Sprint("f", random.IntN(2)), fmt.Sprint("f", random.IntN(2))
			if len(files[from]) < 6 {
				continue
			}
			if at := random.IntN(len(files[from]) - 4); n%2 == 0 {
				files[from][at+1] = fmt.Sprintf("new%d\n", n)
			} else {
				block := slices.Clone(files[from][at : at+4])
				files[from] = slices.Delete(files[from], at, at+4)
				files[to] = slices.Insert(files[to], random.IntN(len(files[to])+1), block...)
			}
			w.edit(pairs()...)
		}
		states, err := (&Case{DB: w.db, Steps: w.steps, Bad: w.now}).firstChain(nil)
		w.ok(err)
		woven, err := newWeave(w.db, states)
		w.ok(err)
		for link := range states {
			for _, text := range woven.last {
				var got string
				for _, l := range text.lines {
					if l.isIn(woven.upTo(link)) {
						got += string(l.text)
					}
				}
				if !strings.Contains(w.text(states[link].files), got) {
					t.Fatalf("at %d, got\n%s\nin\n%s", link, got, w.text(states[link].files))
				}
			}
		}
	}
}

func TestALineKeepsItsPlaceWhenTheOneAboveChangesLater(t *testing.T) {
	for _, above := range []string{"HEAD\n", "head\nmore\n"} {
		w := newWorld(t, "a", "head\nbody\nend\n")
		w.edit("a", "head\nBUG\nend\n")
		w.edit("a", above+"BUG\nend\n")
		proof := w.want(1, Case{}, func(text string) Verdict {
			if !strings.Contains(text, "body\nend") && !strings.Contains(text, "BUG\nend") {
				return Skip
			}
			return byWords(text)
		})
		if len(proof.With) > 0 {
			t.Errorf("got %+v", proof)
		}
	}
}
