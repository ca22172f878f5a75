package restore

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"timemachine/internal/engine/settings"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
	"timemachine/internal/session/ledger"
	"timemachine/internal/session/timeline"
	"timemachine/internal/testkit/short"
	"timemachine/internal/undo/plan"
)

// project is a real folder with a real store.
type project struct {
	testing.TB
	Options
}

func newProject(t testing.TB) *project {
	dir := store.Resolve(short.TempDir(t))
	s := settings.Settings{Home: dir + "/home", StoreDir: dir + "/store", MaxFileSize: 1 << 20, Timeout: time.Minute}
	p := &project{TB: t}
	p.check(os.Mkdir(dir+"/project", 0o755))
	st, err := store.Create(s, dir+"/project")
	p.check(err)
	t.Cleanup(func() { p.check(st.DB.Close()) })
	p.Options = Options{Store: st, Session: timeline.At(st, "s"), Apply: true}
	return p
}

func (p *project) check(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *project) path(name string) string { return filepath.Join(p.Store.Root, name) }

// clear makes room for name, whatever stands there or above it.
func (p *project) clear(name string) {
	for dir := snapshot.Parent(name); dir != ""; dir = snapshot.Parent(dir) {
		if info, err := os.Lstat(p.path(dir)); err == nil && !info.IsDir() {
			p.check(os.Remove(p.path(dir)))
		}
	}
	p.check(os.RemoveAll(p.path(name)))
	p.check(os.MkdirAll(filepath.Dir(p.path(name)), 0o755))
}

// put writes a file, or for "->target" a symlink, or for "/" an empty folder.
func (p *project) put(name, content string) {
	p.clear(name)
	if target, ok := strings.CutPrefix(content, "->"); ok {
		p.check(os.Symlink(target, p.path(name)))
	} else if content == "/" {
		p.check(os.Mkdir(p.path(name), 0o755))
	} else {
		p.check(os.WriteFile(p.path(name), []byte(content), 0o644))
	}
}

// settle backdates every file, so that no restore waits for one to be still.
func (p *project) settle() {
	old := unix.NsecToTimespec(time.Now().Add(-time.Hour).UnixNano())
	for name := range p.state() {
		p.check(unix.UtimesNanoAt(unix.AT_FDCWD, p.path(name), []unix.Timespec{old, old}, unix.AT_SYMLINK_NOFOLLOW))
	}
}

func (p *project) snap() *timeline.Step {
	step, err := ledger.Checkpoint(p.Context(), p.Store, p.Session, "")
	p.check(err)
	return step
}

func (p *project) load(step *timeline.Step) *snapshot.Snapshot {
	snap, err := snapshot.Load(p.Store.DB, step.Snapshot)
	p.check(err)
	return snap
}

func (p *project) restore(step *timeline.Step) (*Result, error) {
	p.settle()
	return Run(p.Context(), Request{
		Options: p.Options, Target: plan.Target{Snapshot: p.load(step)}, Since: step.Time,
		Step: timeline.Step{Restore: &timeline.Restore{Verb: "restore"}},
	})
}

func (p *project) undo() {
	p.Helper()
	p.settle()
	_, err := Undo(p.Context(), p.Options)
	p.check(err)
}

func (p *project) finish() {
	p.Helper()
	p.settle()
	_, err := Continue(p.Context(), p.Options)
	p.check(err)
}

type node struct {
	mode    fs.FileMode
	content string
}

// state reads the whole project with none of the code under test.
func (p *project) state() map[string]node {
	state := map[string]node{}
	p.check(filepath.WalkDir(p.Store.Root, func(path string, _ fs.DirEntry, err error) error {
		p.check(err)
		info, err := os.Lstat(path)
		p.check(err)
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			data, err := os.ReadFile(path)
			p.check(err)
			content = string(data)
		}
		name, _ := p.Store.Rel(path)
		state[name] = node{info.Mode(), content}
		return nil
	}))
	return state
}

func (p *project) want(what string, want map[string]node) {
	p.Helper()
	got := p.state()
	all := maps.Clone(got)
	maps.Copy(all, want)
	var differences []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if got[name] != want[name] {
			differences = append(differences, fmt.Sprintf("%q is %v, want %v", name, got[name], want[name]))
		}
	}
	if len(differences) > 0 {
		p.Fatalf("%s:\n%s", what, strings.Join(differences, "\n"))
	}
}

func (p *project) onDisk(content string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(p.state())), func(n node) bool { return n.content == content })
}

// safe reports whether a snapshot that a ref keeps holds the content.
func (p *project) safe(content string) (found bool) {
	refs, err := p.Store.DB.Refs("refs/tm/")
	p.check(err)
	id := object.Hash(object.Blob, []byte(content))
	for _, ref := range refs {
		p.check(p.load(&timeline.Step{Snapshot: ref}).Walk(nil, func(_ string, f snapshot.File) error {
			found = found || f.ID == id
			return nil
		}))
		if found {
			break
		}
	}
	return found && p.Store.DB.Verify(id) == nil
}
