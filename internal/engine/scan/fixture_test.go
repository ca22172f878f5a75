package scan

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
)

// project is a folder with a home and a store beside it.
type project struct {
	testing.TB
	Options
	db    *object.DB
	cache string
}

func newProject(tb testing.TB) *project {
	dir, err := filepath.EvalSymlinks(tb.TempDir())
	must(tb, err)
	p := &project{TB: tb, Options: Options{Root: dir + "/outer/project", Home: dir + "/home"}, cache: dir + "/cache"}
	tb.Setenv("HOME", p.Home)
	tb.Setenv("XDG_CONFIG_HOME", "")
	must(tb, os.MkdirAll(p.Root, 0o755))
	must(tb, os.Mkdir(p.Home, 0o755))
	must(tb, object.Init(dir+"/shadow.git"))
	p.db = object.Open(dir + "/shadow.git")
	tb.Cleanup(func() { _ = p.db.Close() })
	return p
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func (p *project) path(name string) string { return filepath.Join(p.Root, name) }

// write takes pairs of name and content.
func (p *project) write(pairs ...string) {
	p.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		p.mkdir(filepath.Dir(pair[0]))
		must(p, os.WriteFile(p.path(pair[0]), []byte(pair[1]), 0o666))
	}
}

func (p *project) mkdir(name string) { must(p, os.MkdirAll(p.path(name), 0o777)) }

func (p *project) git(args ...string) string {
	p.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir, cmd.Env = p.Root, []string{"HOME=" + p.Home, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		p.Fatalf("git %q: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// take scans as a new process would, from the cache file and back to it.
func (p *project) take() Result {
	p.Helper()
	x := Load(p.db, p.cache)
	result, err := x.Take(p.Context(), p.Options)
	must(p, err)
	must(p, x.Save())
	return result
}

func (p *project) takeCold() Result {
	p.Helper()
	result, err := Load(p.db, p.db.Dir()+".unsaved").Take(p.Context(), p.Options)
	must(p, err)
	return result
}

// settle makes the cache trust all that is there now.
func (p *project) settle() Result {
	p.Helper()
	time.Sleep(fineTick + 5*time.Millisecond)
	return p.take()
}

// needTrustedTimes skips a test that counts on the cache being used.
func (p *project) needTrustedTimes() {
	x := Load(p.db, p.db.Dir()+".unsaved")
	time.Sleep(fineTick + 5*time.Millisecond)
	_, err := x.Take(p.Context(), Options{Root: p.Home})
	must(p, err)
	if !x.top.settled {
		p.Skip("the temporary folder's file system has coarse or remote timestamps")
	}
}

func (p *project) load(r Result) *snapshot.Snapshot {
	p.Helper()
	snap, err := snapshot.Load(p.db, r.Snapshot)
	must(p, err)
	return snap
}

// expect checks that a scan covers exactly these files, with their bytes and
// permissions, and that the cache makes no difference.
func (p *project) expect(want ...string) *snapshot.Snapshot {
	p.Helper()
	result := p.settle()
	snap := p.load(result)
	var got []string
	must(p, snap.Walk(nil, func(path string, f snapshot.File) error {
		got = append(got, path)
		if onDisk := p.file(path); f != onDisk {
			p.Errorf("%q is %+v, but %+v on disk", path, f, onDisk)
		}
		return p.db.Verify(f.ID)
	}))
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) || result.Files != len(want) {
		p.Fatalf("covered %d files: %q\nwant %q", result.Files, got, want)
	}
	if cold := p.takeCold(); cold.Snapshot != result.Snapshot {
		p.Fatalf("the cache changed the snapshot:\nwith    %+v\nwithout %+v", snap.Manifest(), p.load(cold).Manifest())
	}
	return snap
}

func (p *project) file(name string) snapshot.File {
	info, err := os.Lstat(p.path(name))
	must(p, err)
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(p.path(name))
		must(p, err)
		return snapshot.File{Mode: object.Symlink, ID: object.Hash(object.Blob, []byte(target))}
	}
	data, err := os.ReadFile(p.path(name))
	must(p, err)
	f := snapshot.File{Mode: object.File, ID: object.Hash(object.Blob, data), Perm: info.Mode().Perm()}
	if f.Perm&0o100 != 0 {
		f.Mode = object.Executable
	}
	return f
}

type skips = snapshot.ByName[string]

func (p *project) expectSkipped(snap *snapshot.Snapshot, want skips) {
	p.Helper()
	if got := snap.Manifest().Skipped; !maps.Equal(got, want) {
		p.Fatalf("skipped %q, want %q", got, want)
	}
}

// storedFiles lists what the store holds, apart from what Init made.
func (p *project) storedFiles() (names []string) {
	must(p, filepath.WalkDir(p.db.Dir(), func(path string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() && e.Name() != "HEAD" && e.Name() != "config" {
			names = append(names, path)
		}
		return err
	}))
	return names
}

func (p *project) looseFile(id object.ID) string {
	return filepath.Join(p.db.Dir(), "objects", id.String()[:2], id.String()[2:])
}
