package isolate

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/capture"
	"timemachine/internal/engine/settings"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/testkit/short"
)

// required turns every skip for want of a tool or of an overlay into a failure. CI sets it.
var required = os.Getenv("REQUIRE_ISOLATION") != ""

// goCache spares each test a build of the standard library.
var goCache string

func TestMain(m *testing.M) {
	Enter()
	if out, err := exec.Command("go", "env", "GOCACHE").Output(); err == nil {
		goCache = strings.TrimSpace(string(out))
	}
	os.Exit(m.Run())
}

func lacking(t testing.TB, what string) {
	t.Helper()
	if required {
		t.Fatalf("this needs %s", what)
	}
	t.Skipf("this needs %s", what)
}

func need(t testing.TB, argv ...string) {
	t.Helper()
	if exec.Command(argv[0], argv[1:]...).Run() != nil {
		lacking(t, strings.Join(argv, " "))
	}
}

type project struct {
	testing.TB
	*store.Store
	mode string
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newProject(t testing.TB, mode string) *project {
	work, err := os.MkdirTemp(short.TempDir(t), "iso")
	check(t, err)
	work = store.Resolve(work)
	t.Cleanup(func() { check(t, disk.RemoveAll(work)) })
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); name != "PATH" && name != "TMPDIR" && name != "" {
			t.Setenv(name, "")
			os.Unsetenv(name)
		}
	}
	// The names hold what mount options and first lines of scripts stumble on.
	root, home := filepath.Join(work, "app,1"), filepath.Join(work, "my home")
	check(t, os.Mkdir(root, 0o755))
	check(t, os.Mkdir(home, 0o755))
	for name, value := range map[string]string{"HOME": home, "GOCACHE": goCache, "LC_ALL": "C", "TM_WATCH": "false", "GIT_CONFIG_NOSYSTEM": "1"} {
		t.Setenv(name, value)
	}
	st, err := store.Create(settings.Load(), root)
	check(t, err)
	return &project{t, st, mode}
}

func inBothModes(t *testing.T, test func(p *project)) {
	for _, mode := range []string{Overlay, Copy} {
		t.Run(mode, func(t *testing.T) { test(newProject(t, mode)) })
	}
}

// sh runs a line in the real project.
func (p *project) sh(line string) string {
	p.Helper()
	cmd := exec.Command("sh", "-ec", line)
	cmd.Dir = p.Root
	out, err := cmd.CombinedOutput()
	if err != nil {
		p.Fatalf("%s: %v\n%s", line, err, out)
	}
	return string(out)
}

func (p *project) write(pairs ...string) {
	p.Helper()
	for i := 0; i < len(pairs); i += 2 {
		path := filepath.Join(p.Root, pairs[i])
		check(p, os.MkdirAll(filepath.Dir(path), 0o755))
		check(p, os.WriteFile(path, []byte(pairs[i+1]), 0o644))
	}
}

func (p *project) snap() *snapshot.Snapshot {
	p.Helper()
	taken, err := capture.Now(p.Context(), p.Store)
	check(p, err)
	snap, err := snapshot.Load(p.DB, taken.Snapshot)
	check(p, err)
	return snap
}

func (p *project) plan(o Options) *Setup {
	p.Helper()
	o.Copy = p.mode == Copy
	s, err := Plan(p.Store, o, "true")
	check(p, err)
	if s.Mode != p.mode {
		lacking(p, "an overlay: "+s.Notes[2])
	}
	p.Cleanup(func() {
		check(p, s.Close())
		if left, _ := os.ReadDir(p.Path("tmp")); len(left) > 0 {
			p.Errorf("left behind: %v", left)
		}
	})
	return s
}

func (p *project) run(s *Setup, snap *snapshot.Snapshot, line string) Result {
	p.Helper()
	result, err := s.Run(p.Context(), snap, p.Root, line)
	check(p, err)
	return result
}

func (p *project) expect(s *Setup, snap *snapshot.Snapshot, line, want string) {
	p.Helper()
	if got := p.run(s, snap, line); got.Output != want || got.Exit != 0 {
		p.Errorf("%s: exit %d, output\n%s\nwant\n%s", line, got.Exit, got.Output, want)
	}
}
