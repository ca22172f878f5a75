package testscripts

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"

	"timemachine/internal/testkit/short"
	"timemachine/internal/testkit/testkit"
)

func TestCommitsHoldExactlyTheAgentsStandingEdits(t *testing.T) {
	for seed := range uint64(short.Cases(*seeds)) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 21))
			d := &day{replay: &replay{T: t, Scratch: testkit.New(t)}, random: random, free: random.Perm(dayLines)}
			d.shell(d.Project, `for i in $(seq 0 $0); do printf 'v%s = old\n#%s\n' $i $i >>f$((i % $1)); done`, fmt.Sprint(dayLines-1), fmt.Sprint(dayFiles))
			if seed%2 == 0 { // no line keeps the edits apart
				d.shell(d.Project, `for f in f*; do grep -v '#' $f >../dense; cat ../dense >$f; done`)
			}
			d.shell(d.Project, `git init -q && git add . && git commit -qm first`)
			person := func(line string) {
				t.Log("person:", line)
				d.shell(d.Project, line)
			}
			const take = `if tm commits >../out 2>../err; then tail -n 1 ../out | sh; else grep 'nothing to commit' ../err; fi`
			// want has the lines that HEAD must end up with, and own those of the person that it must lack.
			want, own := map[int]bool{}, map[int]bool{}
			for range 5 {
				turn := map[int]bool{}
				person("cp f0 f1 ..")
				d.send("UserPromptSubmit", map[string]any{"prompt": "go"})
				for range 2 {
					_, command := d.edit(turn)
					d.bash(command)
				}
				d.send("Stop", map[string]any{})
				switch random.IntN(7) {
				case 0:
					person("tm undo --yes")
					clear(turn)
				case 1:
					person("cp ../f0 ../f1 .")
					clear(turn)
				case 2:
					person("git commit -qam all")
					maps.Copy(want, own)
				case 3:
					person(take)
				case 4:
					person("git add f0")
				}
				if maps.Copy(want, turn); random.IntN(2) == 0 {
					_, command := d.edit(own)
					person(command)
				}
			}
			onDisk := d.changed()
			person(take + " && ! tm commits")
			if got := d.changed(); !maps.Equal(got, onDisk) {
				t.Errorf("the files have lines %v, want %v", got, onDisk)
			}
			person("git checkout -q HEAD .")
			if got := d.changed(); !maps.Equal(got, want) {
				t.Errorf("HEAD has lines %v, want %v", got, want)
			}
		})
	}
}
