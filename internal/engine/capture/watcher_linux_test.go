package capture

import (
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"timemachine/internal/engine/scan"
	"timemachine/internal/engine/store"
	"timemachine/internal/engine/watch"
)

func TestAStoppedWatcherIsWaitedForOnce(t *testing.T) {
	p := newProject(t)
	p.must(p.watcher.Process.Signal(syscall.SIGSTOP))
	p.must(unix.Waitid(unix.P_PID, p.watcher.Process.Pid, nil, unix.WSTOPPED|unix.WNOWAIT, nil))
	p.write("a/b/a", "second")
	p.check()
	p.awaitEnd()
}

func TestTheWatcherEnds(t *testing.T) {
	for name, cause := range map[string]func(*project){
		"without its project": func(p *project) { p.must(os.RemoveAll(p.Project)) },
		"without its store": func(p *project) {
			p.must(os.RemoveAll(p.st.Dir))
			_, err := store.Create(p.st.Settings, p.Project)
			p.must(err)
			p.check()
		},
		"when idle": func(p *project) {
			_, err := watch.Stop(p.Context(), p.st)
			p.must(err)
			p.startWatcher("--idle=1ms")
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			cause(p)
			p.awaitEnd()
		})
	}
}

func TestASecondWatcherGivesWay(t *testing.T) {
	p := newProject(t)
	p.must(p.Command("tm-watch", "serve", p.st.Dir).Run())
	if pid := p.state().PID; pid != p.watcher.Process.Pid {
		t.Errorf("process %d answers, want the first watcher", pid)
	}
	info, err := os.Stat(p.st.Path("cache", "watch.sock"))
	p.must(err)
	if info.Mode().Perm() != 0o600 {
		t.Errorf("the socket's mode is %v", info.Mode())
	}
}

func TestTheWatcherNoticesThatItsSnapshotWasPruned(t *testing.T) {
	p := newProject(t)
	p.git("", "--git-dir", p.st.DB.Dir(), "gc", "-q", "--prune=now")
	taken, err := Take(t.Context(), p.st, Options{})
	p.must(err)
	if err := p.st.DB.Verify(taken.Snapshot); err != nil || p.state().Snapshots != 2 {
		t.Errorf("%v, %+v", err, p.state())
	}
}

func TestTheWatcherLeavesItsCache(t *testing.T) {
	p := newProject(t)
	p.write("a/new", "text")
	time.Sleep(50 * time.Millisecond) // a file written this instant is always read again
	_, err := Take(t.Context(), p.st, Options{Thorough: true})
	p.must(err)
	_, err = watch.Stop(t.Context(), p.st)
	p.must(err)
	next, err := scan.Load(p.st.DB, p.st.CacheFile(IndexName)).Take(t.Context(), scan.Options{Root: p.Project, Home: p.Home})
	p.must(err)
	if next.Files != 2 || next.Read != 0 {
		t.Errorf("a later scan read %d of %d files", next.Read, next.Files)
	}
}

func TestTheCallersEnvironmentChoosesTheRules(t *testing.T) {
	p := newProject(t)
	p.write("../config/git/ignore", "b/")
	t.Setenv("XDG_CONFIG_HOME", p.Work+"/config")
	p.checkWatched()
}

func TestRulesAtARelativePathAreTheCallers(t *testing.T) {
	p := newProject(t)
	p.write("../rules", "b/")
	p.write("../gitconfig", "[core]\nexcludesFile = "+p.Work+"/rules\n")
	t.Chdir(p.Work)
	t.Setenv("GIT_CONFIG_GLOBAL", "gitconfig")
	p.check()
	if state := p.state(); state.Method != watch.ByScan {
		t.Errorf("%+v", state)
	}
}

func TestAWatcherThatKeepsFailingSaysSoAndMakesWay(t *testing.T) {
	p := newProject(t)
	p.must(unix.Prlimit(p.watcher.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{}, nil))
	p.write("a/b/a", "second")
	p.check()
	if state := p.state(); state.Method != watch.ByScan || !strings.Contains(state.Reason, "file too large") {
		t.Errorf("after a failure: %+v", state)
	}
	for _, text := range []string{"third", "fourth"} {
		p.write("a/b/a", text)
		p.check()
	}
	p.awaitEnd()
}

func TestTheWatcherHoldsNoPipeOfItsCaller(t *testing.T) {
	p := newProject(t)
	_, err := watch.Stop(t.Context(), p.st)
	p.must(err)
	r, w, err := os.Pipe()
	p.must(err)
	defer r.Close()
	cmd := p.Command("tm-watch", "serve", p.st.Dir)
	cmd.ExtraFiles = []*os.File{w}
	p.must(cmd.Start())
	defer func() { _ = cmd.Process.Kill(); _ = cmd.Wait() }()
	p.must(w.Close())
	p.must(r.SetReadDeadline(time.Now().Add(20 * time.Second)))
	_, err = io.ReadAll(r)
	p.must(err)
	for deadline := time.Now().Add(time.Minute); p.state().PID != cmd.Process.Pid; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the pipe closed because the watcher ended")
		}
	}
}

func TestNoWatcherOutlivesAStop(t *testing.T) {
	p := newProject(t)
	_, err := watch.Stop(t.Context(), p.st)
	p.must(err)
	for range 10 {
		// Both of its snapshots may come before the first watcher listens.
		run := p.Command("tm-record", "run", "--", "true")
		run.Env = append(run.Env, "TM_STORE_DIR="+p.st.Settings.StoreDir, "TM_WATCH=true")
		p.must(run.Run())
		if stopped, err := watch.Stop(t.Context(), p.st); !stopped || err != nil {
			t.Fatalf("stopped: %v, %v", stopped, err)
		}
		time.Sleep(20 * time.Millisecond)
		if state := p.state(); state.Running {
			t.Fatalf("after a stop: %+v", state)
		}
	}
}
