package stresstest

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"

	"timemachine/internal/testkit/short"
)

// runAtRisk kills about one program in three, at a random moment, and reports whether it succeeded.
func runAtRisk(random *rand.Rand, cmd *exec.Cmd, life time.Duration) bool {
	if cmd.Start() != nil {
		return false
	}
	if random.IntN(3) == 0 {
		defer time.AfterFunc(time.Duration(random.Int64N(int64(life))), func() { _ = cmd.Process.Kill() }).Stop()
	}
	return cmd.Wait() == nil
}

// The recorders go round a few contents, and previews leave objects that no ref
// keeps, so snapshots keep reusing what a clean-up is about to delete.
func TestCleanUpsBesideRecordersAndRestoresWithKills(t *testing.T) {
	t.Parallel()
	successes := short.Cases(12)
	p := newProject(t)
	p.write(p.Project, early)
	p.put("work", folder(0o755))
	p.call("edit", func() { p.put("edited", late["edited"]) })
	first := p.files()

	var busy, company sync.WaitGroup
	over := make(chan struct{})
	for agent := range 3 {
		company.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(agent)))
			for call := 0; !closed(over); call++ {
				id := fmt.Sprintf("%d-%d", agent, call)
				runAtRisk(random, p.hook(callBegins, id, ""), 10*time.Millisecond)
				if err := os.WriteFile(p.path(fmt.Sprint("work/", agent)), fmt.Append(nil, call/8, random.IntN(4)), 0o644); err != nil {
					t.Error(err)
				}
				runAtRisk(random, p.hook(callEnds, id, ""), 10*time.Millisecond)
				time.Sleep(20 * time.Millisecond)
			}
		})
	}
	// Each goes on until it has succeeded often enough, so a slow machine tests no less.
	repeat := func(seed uint64, life time.Duration, command func(i int) *exec.Cmd) {
		busy.Go(func() {
			random := rand.New(rand.NewPCG(2, seed))
			for i, done := 0, 0; done < successes; i++ {
				if runAtRisk(random, command(i), life) {
					done++
				} else if i > 120 {
					t.Errorf("%q keeps failing: %v", command(i).Args, run(command(i)))
					return
				}
			}
		})
	}
	repeat(1, 150*time.Millisecond, func(int) *exec.Cmd { return p.Command("tm-gc", "gc") })
	repeat(2, 30*time.Millisecond, func(int) *exec.Cmd { return p.Command("tm-restore", "0") })
	repeat(3, 30*time.Millisecond, func(i int) *exec.Cmd {
		return p.Command("tm-restore", fmt.Sprint(i%2), "--yes", "--exclude", "work")
	})
	busy.Wait()
	close(over)
	company.Wait()

	p.doing = "after the kills"
	p.must(p.Command("tm", "verify"))
	p.must(p.Command("tm-restore", "1", "--yes"))
	p.want("back at step 1", first)
	p.must(p.Command("tm", "gc"))
	t.Log(p.must(p.Command("tm", "verify")).stdout)
	p.sound()
}
