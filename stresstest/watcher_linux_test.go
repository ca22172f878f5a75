package stresstest

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func (p *project) watcher() (state struct{ PID, Snapshots, Events int }) {
	p.Helper()
	var status struct{ Watcher json.RawMessage }
	p.check(json.Unmarshal([]byte(run(p.Command("tm-log", "status", "--json")).stdout), &status))
	p.check(json.Unmarshal(status.Watcher, &state))
	return state
}

// writingObject reports whether a process has an unfinished object open, as a watcher has only during a request.
func writingObject(pid int) bool {
	files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	for _, file := range files {
		if target, _ := os.Readlink(file); strings.Contains(target, "/incoming/object.") {
			return true
		}
	}
	return false
}

// stopMidRequest leaves the watcher stopped while it stores a file, unless over is closed first.
func (p *project) stopMidRequest(pid int, over chan struct{}) bool {
	for !closed(over) {
		if !writingObject(pid) {
			time.Sleep(200 * time.Microsecond)
			continue
		}
		p.check(syscall.Kill(pid, syscall.SIGSTOP))
		time.Sleep(20 * time.Millisecond) // for every thread to stop
		if writingObject(pid) {
			return true
		}
		p.check(syscall.Kill(pid, syscall.SIGCONT))
	}
	return false
}

// A hook that waited for as long as it may would give its step no snapshot.
func TestFaultsInTheWatcher(t *testing.T) {
	t.Parallel()
	loseSocket := func(p *project) { p.check(os.Remove(filepath.Join(p.Store(p.Project), "cache", "watch.sock"))) }
	for name, strike := range map[string]func(p *project, pid int){
		"killed":                     func(p *project, pid int) { p.check(syscall.Kill(pid, syscall.SIGKILL)) },
		"stopped":                    func(*project, int) {},
		"without its socket":         func(p *project, pid int) { loseSocket(p); p.check(syscall.Kill(pid, syscall.SIGCONT)) },
		"stopped without its socket": func(p *project, _ int) { loseSocket(p) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.env = []string{"TM_TIMEOUT_SECONDS=15"}
			p.write(p.Project, early)
			p.call("first", func() {})
			p.must(p.Command("tm", "watch"))
			pid := p.watcher().PID
			if pid <= 0 {
				p.failf("no watcher runs")
			}
			random, large := rand.NewChaCha8([32]byte{}), make([]byte, 8<<20)
			for try, struck := 0, false; !struck; try++ {
				if try == 10 {
					p.failf("the watcher was never caught at work")
				}
				id := fmt.Sprint("cut", try)
				p.must(p.hook(callBegins, id, ""))
				_, _ = random.Read(large)
				p.put("large", file(string(large)))
				p.put("edited", file(id))
				var o outcome
				hook, over := p.hook(callEnds, id, ""), make(chan struct{})
				go func() { o = run(hook); close(over) }()
				if struck = p.stopMidRequest(pid, over); struck {
					strike(p, pid)
				}
				<-over
				steps := p.sound()
				last := steps[len(steps)-1]
				if o != (outcome{}) || last.CallID != id || last.Snapshot == "" || last.Approximate || len(last.Files) != 2 {
					p.failf("the hook ended with %v, and recorded %+v", o, last)
				}
				p.holds(last.Snapshot, p.files())
			}
			p.check(os.Remove(p.path("large")))
			p.goesOn()
			for call := 0; p.watcher().PID == pid || p.watcher().Snapshots == 0; call++ {
				if call == 100 {
					p.failf("no new watcher took over: %+v", p.watcher())
				}
				time.Sleep(50 * time.Millisecond)
				p.call(fmt.Sprint("later", call), func() {})
			}
			left, _ := os.ReadDir(filepath.Join(p.Store(p.Project), "shadow.git", "incoming"))
			for _, entry := range left {
				if info, err := entry.Info(); err == nil && info.Size() > 0 {
					p.failf("%s still takes room", entry.Name())
				}
			}
		})
	}
}
