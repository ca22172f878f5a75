package stresstest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"timemachine/internal/base/disk"
)

// readCall is a call with no id, so that nothing but its receipt keeps it from being recorded twice.
func (p *project) readCall(session string, env ...string) *exec.Cmd {
	return p.event("tm-hook", session, callEnds, toolCall("Read", "", "file_path", "f"), env...)
}

// newResident returns a project whose next event goes to the watcher, and that process.
func newResident(t *testing.T) (p *project, pid int) {
	t.Parallel()
	p = newProject(t)
	p.call("first", func() { p.put("f", file("one")) })
	p.must(p.Command("tm-watch"))
	p.must(p.event("tm-hook", session, "Notification", nil))
	return p, p.watcher().PID
}

func (p *project) wantReads(session string, want int) {
	p.Helper()
	if got := strings.Count(strings.Join(p.records(session, "steps.jsonl"), "\n"), "tool:Read"); got != want {
		p.failf("session %s has %d reads, not %d", session, got, want)
	}
}

func (p *project) await(what string, done func() bool) {
	p.Helper()
	for deadline := time.Now().Add(20 * time.Second); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.failf("waited in vain for %s", what)
		}
	}
}

func TestTheWatcherRecordsOnlyWhatIsItsOwn(t *testing.T) {
	p, pid := newResident(t)
	limited := p.readCall(session)
	limited.Path, limited.Args = "/bin/sh", []string{"sh", "-c", "ulimit -f 100000; exec tm-hook"}
	other := t.TempDir()
	for i, c := range []struct {
		name  string
		cmd   *exec.Cmd
		taken int
	}{
		{"an ordinary event", p.readCall(session), 1},
		{"with the watch setting off", p.readCall(session, "TM_WATCH=false"), 0},
		{"under other limits", limited, 0},
		{"a large one", p.event("tm-hook", session, callEnds, toolCall("Read", "", "file_path", strings.Repeat("f", 1<<20))), 0},
		{"with other git settings", p.readCall(session, "XDG_CONFIG_HOME="+other), 1},
	} {
		p.doing = c.name
		before := p.watcher().Events
		p.must(c.cmd)
		if p.wantReads(session, i+1); p.watcher().Events-before != c.taken {
			p.failf("the watcher took %d events, not %d", p.watcher().Events-before, c.taken)
		}
	}
	p.doing = "for another project"
	p.must(p.event("tm-hook", session, callEnds, fields{"cwd": other, "tool_name": "Read"}))
	if p.wantReads(session, 5); !disk.Exists(filepath.Join(p.Store(other), "sessions", session, "steps.jsonl")) || p.watcher().PID != pid {
		p.failf("the event was lost, or the watcher was")
	}
}

func TestAStoppedWatcherCostsNoEvent(t *testing.T) {
	p, pid := newResident(t)
	p.check(syscall.Kill(pid, syscall.SIGSTOP))
	p.must(p.readCall(session))
	_ = syscall.Kill(pid, syscall.SIGCONT) // were it alive, it would now find the event too
	if p.watcher().PID == pid {
		p.failf("the watcher lives on")
	}
	p.wantReads(session, 1)
}

func TestACrowdOutlivesTheWatcher(t *testing.T) {
	p, pid := newResident(t)
	const senders, each = 6, 10
	var crowd sync.WaitGroup
	for i := range senders {
		crowd.Go(func() {
			session := string(rune('a' + i%2))
			for range each {
				if o := run(p.readCall(session, ownSettings[session]...)); o != (outcome{}) {
					t.Error(o)
				}
			}
		})
	}
	p.await("some steps", func() bool {
		info, err := os.Stat(filepath.Join(p.Store(p.Project), "sessions", "a", "steps.jsonl"))
		return err == nil && info.Size() > 2000
	})
	p.check(syscall.Kill(pid, syscall.SIGKILL))
	crowd.Wait()
	p.wantReads("a", senders*each/2)
	p.wantReads("b", senders*each/2)
}

// The event waits for the store's lock, so it is in the watcher for as long as the test likes.
func TestASlowEventWhoseSenderIsKilled(t *testing.T) {
	p, _ := newResident(t)
	p.must(p.hook(callBegins, "slow", ""))
	p.must(p.Command("tm-restore", "restore", "0", "--yes"))
	p.put("f", file("two"))
	lock, err := disk.Lock(context.Background(), filepath.Join(p.Store(p.Project), "lock"))
	p.check(err)
	sender := p.event("tm-hook", session, callEnds, toolCall("Bash", "slow", "command", "make slow"), "TM_EVENT_ID=slow-event")
	p.check(sender.Start())
	p.await("the receipt", func() bool {
		state, _ := os.ReadFile(filepath.Join(p.Store(p.Project), "sessions", session, "state"))
		return strings.Contains(string(state), "slow-event")
	})
	p.must(p.readCall("alike"))
	p.must(p.readCall("unlike", ownSettings["b"]...))
	p.wantReads("alike", 1)
	p.wantReads("unlike", 1)

	p.check(sender.Process.Kill())
	_ = sender.Wait() // it was killed
	p.check(disk.Unlock(lock))
	p.await("the watcher to finish the event", func() bool { return p.watcher().Events == 2 })
	last := p.records(session, "steps.jsonl")
	if step := last[len(last)-1]; !strings.Contains(step, "call_id:slow") || strings.Contains(step, "snapshot_error") {
		p.failf("the last step is %s", step)
	}
	for _, told := range []bool{true, false} {
		if out := p.must(p.readCall(session)).stdout; strings.Contains(out, "additionalContext") != told {
			p.failf("the model is to be told of the restore once, and got %q", out)
		}
	}
}

func TestAWatcherWhoseProgramWasReplacedMakesWay(t *testing.T) {
	p, _ := newResident(t)
	p.must(p.Command("tm-watch", "--stop"))
	copied := filepath.Join(p.Work, "tm-watch")
	p.must(exec.Command("cp", filepath.Join(p.Bin, "tm-watch"), copied))
	old := exec.Command(copied, "serve", p.Store(p.Project))
	old.Env = p.Env()
	p.check(old.Start())
	t.Cleanup(func() { _ = old.Process.Kill() }) // it has ended, unless the test failed
	p.await("the watcher", func() bool { return p.watcher().PID == old.Process.Pid })
	p.check(os.Remove(copied))
	p.must(p.readCall(session))
	p.wantReads(session, 1)
	p.await(fmt.Sprint("the end of ", old.Process.Pid), func() bool { return p.watcher().PID == 0 })
	p.check(old.Wait())
}
