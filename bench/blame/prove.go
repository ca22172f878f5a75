//go:build bench

package main

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"timemachine/bench/try"
	"timemachine/internal/cause/prove"
	"timemachine/internal/testkit/testkit"
)

// proveAll takes the projects in turn, a case at a time, so that a run that is cut short has covered each.
func (b *bench) proveAll(chosen []project, each int) error {
	var cases, right, bounded, searchRuns, runs int
	for i := range each {
		for _, p := range chosen {
			b.fetch(p)
			planted := b.cases(p)
			if i >= len(planted) {
				continue
			}
			r, start := b.record(p, i+1, planted[i]), time.Now()
			proof, unproven := b.prove(r)
			if cases++; proof == nil {
				fmt.Printf("%s/%d\tunproven: %s\n", p.short(), i+1, unproven)
				continue
			}
			// The edits are counted here, so that the bound does not rest on the proof's own word.
			bound := math.Log2(float64(len(r.Edits)+1)) + 4
			if proof.Step == r.CulpritStep && slices.Equal(proof.Files, []string{r.Culprit}) {
				right++
			}
			if float64(proof.SearchRuns) <= bound {
				bounded++
			}
			searchRuns, runs = searchRuns+proof.SearchRuns, runs+proof.Runs
			fmt.Printf("%s/%d\tstep %d, planted in %d\t%d runs before narrowing (bound %.1f), %d in all\twithout it: %s\t%.0f s\n",
				p.short(), i+1, proof.Step, r.CulpritStep, proof.SearchRuns, bound, proof.Runs, proof.Without, time.Since(start).Seconds())
		}
	}
	fmt.Printf("\n| Cases | Right step | Within the bound | Runs before narrowing, mean | All runs, mean |\n|---|---|---|---|---|\n| %d | %d | %d | %.1f | %.1f |\n",
		cases, right, bounded, float64(searchRuns)/float64(cases), float64(runs)/float64(cases))
	if right < cases || bounded < cases {
		return fmt.Errorf("of %d cases, %d lack the right step and %d are not within the bound", cases, cases-right, cases-bounded)
	}
	return nil
}

func (b *bench) prove(r recording) (*prove.Proof, string) {
	var answer struct {
		Proof           *prove.Proof
		Unproven, Error string
	}
	var progress strings.Builder
	cmd := b.command(try.Get(testkit.In(b.bin, r.Dir)), "tm", "why", fmt.Sprint(r.Failed), "--prove", "--yes", "--no-cache", "--json")
	cmd.Stderr = &progress
	out, err := cmd.Output()
	if json.Unmarshal(out, &answer) != nil {
		try.Do(fmt.Errorf("%s, in %s, gave no answer (exit: %v)\n%s", cmd, r.Dir, fmt.Sprint(err), &progress))
	}
	return answer.Proof, answer.Unproven + answer.Error
}
