package capture

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"timemachine/internal/engine/scan"
	"timemachine/internal/engine/settings"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/engine/watch"
	"timemachine/internal/git/object"
	"timemachine/internal/testkit/testkit"
)

func TestMain(m *testing.M) { os.Exit(testkit.Main(m)) }

// project is a git work tree with a store, a warm cache and the real tm-watch.
type project struct {
	*testing.T
	*testkit.Scratch
	st      *store.Store
	watcher *exec.Cmd
	ended   chan struct{}
	source  string   // the watchWith setting of its watcher
	done    []string // what has been done to it, for a failure's message
}

func newProject(t *testing.T) *project { return newProjectWith(t, "auto") }

func newProjectWith(t *testing.T, source string) *project {
	p := &project{T: t, Scratch: testkit.New(t), source: source}
	t.Setenv("HOME", p.Home)
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	// The store's path is longer than a socket's address may be.
	dir := filepath.Join(p.Home, strings.Repeat("long", 30))
	var err error
	p.st, err = store.Create(settings.Settings{Home: p.Home, Dir: dir, StoreDir: dir, Watch: true, MaxFileSize: 100}, p.Project)
	p.must(err)
	p.git("", "init", "-q")
	p.write("a/b/a", "first")
	p.check()
	p.startWatcher()
	p.check()
	return p
}

func (p *project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *project) path(name string) string { return filepath.Join(p.Project, name) }

// write and git may fail, as random changes often make no sense.
func (p *project) write(name, text string) {
	_ = os.MkdirAll(filepath.Dir(p.path(name)), 0o755)
	_ = os.WriteFile(p.path(name), []byte(text), 0o644)
}

func (p *project) git(dir string, args ...string) {
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = p.path(dir), p.Env()
	_ = cmd.Run()
}

func (p *project) state() watch.State { return watch.Ask(p.Context(), p.st) }

func (p *project) startWatcher(flags ...string) {
	p.Helper()
	cmd, ended := p.Command("tm-watch", append([]string{"serve", p.st.Dir}, flags...)...), make(chan struct{})
	cmd.Env = append(cmd.Env, "TM_WATCH_WITH="+p.source)
	p.must(cmd.Start())
	go func() { _ = cmd.Wait(); close(ended) }()
	p.watcher, p.ended = cmd, ended
	for deadline := time.Now().Add(time.Minute); p.state().PID != cmd.Process.Pid; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatal("the watcher did not start")
		}
	}
}

func (p *project) awaitEnd() {
	p.Helper()
	select {
	case <-p.ended:
	case <-time.After(time.Minute):
		p.Fatal("the watcher is still running")
	}
}

// check requires a snapshot to equal that of a scan with no cache, manifest and all.
func (p *project) check() {
	p.Helper()
	got, err := Take(p.Context(), p.st, Options{ListIgnored: true})
	p.must(err)
	s := p.st.Settings
	want, err := scan.Load(p.st.DB, p.st.DB.Dir()+".unsaved").Take(p.Context(), scan.Options{Root: p.Project, Home: s.Home, Ignored: s.Ignored, MaxFileSize: s.MaxFileSize, ListIgnored: true, ReposFile: p.st.ReposFile()})
	p.must(err)
	if !slices.Equal(got.Ignored, want.Ignored) {
		p.Fatalf("got the ignored paths %q, want %q", got.Ignored, want.Ignored)
	}
	if got.Snapshot != want.Snapshot || got.Head != want.Head {
		p.Fatalf("got %s\nwant %s\nafter\n%s", p.describe(got.Snapshot), p.describe(want.Snapshot), strings.Join(p.done[max(0, len(p.done)-30):], "\n"))
	}
}

func (p *project) describe(id object.ID) string {
	snap, err := snapshot.Load(p.st.DB, id)
	p.must(err)
	files, _ := exec.Command("git", "--git-dir", p.st.DB.Dir(), "ls-tree", "-r", id.String()).CombinedOutput()
	return snap.ID.String() + "\n" + string(files)
}

// checkWatched also requires that it was the watcher that took the snapshot.
func (p *project) checkWatched() {
	p.Helper()
	before := p.state().Snapshots
	p.check()
	if after := p.state(); after.Snapshots != before+1 {
		p.Fatalf("the watcher took no snapshot: %+v", after)
	}
}
