package stresstest

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"timemachine/internal/testkit/short"
)

// The project and the store may be on two disks, so each loses in its own way.
var losses = [][2]survival{
	{nothing, nothing}, {namesOnly, namesOnly}, {everything, nothing}, {everything, removalsOnly}, {nothing, everything},
}

// cut is what a power cut left.
type cut struct {
	files, home tree
	// done says that the program had exited.
	done bool
	when string
}

// powered is a project on a disk that may lose what was not synced.
type powered struct {
	*project
	disk *simulatedDisk
}

func newPowered(t *testing.T) *powered {
	t.Parallel()
	p := &powered{project: newProject(t)}
	if !strings.HasPrefix(p.Work, "/dev/shm/") {
		t.Skip("the simulated disk needs a file system that reuses no inode number")
	}
	p.env, p.disk = []string{"TM_WATCH=false"}, newDisk(p.Work)
	p.disk.look(p.Work, true)
	return p
}

// edit changes the project durably: to keep another program's writes is not our promise.
func (p *powered) edit(files tree) {
	p.write(p.Project, files)
	p.age()
	p.disk.look(p.Project, true)
}

// run runs a program to its end, noting its syncs, and calls before ahead of each write.
func (p *powered) run(cmd *exec.Cmd, before func(call string)) {
	p.Helper()
	o := p.observe(cmd, func(call, open string) {
		if before != nil {
			before(call)
		}
		switch call {
		case "fsync":
			p.disk.sync(open)
		case "syncfs":
			p.disk.look(p.Work, true)
		}
	})
	if o.code != 0 {
		p.failf("%q: %v", cmd.Args, o)
	}
}

func (p *powered) tm(program string, args ...string) { p.run(p.Command(program, args...), nil) }

func (p *powered) step(id string, files tree) {
	p.run(p.hook(callBegins, id, ""), nil)
	p.edit(files)
	p.run(p.hook(callEnds, id, ""), nil)
}

// atEveryCut runs cmd once, and then calls verify in each state that a cut could have left.
// Without -full it tries a sample of those in the middle.
func (p *powered) atEveryCut(cmd *exec.Cmd, verify func(done bool)) {
	var cuts []cut
	writes := 0
	note := func(when string, done bool) {
		project, home := p.disk.look(p.Project, false), p.disk.look(p.Home, false)
		for _, loss := range losses {
			c := cut{p.disk.left(project, loss[0]), p.disk.left(home, loss[1]), done, fmt.Sprintf("cut %s, with survivals %v", when, loss)}
			maps.DeleteFunc(c.home, func(path string, _ node) bool { return strings.Contains(path, "/incoming/") }) // never read
			if !slices.ContainsFunc(cuts, func(o cut) bool { return o.done == done && maps.Equal(o.files, c.files) && maps.Equal(o.home, c.home) }) {
				cuts = append(cuts, c)
			}
		}
	}
	last := ""
	p.run(cmd, func(call string) {
		// Names change at these calls, and a run of syncs is one barrier.
		if writes++; strings.HasPrefix(call, "rename") || call == "unlink" || (call == "fsync") != (last == "fsync") {
			note(fmt.Sprintf("before write %d (%s)", writes, call), false)
		}
		last = call
	})
	note("after the end", true)
	for i, c := range slices.Backward(cuts) {
		if !*full && !c.done && i%short.Stride(24) != 12 {
			continue
		}
		p.doing = c.when
		p.write(p.Project, c.files)
		p.write(p.Home, c.home)
		p.age()
		verify(c.done)
	}
	p.Logf("%d states from %d writes", len(cuts), writes)
}

// exports checks that a step can be read back whole.
func (p *project) exports(step string, want tree) {
	p.Helper()
	out := filepath.Join(p.Work, "exported")
	p.check(os.RemoveAll(out))
	p.must(p.Command("tm-snap", "export", step, out))
	if got := p.read(out); !maps.Equal(got, want) {
		p.failf("step %s holds %v, want %v", step, got, want)
	}
}

// last is the latest step. Unlike steps, it allows for the numbers that a cut took.
func (p *project) last() (last step) {
	for line := range strings.Lines(p.must(p.Command("tm-log", "--json", "--all")).stdout) {
		last = step{}
		p.check(json.Unmarshal([]byte(line), &last))
	}
	return last
}

// recordsOn checks that the next call gets a snapshot of all the files, with no repair first.
func (p *project) recordsOn(name string) {
	p.Helper()
	p.call(name, func() { p.put(name, file(name)) })
	last := p.last()
	if last.CallID != name || last.Snapshot == "" {
		p.failf("the next call was recorded as %+v", last)
	}
	p.holds(last.Snapshot, p.files())
}

func TestPowerCutsInTheFirstEvent(t *testing.T) {
	p := newPowered(t)
	p.edit(early)
	p.atEveryCut(p.hook(callBegins, "cut", ""), func(done bool) {
		p.recordsOn("next")
		if done {
			p.must(p.shadow("config", "--local", "core.bare"))
		}
	})
}

func TestPowerCutsInARecord(t *testing.T) {
	p := newPowered(t)
	p.edit(early)
	p.tm("tm-snap", "--session", session)
	p.run(p.hook(callBegins, "cut", ""), nil)
	p.edit(late)
	p.atEveryCut(p.hook(callEnds, "cut", ""), func(bool) {
		p.exports("1", early)
		p.recordsOn("next")
	})
}

func TestPowerCutsInACheckpoint(t *testing.T) {
	many := maps.Clone(late) // enough for a pack
	for i := range 101 {
		many[fmt.Sprint("file", i)] = file(fmt.Sprint(i))
	}
	for name, files := range map[string]tree{"loose": late, "packed": many} {
		t.Run(name, func(t *testing.T) {
			if name == "packed" && !*full {
				t.Skip("needs -full")
			}
			p := newPowered(t)
			p.edit(early)
			p.step("before", tree{"same": file("same")})
			p.edit(files)
			p.atEveryCut(p.Command("tm-snap"), func(done bool) {
				if done {
					p.must(p.Command("tm-gc", "verify"))
					p.exports("2", files)
					p.exports("0", early)
				}
				p.recordsOn("next")
			})
		})
	}
}

func TestPowerCutsInARestore(t *testing.T) {
	// A folder apart from all else shows a mode that was not synced.
	from, to := maps.Clone(late), maps.Clone(early)
	from["mode"], to["mode"] = folder(0o700), folder(0o750)
	from["deep"], to["deep"] = folder(0o755), folder(0o755)
	from["deep/in"], to["deep/in"] = file("from"), file("to")
	for _, verb := range [][]string{{"0", "--yes"}, {"revert", "1", "--yes"}} {
		t.Run(verb[0], func(t *testing.T) {
			p := newPowered(t)
			p.edit(to)
			p.step("edit", from)
			start, target := maps.Clone(from), maps.Clone(to)
			start["same"] = file("in no snapshot yet")
			if verb[0] == "revert" {
				target["same"] = start["same"]
			}
			p.edit(start)
			p.atEveryCut(p.Command("tm-restore", verb...), func(done bool) { p.afterCutRestore(done, start, target) })
		})
	}
}

func (p *project) afterCutRestore(done bool, start, target tree) {
	files := p.files()
	for path, n := range files {
		if n.isFile() && !isStaged(path) && n != start[path] && n != target[path] {
			p.failf("%q is neither old nor new: %v", path, n)
		}
	}
	_, err := os.Stat(filepath.Join(p.Store(p.Project), "restore.json"))
	switch unfinished := err == nil; {
	case unfinished && done:
		p.failf("the restore is unfinished again")
	case unfinished:
		putBack := p.save()
		p.restore("--undo", start)
		putBack()
		p.restore("--continue", target)
		p.restore("--undo", start)
	case done || !maps.Equal(files, start):
		p.want("with no journal", target)
		p.must(p.Command("tm-gc", "verify"))
		p.restore("--undo", start)
	}
}

func TestPowerCutsInUpkeep(t *testing.T) {
	for _, verb := range [][]string{{"gc"}, {"forget", "--session", "other", "--yes"}} {
		t.Run(verb[0], func(t *testing.T) {
			p := newPowered(t)
			p.edit(tree{"other": file("only the other session's")})
			p.tm("tm-snap", "--session", "other")
			p.edit(early)
			p.tm("tm-snap", "--session", session)
			p.edit(late)
			p.atEveryCut(p.Command("tm-gc", verb...), func(done bool) {
				p.must(p.Command("tm-gc", "verify"))
				p.exports(session+":1", early)
				if sessions := p.must(p.Command("tm-log", "sessions")).stdout; done && strings.Contains(sessions, "other") != (verb[0] == "gc") {
					p.failf("the sessions are:\n%s", sessions)
				}
			})
		})
	}
}

func TestPowerCutsInAnExpiry(t *testing.T) {
	p := newPowered(t)
	for i := range 3 {
		noise := make([]byte, 64<<10)
		_, _ = rand.NewChaCha8([32]byte{byte(i)}).Read(noise)
		p.step(fmt.Sprint(i), tree{"large": file(string(noise))})
	}
	p.edit(late)
	p.tm("tm-snap")
	p.run(p.hook("SessionEnd", "", ""), nil)
	gc := p.Command("tm-gc", "gc")
	gc.Env = append(gc.Env, "TM_MAX_STORE_SIZE=128KiB")
	p.atEveryCut(gc, func(done bool) {
		p.must(p.Command("tm-gc", "verify"))
		if done && !strings.Contains(p.must(p.Command("tm-log", "--json")).stdout, `"expired"`) {
			p.failf("no step has expired")
		}
	})
}

// What only git knew decides what is covered once the repository is gone.
func TestPowerCutsKeepTheRulesOfALostRepository(t *testing.T) {
	p := newPowered(t)
	want := tree{"tracked.log": file("covered"), "same": file("same")}
	p.edit(want)
	p.put("secret.log", file("ignored"))
	git := exec.Command("sh", "-c", "git init -q --template= && mkdir .git/info && git add . && git rm -q --cached secret.log && echo '*.log' >.git/info/exclude")
	git.Dir, git.Env = p.Project, p.Env()
	p.must(git)
	p.edit(p.files())
	p.atEveryCut(p.Command("tm-snap"), func(done bool) {
		if done {
			p.check(os.RemoveAll(p.path(".git")))
			p.must(p.Command("tm-snap"))
			p.holds(p.last().Snapshot, want)
		}
	})
}

// The pack holds the only copy of a file. The repair has to replace it, or its index.
func TestPowerCutsInARepair(t *testing.T) {
	for _, ending := range []string{"pack", "idx"} {
		t.Run(ending, func(t *testing.T) {
			p := newPowered(t)
			p.edit(sound)
			p.step("edit", tree{})
			p.tm("tm-gc", "gc")
			p.cutShort(ending)
			p.disk.look(p.Home, true)
			p.atEveryCut(p.Command("tm-gc", "verify", "--repair"), func(done bool) {
				if !done {
					p.must(p.Command("tm-gc", "verify", "--repair"))
				}
				p.exports("0", sound)
			})
		})
	}
}
