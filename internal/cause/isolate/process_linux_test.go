package isolate

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/settings"
	"timemachine/internal/engine/store"
)

// daemon leaves its parent and session, and holds a lock for as long as it lives.
const daemon = `(setsid flock "$HOME/lock" sh -c 'touch "$HOME/up"; sleep 60' >/dev/null 2>&1 &); ` +
	`until [ -e "$HOME/up" ]; do sleep 0.01; done; echo started`

func eventually(condition func() bool) bool {
	for end := time.Now().Add(20 * time.Second); time.Now().Before(end); time.Sleep(5 * time.Millisecond) {
		if condition() {
			return true
		}
	}
	return false
}

func (p *project) daemonUp() bool   { return disk.Exists(p.Settings.Home + "/up") }
func (p *project) daemonGone() bool { return p.daemonUp() && !disk.Locked(p.Settings.Home+"/lock") }

func TestTheWholeTreeEnds(t *testing.T) {
	need(t, "setsid", "flock", "--version")
	for _, how := range []string{"exit", "timeout", "cancel"} {
		t.Run(how, func(t *testing.T) {
			inBothModes(t, func(p *project) {
				ctx, cancel := context.WithCancel(p.Context())
				defer cancel()
				o, line := Options{}, daemon+"; sleep 60"
				switch how {
				case "exit":
					line = daemon
				case "timeout":
					o.Timeout = 1500 * time.Millisecond
				case "cancel":
					go func() { eventually(p.daemonUp); cancel() }()
				}
				got, err := p.plan(o).Run(ctx, p.snap(), "", line)
				if got.TimedOut != (how == "timeout") || errors.Is(err, context.Canceled) != (how == "cancel") || !p.daemonGone() {
					p.Errorf("got %+v, %v; the daemon is gone: %v", got, err, p.daemonGone())
				}
			})
		})
	}
}

func TestTheTreeEndsWhenWeAreKilled(t *testing.T) {
	if root := os.Getenv("VICTIM_ROOT"); root != "" {
		st, err := store.Open(settings.Load(), root)
		check(t, err)
		p := &project{t, st, os.Getenv("VICTIM_MODE")}
		p.run(p.plan(Options{}), p.snap(), daemon+"; sleep 60")
		return
	}
	need(t, "setsid", "flock", "--version")
	inBothModes(t, func(p *project) {
		p.plan(Options{})
		victim := exec.Command("/proc/self/exe", "-test.run=^TestTheTreeEndsWhenWeAreKilled$")
		victim.Env = append(os.Environ(), "VICTIM_ROOT="+p.Root, "VICTIM_MODE="+p.mode)
		check(p, victim.Start())
		up := eventually(p.daemonUp)
		folders := func() int {
			p.SweepScratch()
			return len(disk.List(p.Path("tmp")))
		}
		inUse := folders()
		check(p, victim.Process.Kill())
		_ = victim.Wait()
		if !up || inUse != 1 || !eventually(p.daemonGone) || !eventually(func() bool { return folders() == 0 }) {
			p.Errorf("started: %v; folders in use: %d; daemon gone: %v; folders left: %d", up, inUse, p.daemonGone(), folders())
		}
	})
}

func TestNetworkIsOffButForLoopback(t *testing.T) {
	need(t, "bash", "--version")
	server, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer server.Close()
	p := newProject(t, Overlay)
	line := fmt.Sprintf(": > /dev/tcp/127.0.0.1/%d", server.Addr().(*net.TCPAddr).Port)
	// With loopback down, the error would be that the network is unreachable.
	if got := p.run(p.plan(Options{}), p.snap(), line); !strings.Contains(got.Output, "refused") {
		t.Errorf("got %+v", got)
	}
	s, err := Plan(p.Store, Options{Network: true}, line)
	check(t, err)
	defer s.Close()
	p.expect(s, p.snap(), line, "")
}

func TestTheCommandHasNoPrivileges(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root keeps its own")
	}
	p := newProject(t, Overlay)
	p.expect(p.plan(Options{}), p.snap(), "grep CapEff /proc/$$/status", "CapEff:\t0000000000000000\n")
}

// TestAsAnotherUser runs the other tests again without root's privileges.
func TestAsAnotherUser(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("the other tests already run without privileges")
	}
	if testing.Short() {
		t.Skip("it repeats the other tests")
	}
	const nobody = 65534
	dir, err := os.MkdirTemp("", "iso")
	check(t, err)
	defer os.RemoveAll(dir)
	program := filepath.Join(dir, "isolate.test")
	check(t, errors.Join(disk.Clone("/proc/self/exe", program), os.Chmod(program, 0o755), os.Chown(dir, nobody, nobody)))
	cmd := exec.Command(program, "-test.v")
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "TMPDIR=" + dir}
	if required {
		cmd.Env = append(cmd.Env, "REQUIRE_ISOLATION=1", "GOCACHE="+lendGoCache(t, dir, nobody))
	} else {
		// These are slow.
		cmd.Args = append(cmd.Args, "-test.skip=^Test(Go|Pytest.*|TheWholeTreeEnds)$")
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		lacking(t, "another user: "+err.Error())
	}
	t.Logf("%s", out)
	check(t, err)
}

// lendGoCache gives another user a Go cache in dir that starts with hard links
// to what is compiled already. Where links fail, it starts cold.
func lendGoCache(t *testing.T, dir string, user int) string {
	lent := filepath.Join(dir, "gocache")
	check(t, errors.Join(os.Mkdir(lent, 0o755), os.Chown(lent, user, user)))
	folders, err := filepath.Glob(filepath.Join(goCache, "??"))
	check(t, err)
	for _, folder := range folders {
		to := filepath.Join(lent, filepath.Base(folder))
		check(t, errors.Join(os.Mkdir(to, 0o755), os.Chown(to, user, user)))
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			_ = os.Link(filepath.Join(folder, entry.Name()), filepath.Join(to, entry.Name()))
		}
	}
	return lent
}
