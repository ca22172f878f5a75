package stresstest

import (
	"os"
	"os/exec"
	"testing"
)

// cutMove cuts off the first command in a moved project. It can move the history whole, or,
// once a new project at the old path has taken that over, session by session.
func cutMove(t *testing.T, oldPathReused bool) {
	atEveryWrite(t, func(p *project) scene {
		p.write(p.Project, early)
		p.call("edit", func() { p.put("edited", late["edited"]) })
		old, files := p.Project, p.files()
		p.Project = p.Work + "/.out-of-sight"
		p.check(os.Rename(old, p.Project))
		if oldPathReused {
			p.check(os.Mkdir(old, 0o755))
			p.must(p.Command("tm-snap", "snap", "-C", old, "--session", "other"))
		}
		return scene{
			command: func() *exec.Cmd { return p.Command("tm-log", "sessions") },
			verify: func(outcome) {
				p.must(p.Command("tm-gc", "gc", "--all"))
				steps := p.goesOn()
				if len(steps) != 3 || steps[1].CallID != "edit" {
					p.failf("the history is now %+v", steps)
				}
				p.holds(steps[1].Snapshot, files)
				if oldPathReused {
					p.must(p.Command("tm-gc", "verify", "-C", old, "--session", "other"))
				}
			},
		}
	})
}

func TestFaultsInFollowingAMove(t *testing.T)   { cutMove(t, false) }
func TestFaultsInDividingAHistory(t *testing.T) { cutMove(t, true) }
