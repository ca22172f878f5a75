//go:build bench

package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"timemachine/bench/try"
	"timemachine/internal/testkit/testkit"
)

// proveAll takes the projects in turn, a case at a time, so that a run that is cut short has covered each.
func (b *bench) proveAll(chosen []project, each int) error {
	sum := &tally{grades: map[string]int{}}
	for i := range each {
		for _, p := range chosen {
			b.fetch(p)
			planted := b.cases(p)
			if i >= len(planted) {
				continue
			}
			r, grade := b.record(p, i+1, planted[i]), wrong
			answer := b.prove(r)
			if proofs := answer.Proofs; len(proofs) == 0 {
				grade = unproven
			} else if len(proofs) == 1 && proofs[0].Step == r.CulpritStep && slices.Equal(proofs[0].Files, []string{r.Culprit}) {
				grade = right
			}
			fmt.Printf("%s/%d\t%s runs\t%s\n", p.short(), i+1, sum.add(grade, answer.Runs), answer.Unproven+answer.Error)
		}
	}
	fmt.Printf("\n| Cases | `tm why --prove` | Runs |\n|---|---|---|\n| %d | %s |\n", len(sum.runs), sum)
	if missed := len(sum.runs) - sum.grades[right]; missed > 0 {
		return fmt.Errorf("of %d cases, %d lack the right step", len(sum.runs), missed)
	}
	return nil
}

// proven is what tm why --prove --json prints.
type proven struct {
	Proofs []struct {
		Step  int
		Steps []int
		Files []string
	}
	Runs            int
	Unproven, Error string
}

func (b *bench) prove(r recording) (answer proven) {
	var progress strings.Builder
	cmd := b.command(try.Get(testkit.In(b.bin, r.Dir)), "tm", "why", fmt.Sprint(r.Failed), "--prove", "--yes", "--no-cache", "--json")
	cmd.Stderr = &progress
	out, err := cmd.Output()
	if json.Unmarshal(out, &answer) != nil {
		try.Do(fmt.Errorf("%s, in %s, gave no answer (exit: %v)\n%s", cmd, r.Dir, fmt.Sprint(err), &progress))
	}
	put(r.Dir, "proof.log", append([]byte(progress.String()), out...))
	return answer
}
