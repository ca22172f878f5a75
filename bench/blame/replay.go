//go:build bench

package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"timemachine/bench/try"
	"timemachine/internal/session/timeline"
	"timemachine/internal/testkit/testkit"
)

// finding is what one search for a cause came to.
type finding struct {
	Causes [][]int // for each cause, its hunks' numbers; the one named comes first
	Runs   int
	Note   string // why there is no cause
}

const (
	right    = "right"
	wrong    = "wrong"
	unproven = "no answer"
)

// grade holds a finding against the labels. Each cause must have a hunk of the
// fault, and no hunk beyond the fault and what it needs.
func (r regression) grade(f finding, hunks []hunk) string {
	for _, cause := range f.Causes {
		faulty := false
		for _, n := range cause {
			if n < 0 || n >= len(hunks) || !hunks[n].in(r.fault...) && !hunks[n].in(r.needs...) {
				return wrong
			}
			faulty = faulty || hunks[n].in(r.fault...)
		}
		if !faulty {
			return wrong
		}
	}
	if len(f.Causes) == 0 {
		return unproven
	}
	return right
}

// replay records a run of the good release's tests, each hunk as a step, the new test, and the failing run.
func (b *bench) replay(r regression, change, test diff) recording {
	p := r.project()
	return b.recorded(p, "replay", func(s *testkit.Scratch) (done recording) {
		// Some old releases have a test that always fails with today's tools.
		done.Passed, _ = b.test(s, p.command, timeline.OK, timeline.Error)
		for i, h := range change.hunks {
			b.write(s, h.path, change.text(h.path, change.hunks[:i+1]))
		}
		for i, h := range test.hunks {
			b.write(s, h.path, test.text(h.path, test.hunks[:i+1]))
		}
		done.Failed, done.Output = b.test(s, p.command, timeline.Error)
		return done
	})
}

func (b *bench) proveReplay(session recording) (found finding) {
	answer := b.prove(session)
	found.Runs, found.Note = answer.Runs, answer.Unproven+answer.Error
	for _, proof := range answer.Proofs {
		var cause []int
		for _, step := range append([]int{proof.Step}, proof.Steps...) {
			if n := step - session.Passed - 1; !slices.Contains(cause, n) {
				cause = append(cause, n)
			}
		}
		found.Causes = append(found.Causes, cause)
	}
	return found
}

// tally sums up one way of searching.
type tally struct {
	grades map[string]int
	runs   []int
}

func (t *tally) add(grade string, runs int) string {
	t.grades[grade]++
	t.runs = append(t.runs, runs)
	return fmt.Sprintf("%s | %d", grade, runs)
}

func (t *tally) median() float64 {
	sorted := slices.Sorted(slices.Values(t.runs))
	return float64(sorted[(len(sorted)-1)/2]+sorted[len(sorted)/2]) / 2
}

func (t *tally) String() string {
	return fmt.Sprintf("%d right, %d wrong | median %g", t.grades[right], t.grades[wrong], t.median())
}

// replayAll prints the table of real regressions. The error says that the proof missed a target.
func (b *bench) replayAll(chosen []regression) error {
	ours, gits := &tally{grades: map[string]int{}}, &tally{grades: map[string]int{}}
	if !b.prepare {
		fmt.Print("\n| Package | Good, bad, fixed | Hunks | `tm why --prove` | Runs | `git bisect run` | Runs |\n|---|---|---|---|---|---|---|\n")
	}
	for _, r := range chosen {
		p := r.project()
		b.fetch(p)
		bad, fixed := b.release(p, r.bad), b.release(p, r.fixed)
		change, test := compare(b.release(p, r.good), bad), compare(bad, r.test.addTo(bad, fixed))
		bisected := cached(b.path(p, "bisect.json"), func() finding {
			progress("%s: confirming the labels, and bisecting", p.short())
			h := b.history(r, change, test)
			h.confirm(r, change, compare(bad, fixed))
			found := h.bisect()
			try.Do(os.RemoveAll(h.Work))
			return found
		})
		session := b.replay(r, change, test)
		if b.prepare {
			continue
		}
		proved := b.proveReplay(session)
		fmt.Printf("| %s | %s | %d | %s | %s |\n", strings.TrimPrefix(r.name, "github.com/"), strings.Join([]string{r.good, r.bad, r.fixed}, ", "), len(change.hunks),
			ours.add(r.grade(proved, change.hunks), proved.Runs), gits.add(r.grade(bisected, change.hunks), bisected.Runs))
		if b.verbose {
			fmt.Printf("\t%s: hunk 0 is step %d; proved %v, bisected %v\n", p.short(), session.Passed+1, proved, bisected)
			for n, h := range change.hunks {
				if h.in(r.fault...) {
					fmt.Printf("\thunk %d, at %s, is at fault\n", n, h)
				}
			}
		}
	}
	if b.prepare {
		return nil
	}
	fmt.Printf("| All %d | | | %s | %s |\n", len(chosen), ours, gits)
	if ours.grades[wrong] > 0 || ours.grades[right]*100 < 85*len(chosen) || ours.median() > 8 {
		return fmt.Errorf("the proof missed a target: none wrong, 85%% right, and a median of 8 runs; it has %s", ours)
	}
	return nil
}
