package snapshot_test

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"timemachine/internal/engine/scan"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/testkit/short"
)

// project is a folder on disk, which is the referee for what its snapshots say.
type project struct {
	*testing.T
	*rand.Rand
	root, home string
	db         *object.DB
}

func newProject(t *testing.T, seed uint64) *project {
	p := &project{T: t, Rand: rand.New(rand.NewPCG(seed, 0)), root: short.TempDir(t), home: t.TempDir()}
	t.Setenv("HOME", p.home)
	t.Setenv("XDG_CONFIG_HOME", "")
	p.db = object.Open(short.TempDir(t))
	p.must(object.Init(p.db.Dir()))
	t.Cleanup(func() { _ = p.db.Close() })
	return p
}

func (p *project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *project) path(name string) string { return filepath.Join(p.root, name) }

func (p *project) write(name, text string) {
	p.must(os.MkdirAll(filepath.Dir(p.path(name)), 0o777))
	p.must(os.WriteFile(p.path(name), []byte(text), 0o666))
}

func (p *project) take() *snapshot.Snapshot {
	p.Helper()
	result, err := scan.Load(p.db, p.db.Dir()+".unsaved").Take(p.Context(), scan.Options{Root: p.root, Home: p.home, MaxFileSize: 100})
	p.must(err)
	snap, err := snapshot.Load(p.db, result.Snapshot)
	p.must(err)
	return snap
}

func (p *project) randomPath() string {
	names := []string{"a", "a.b", `"q`, "\xff"}
	if runtime.GOOS == "darwin" {
		names = names[:3] // APFS wants UTF-8
	}
	path := ""
	for range 1 + p.IntN(3) {
		path = snapshot.Join(path, names[p.IntN(len(names))])
	}
	return path
}

// mutate makes n random changes. Many fail, as when a file is in a folder's way; that is fine.
func (p *project) mutate(n int) {
	for range n {
		path := p.path(p.randomPath())
		_ = os.MkdirAll(filepath.Dir(path), 0o777)
		switch p.IntN(9) {
		case 0, 1:
			_ = os.RemoveAll(path)
		case 2:
			_ = os.Mkdir(path, 0o777)
		case 3:
			_ = os.Symlink("missing/target", path)
		case 4, 5:
			modes := []uint32{0o700, 0o755, 0o1777, 0o600, 0o664}
			if os.Geteuid() == 0 {
				modes = append(modes, 0)
			} else if info, err := os.Lstat(path); err == nil && info.IsDir() {
				modes = modes[:3]
			}
			_ = syscall.Chmod(path, modes[p.IntN(len(modes))])
		default:
			_ = os.WriteFile(path, fmt.Append(nil, p.IntN(3)), 0o666)
		}
	}
}

// contents is every file and folder of a project.
type contents struct {
	files map[string]snapshot.File
	dirs  map[string]snapshot.Dir
}

func (p *project) onDisk() contents {
	c := contents{map[string]snapshot.File{}, map[string]snapshot.Dir{}}
	p.must(filepath.Walk(p.root, func(full string, info fs.FileInfo, err error) error {
		p.must(err)
		path := strings.TrimPrefix(full[len(p.root):], "/")
		perm := fs.FileMode(info.Sys().(*syscall.Stat_t).Mode & 0o7777)
		if info.IsDir() {
			c.dirs[path] = snapshot.Dir{Exists: true, Holds: snapshot.Nothing, Perm: perm}
			return nil
		}
		if target, err := os.Readlink(full); err == nil {
			c.files[path] = snapshot.File{Mode: object.Symlink, ID: object.Hash(object.Blob, []byte(target))}
			return nil
		}
		data, err := os.ReadFile(full)
		f := snapshot.File{Mode: object.File, ID: object.Hash(object.Blob, data), Perm: perm}
		if perm&0o100 != 0 {
			f.Mode = object.Executable
		}
		c.files[path] = f
		return err
	}))
	for path, dir := range c.dirs {
		if path == "" || c.hasFilesIn(path) {
			c.dirs[path] = snapshot.Dir{Exists: true, Perm: dir.Perm}
		}
	}
	return c
}

func (c contents) hasFilesIn(dir string) bool {
	for path := range c.files {
		if strings.HasPrefix(path, dir+"/") {
			return true
		}
	}
	return false
}

func (p *project) files(s *snapshot.Snapshot, paths ...string) map[string]snapshot.File {
	files := map[string]snapshot.File{}
	p.must(s.Walk(paths, func(path string, f snapshot.File) error {
		files[path] = f
		return nil
	}))
	return files
}

// eachPair checks successive snapshots of randomly changing projects.
func eachPair(t *testing.T, check func(p *project, from, to *snapshot.Snapshot, was, is contents)) {
	for seed := range short.Cases[uint64](8) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			defer syscall.Umask(syscall.Umask([]int{0o022, 0o002, 0o077}[seed%3]))
			p := newProject(t, seed)
			from, was := p.take(), p.onDisk()
			for range 25 {
				p.mutate(1 + p.IntN(8))
				to, is := p.take(), p.onDisk()
				check(p, from, to, was, is)
				from, was = to, is
			}
		})
	}
}
