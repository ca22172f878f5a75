package stresstest

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"timemachine/internal/testkit/short"
)

// fault is what happens at a write.
type fault string

const (
	kill     fault = "killed"
	failOnce fault = "one write fails"
	diskFull fault = "the disk stays full"
)

var full = flag.Bool("full", false, "try every fault and power cut at every write, and not only a sample")

// scene is a program to cut off, and what must hold afterwards.
type scene struct {
	command func() *exec.Cmd
	verify  func(outcome)
	// calls must each be seen, or the tracer has missed some.
	calls []string
}

// atEveryWrite plays a scene with each fault at its first write, then its second, until it has no more.
func atEveryWrite(t *testing.T, set func(*project) scene) {
	t.Parallel()
	for i, f := range []fault{kill, failOnce, diskFull} {
		t.Run(string(f), func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.env = []string{"TM_WATCH=false"} // else the writes to cut off would be another process's
			s := set(p)
			putBack := p.save()
			first, stride := 1, 1
			if !*full {
				first, stride = 1+short.Stride(3)*i, short.Stride(11)
			}
			var calls []string
			for k, hit := first, true; hit; k += stride {
				putBack()
				var o outcome
				o, calls = p.trace(s.command(), f, k)
				hit = len(calls) >= k
				p.doing = fmt.Sprintf("at write %d of %v, after %v", k, calls, o)
				if killed := o.code == -1; killed != (f == kill && hit) || !hit && o.code != 0 {
					p.failf("it should not have ended so")
				}
				s.verify(o)
			}
			for _, call := range s.calls {
				if !slices.Contains(calls, call) {
					t.Errorf("no %s among %v", call, calls)
				}
			}
			t.Logf("%d writes", len(calls))
		})
	}
}

// Between them, these have a creation, a deletion, an edit, a change of mode and changes of type.
var (
	early = tree{
		"same": file("same"), "edited": file(strings.Repeat("early\n", 8000)), "deleted": {0o700, "deleted"},
		"swapped": folder(0o750), "swapped/in": file("was in a folder"), "turned": link("same"),
	}
	late = tree{
		"same": file("same"), "edited": {0o600, "late"},
		"swapped": link("same"), "turned": folder(0o755), "turned/in": file("made since"),
	}
)

// goesOn checks that the next call is recorded in full, and returns the timeline.
func (p *project) goesOn() []step {
	p.call("next", func() { p.put("next", file("next")) })
	steps := p.sound()
	last := steps[len(steps)-1]
	if last.CallID != "next" || last.Snapshot == "" || len(last.Files) != 1 || last.Files[0].Path != "next" {
		p.failf("the next call was recorded as %+v", last)
	}
	p.holds(last.Snapshot, p.files())
	return steps
}

func (p *project) harmless(o outcome, files tree) {
	if o.code > 0 {
		p.failf("a hook must exit 0")
	}
	p.want("after the hook", files)
}

func TestFaultsInTheFirstEvent(t *testing.T) {
	atEveryWrite(t, func(p *project) scene {
		p.write(p.Project, early)
		return scene{
			command: func() *exec.Cmd { return p.hook(callBegins, "cut", "") },
			calls:   []string{"mkdir", "open", "write"},
			verify: func(o outcome) {
				p.harmless(o, early)
				p.must(p.Command("tm-log", "status"))
				p.must(p.hook(callEnds, "cut", ""))
				p.holds(p.goesOn()[0].Snapshot, early)
			},
		}
	})
}

// The hook hands a first snapshot to a process of its own, which the test starts here in its place.
func TestFaultsInTheFirstSnapshot(t *testing.T) {
	atEveryWrite(t, func(p *project) scene {
		p.write(p.Project, early)
		p.must(p.hook("SessionStart", "", ""))
		return scene{
			command: func() *exec.Cmd { return p.Command("tm-record", "finish", "--session", session) },
			calls:   []string{"open", "write", "rename"},
			verify: func(outcome) {
				p.want("after the snapshot", early)
				p.holds(p.goesOn()[0].Snapshot, early)
			},
		}
	})
}

func TestFaultsInARecord(t *testing.T) {
	atEveryWrite(t, func(p *project) scene {
		p.write(p.Project, early)
		p.must(p.hook(callBegins, "cut", ""))
		p.write(p.Project, late)
		return scene{
			command: func() *exec.Cmd { return p.hook(callEnds, "cut", "") },
			calls:   []string{"open", "write", "rename"},
			verify: func(o outcome) {
				p.harmless(o, late)
				p.fsck()
				p.goesOn()
				p.must(p.hook("Stop", "", ""))
				steps := p.steps()
				p.holds(steps[0].Snapshot, early)
				i := slices.IndexFunc(steps, func(s step) bool { return s.CallID == "cut" })
				if i < 0 || steps[i].Snapshot == "" && steps[i].SnapshotError == "" {
					p.failf("the call left a silent gap in %+v", steps)
				}
			},
		}
	})
}

func TestFaultsInARestore(t *testing.T) {
	atEveryWrite(t, func(p *project) scene {
		p.write(p.Project, early)
		p.call("edit", func() { p.write(p.Project, late) })
		p.put("edited", file("in no snapshot yet"))
		start := p.files()
		return scene{
			command: func() *exec.Cmd { return p.Command("tm-restore", "0", "--yes") },
			calls:   []string{"open", "write", "rename", "rename2", "unlink", "mkdir", "fchmod", "fsync", "symlink"},
			verify:  func(o outcome) { p.afterRestore(o, start, early) },
		}
	})
}

func (p *project) afterRestore(o outcome, start, target tree) {
	for path, n := range p.files() {
		if n.isFile() && !isStaged(path) && n != start[path] && n != target[path] {
			p.failf("%q is neither old nor new: %v", path, n)
		}
	}
	_, err := os.Stat(filepath.Join(p.Store(p.Project), "restore.json"))
	switch unfinished := err == nil; {
	case unfinished && (o.code == 0 || o.code == 3):
		p.failf("the restore is unfinished")
	case unfinished:
		p.saysUnfinished()
		p.fsck()
		p.age()
		putBack := p.save()
		p.restore("--undo", start)
		putBack()
		p.restore("--continue", target)
		p.restore("--undo", start)
	case o.code == 0 || o.code != 3 && p.files()["edited"] != start["edited"]:
		p.want("with no journal", target)
		p.restore("--undo", start)
	default:
		p.want("with no journal", start)
	}
	p.goesOn()
}

func (p *project) restore(how string, want tree) {
	p.Helper()
	p.age()
	p.must(p.Command("tm-restore", how, "--yes"))
	p.want("after "+how, want)
}

func (p *project) saysUnfinished() {
	if o := p.must(p.Command("tm-log", "status")); !strings.Contains(o.stdout, "unfinished") {
		p.failf("the status does not say so: %v", o)
	}
}

func TestEveryVerbTellsOfAnUnfinishedRestore(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write(p.Project, early)
	p.call("edit", func() { p.write(p.Project, late) })
	p.age()
	var putBack func()
	p.observe(p.Command("tm-restore", "0", "--yes"), func(call, _ string) {
		if call != "fsync" && putBack == nil && !p.files()["turned/in"].isFile() {
			putBack = p.save()
		}
	})
	putBack()
	half := p.files()
	for _, line := range []string{
		"status", "log", "show 1", "sessions", "diff 0", "ls 0", "cat 0 same", "export 0 ../out", "compare main main",
		"restore 1", "restore 1 --yes", "revert 1 --yes", "undo --yes", "branch", "branch 0 other --yes", "snap", "run -- true",
	} {
		o := run(p.Command("tm", strings.Fields(line)...))
		for _, word := range []string{"unfinished", "--continue", "--undo"} {
			if !strings.Contains(o.stdout+o.stderr, word) {
				t.Errorf("tm %s does not say %q: %v", line, word, o)
				break
			}
		}
		if strings.HasSuffix(line, "--yes") && o.code != 3 {
			t.Errorf("tm %s was not refused: %v", line, o)
		}
		p.want("after tm "+line, half)
	}
	// Work that is recorded meanwhile stands in neither way's path, and outlives both.
	p.goesOn()
	putBack = p.save()
	for how, state := range map[string]tree{"--continue": early, "--undo": late} {
		putBack()
		want := maps.Clone(state)
		want["next"] = file("next")
		p.restore(how, want)
	}
}
