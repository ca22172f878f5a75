package capture

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"timemachine/internal/engine/watch"
)

var seeds = flag.Uint64("seeds", 2, "how many random histories to try")

func TestWatcherAndScanAgree(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			h := history{newProject(t), rand.New(rand.NewPCG(seed, 0))}
			h.bursts(40)

			h.overflow()
			h.write("a/after the overflow/file", "unreported")
			h.must(h.watcher.Process.Signal(syscall.SIGCONT))
			h.bursts(10)
			if state := h.state(); state.Overflows == 0 || state.Method != watch.ByWatch {
				t.Fatalf("after an overflow: %+v", state)
			}

			h.must(h.watcher.Process.Kill())
			h.change()
			h.check()
			h.awaitEnd()
			h.change()

			h.startWatcher("--max-watches=40")
			h.bursts(15)
			for i := range 41 {
				h.write(fmt.Sprintf("many/%d/file", i), "")
			}
			h.checkWatched()
			h.bursts(5)
			if state := h.state(); state.Method != watch.ByScan || state.Folders != 0 || !strings.Contains(state.Reason, "max_user_watches") {
				t.Fatalf("past the watch limit: %+v", state)
			}
		})
	}
}

// history changes a project at random. It has few names, so that they collide.
type history struct {
	*project
	random *rand.Rand
}

func (h history) bursts(n int) {
	for range n {
		for range 1 + h.random.IntN(8) {
			h.change()
		}
		h.checkWatched()
		h.done = append(h.done, "snapshot")
	}
}

// overflow fills the kernel's queue, and leaves the watcher stopped.
func (h history) overflow() {
	text, err := os.ReadFile("/proc/sys/fs/inotify/max_queued_events")
	h.must(err)
	size, err := strconv.Atoi(strings.TrimSpace(string(text)))
	h.must(err)
	h.write("0", "")
	h.write("1", "")
	h.must(h.watcher.Process.Signal(syscall.SIGSTOP))
	h.must(unix.Waitid(unix.P_PID, h.watcher.Process.Pid, nil, unix.WSTOPPED|unix.WNOWAIT, nil))
	for i := range size + 1 {
		h.must(os.Chmod(h.path(strconv.Itoa(i%2)), 0o600)) // the same report twice in a row would count once
	}
}

func (h history) pick(from ...string) string { return from[h.random.IntN(len(from))] }

func (h history) name() string {
	var parts []string
	for range h.random.IntN(3) {
		parts = append(parts, h.pick("a", "b", "C"))
	}
	return filepath.Join(append(parts, h.pick("a", "b", "C", "f", "g.log", "h\xff"))...)
}

func (h history) change() {
	name, other := h.name(), h.name()
	path, dir := h.path(name), filepath.Dir(name)
	rule := h.pick("", "*.log", "a/", "/b", "f", "C/*\n!C/f", "!*.log", "b/a")
	text := fmt.Sprintf("%08x", h.random.Uint32())
	kind := h.pick("write", "write", "write", "write", "write", "write", "write", "same time", "large", "remove", "move", "move", "swap", "remake",
		"out", "in", "mkdir", "chmod", "symlink", "link", "rule", "rule", "outside rule", "track", "untrack", "nest", "unnest", "setting", "new root")
	h.done = append(h.done, fmt.Sprintf("%s %q %q %q", kind, name, other, rule))
	switch kind {
	case "write":
		h.write(name, text)
	case "same time":
		if info, err := os.Stat(path); err == nil {
			h.write(name, text)
			_ = os.Chtimes(path, info.ModTime(), info.ModTime())
		}
	case "large":
		h.write(name, strings.Repeat(text, 20))
	case "remove":
		_ = os.RemoveAll(path)
	case "move":
		_ = unix.Rename(path, h.path(other))
	case "swap":
		_ = unix.Renameat2(unix.AT_FDCWD, path, unix.AT_FDCWD, h.path(other), unix.RENAME_EXCHANGE)
	case "remake":
		_ = os.RemoveAll(path)
		h.write(filepath.Join(name, other), text)
	case "out":
		_ = os.RemoveAll(h.Work + "/outside")
		_ = os.Rename(path, h.Work+"/outside")
	case "in":
		h.write("../outside/"+other, text)
		_ = os.Rename(h.Work+"/outside", path)
	case "mkdir":
		_ = os.MkdirAll(path, 0o755)
	case "chmod":
		_ = os.Chmod(path, []os.FileMode{0o700, 0o750, 0o755}[h.random.IntN(3)])
	case "symlink":
		_ = os.Symlink(h.pick("f", "a", "nowhere"), path)
	case "link":
		// A link that comes and goes between two snapshots is a documented blind spot.
		if os.Link(path, h.path("link "+text)) == nil {
			h.write("link "+text, text)
			h.check()
		}
	case "rule":
		h.write(filepath.Join(dir, h.pick(".gitignore", ".gitignore", ".tmignore")), rule)
	case "outside rule":
		h.write(h.pick(".git/info/exclude", h.pick("a", "b")+"/.git/info/exclude", "../home/.config/git/ignore"), rule)
	case "track":
		h.git(dir, "add", "-f", ".")
	case "untrack":
		h.git(dir, "rm", "-rqf", "--cached", ".")
	case "nest":
		h.git(dir, "init", "-q", "--template=")
	case "unnest":
		_ = os.RemoveAll(path + "/.git")
	case "setting":
		h.st.Settings.Ignored, h.st.Settings.MaxFileSize = strings.Fields(rule), 100<<h.random.IntN(2)
	case "new root":
		old := h.Work + "/old " + text
		h.must(os.Rename(h.Project, old))
		h.must(os.Mkdir(h.Project, 0o755))
		for _, kept := range []string{"/.git", "/a", "/b"} {
			_ = os.Rename(old+kept, h.Project+kept)
		}
	}
}
