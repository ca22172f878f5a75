package capture

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"timemachine/internal/engine/watch"
)

func newWatchmanProject(t *testing.T) *project {
	if _, err := exec.LookPath("watchman"); err != nil {
		if os.Getenv("REQUIRE_SHELLS") != "" {
			t.Fatal(err)
		}
		t.Skip(err)
	}
	p := newProjectWith(t, watch.FromWatchman)
	p.needWatchman()
	return p
}

func (p *project) needWatchman() {
	p.Helper()
	if state := p.state(); state.Source != watch.FromWatchman || state.Reason != "" {
		p.Fatalf("Watchman is not at work: %+v", state)
	}
}

// daemon returns the Watchman that the watcher started, and the folder of its socket.
func (p *project) daemon() (pid int, dir string) {
	p.Helper()
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", p.watcher.Process.Pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			line, _ := os.ReadFile("/proc/" + child + "/cmdline")
			if _, rest, found := strings.Cut(string(line), "--sockname="); found {
				pid, _ = strconv.Atoi(child)
				dir, _, _ = strings.Cut(rest, "/sock\x00")
				return pid, dir
			}
		}
	}
	p.Fatal("the watcher runs no Watchman")
	return 0, ""
}

func (p *project) awaitDaemonEnd(pid int, dir string) {
	p.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
		line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
		if _, err := os.Stat(dir); err != nil && len(line) == 0 {
			return
		}
		if time.Now().After(deadline) {
			p.Fatalf("process %d or %s is still there", pid, dir)
		}
	}
}

func (p *project) tellDaemon(command string) {
	p.Helper()
	_, dir := p.daemon()
	cmd := exec.Command("watchman", "--no-spawn", "--no-local", "--sockname="+dir+"/sock", "--statefile="+dir+"/state",
		"--pidfile="+dir+"/pid", "--logfile="+os.DevNull, command, p.Work)
	cmd.Env = p.Env()
	if out, err := cmd.CombinedOutput(); err != nil || strings.Contains(string(out), `"error"`) {
		p.Fatalf("%v: %s", err, out)
	}
}

func TestWatchmanAndScanAgree(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			h := history{newWatchmanProject(t), rand.New(rand.NewPCG(seed, 1))}
			h.bursts(40)
			h.needWatchman()

			before := h.state().Overflows
			h.tellDaemon("debug-recrawl")
			h.bursts(5)
			if h.needWatchman(); h.state().Overflows == before {
				t.Fatal("the recrawl went unnoticed")
			}

			pid, dir := h.daemon()
			h.must(syscall.Kill(pid, syscall.SIGKILL))
			h.bursts(10)
			h.awaitDaemonEnd(pid, dir)
			h.needWatchman()

			pid, dir = h.daemon()
			h.must(h.watcher.Process.Kill())
			h.awaitDaemonEnd(pid, dir)
		})
	}
}

func TestAScanningWatcherAndScanAgree(t *testing.T) {
	h := history{newProjectWith(t, watch.ByScan), rand.New(rand.NewPCG(0, 2))}
	h.bursts(20)
	if state := h.state(); state.Method != watch.ByScan || !state.Running {
		t.Fatalf("%+v", state)
	}
}

func TestAStoppedWatchmanIsReplaced(t *testing.T) {
	p := newWatchmanProject(t)
	pid, dir := p.daemon()
	p.must(syscall.Kill(pid, syscall.SIGSTOP))
	for stopped := false; !stopped; time.Sleep(time.Millisecond) {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		p.must(err)
		stopped = strings.Contains(string(status), "(stopped)")
	}
	p.write("a/b/a", "second")
	p.checkWatched()
	if state := p.state(); state.Method != watch.ByScan || !strings.Contains(state.Reason, "did not answer") {
		t.Errorf("%+v", state)
	}
	p.awaitDaemonEnd(pid, dir)
	p.checkWatched()
	p.needWatchman()
}

func TestWatchmanWritesOnlyInTheStoreAndMissesNoFolder(t *testing.T) {
	p := newWatchmanProject(t)
	_, err := watch.Stop(t.Context(), p.st)
	p.must(err)
	p.write(".watchmanconfig", `{"ignore_dirs": ["a"], "ignore_vcs": ["c"]}`)
	names := []string{"a/b/a", "c/d/e/f", "cafe\u0301/caf\u00e9", "h\xff/\xfe", "a/.watchman-cookie-mine", ".github/a"}
	p.must(os.Mkdir(p.Project[:len(p.Project)-1], 0o700)) // it is ignored, and begins like the project
	for _, name := range names {
		p.write(name, "first")
	}
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	p.must(err)
	defer unix.Close(fd)
	for _, dir := range []string{p.Work, p.Project, p.path(".git")} {
		_, err := unix.InotifyAddWatch(fd, dir, unix.IN_CREATE|unix.IN_MODIFY|unix.IN_ATTRIB|unix.IN_DELETE)
		p.must(err)
	}
	p.startWatcher()
	p.checkWatched()
	for _, name := range names {
		p.write(name, "second")
		p.checkWatched()
	}
	p.needWatchman()
	events := make([]byte, 4096)
	if n, _ := unix.Read(fd, events); n > 0 {
		t.Errorf("something was written outside the store: %q", events[:n])
	}
}
