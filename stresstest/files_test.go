package stresstest

import (
	"crypto/sha1"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// node is a file, a symlink or a folder. The zero node is absent.
type node struct {
	mode    fs.FileMode
	content string
}

func (n node) String() string { return fmt.Sprintf("%v %.40q", n.mode, n.content) }

func (n node) isFile() bool { return n != node{} && !n.mode.IsDir() }

func (n node) blob() string {
	return fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(n.content), n.content)))
}

// tree is all that a folder holds, by relative path.
type tree map[string]node

func (t tree) paths() []string { return slices.Sorted(maps.Keys(t)) }

func (p *project) path(name string) string { return filepath.Join(p.Project, name) }

func (p *project) files() tree { return p.read(p.Project) }

func (p *project) read(root string) tree {
	found := tree{}
	p.check(filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err != nil || path == root {
			return err
		}
		n := node{mode: info.Mode()}
		if n.mode&fs.ModeSymlink != 0 {
			n.content, err = os.Readlink(path)
		} else if n.mode.IsRegular() {
			var data []byte
			data, err = os.ReadFile(path)
			n.content = string(data)
		}
		found[path[len(root)+1:]] = n
		return err
	}))
	return found
}

// write makes root hold exactly t, and leaves alone what is already so.
func (p *project) write(root string, t tree) {
	now := p.read(root)
	for path, n := range now {
		if t[path] != n {
			p.check(os.RemoveAll(filepath.Join(root, path)))
		}
	}
	for _, path := range t.paths() {
		name := filepath.Join(root, path)
		if _, err := os.Lstat(name); err != nil {
			p.create(name, t[path])
		}
	}
}

func (p *project) create(name string, n node) {
	switch {
	case n.mode&fs.ModeSymlink != 0:
		p.check(os.Symlink(n.content, name))
		return
	case n.mode.IsDir():
		p.check(os.Mkdir(name, 0o700))
	default:
		p.check(os.WriteFile(name, []byte(n.content), 0o600))
	}
	p.check(os.Chmod(name, n.mode.Perm()))
}

func file(content string) node { return node{0o644, content} }
func link(target string) node  { return node{fs.ModeSymlink | 0o777, target} }
func folder(perm fs.FileMode) node {
	return node{mode: fs.ModeDir | perm}
}

// put replaces whatever is at name or in the way of it.
func (p *project) put(name string, n node) {
	if dir := filepath.Dir(name); dir != "." && !p.isFolder(dir) {
		p.put(dir, folder(0o755))
	}
	p.check(os.RemoveAll(p.path(name)))
	p.create(p.path(name), n)
}

func (p *project) isFolder(name string) bool {
	info, err := os.Lstat(p.path(name))
	return err == nil && info.IsDir()
}

// age dates every file back, since a restore waits for fresh ones to be still.
func (p *project) age() {
	for name := range p.files() {
		p.check(unix.Lutimes(p.path(name), []unix.Timeval{{Sec: 1e9}, {Sec: 1e9}}))
	}
}

func (p *project) want(when string, want tree) {
	p.Helper()
	got, all := p.files(), maps.Clone(want)
	maps.Copy(all, got)
	var wrong []string
	for _, path := range all.paths() {
		if got[path] != want[path] {
			wrong = append(wrong, fmt.Sprintf("%q is %v, want %v", path, got[path], want[path]))
		}
	}
	if len(wrong) > 0 {
		p.failf("%s:\n%s", when, strings.Join(wrong, "\n"))
	}
}

// isStaged tells a restore's temporary files, which no snapshot takes.
func isStaged(path string) bool { return strings.HasPrefix(filepath.Base(path), ".tm-restore-") }

// holds checks that a snapshot's files are exactly those of want, as git reads them.
func (p *project) holds(snapshot string, want tree) {
	p.Helper()
	got, blobs := map[string]string{}, map[string]string{}
	for line := range strings.Lines(p.must(p.shadow("ls-tree", "-r", snapshot)).stdout) {
		fields := strings.Fields(line)
		got[fields[3]] = fields[2]
	}
	for path, n := range want {
		if n.isFile() && !isStaged(path) {
			blobs[path] = n.blob()
		}
	}
	if !maps.Equal(got, blobs) {
		p.failf("snapshot %s holds %v, want %v", snapshot, got, blobs)
	}
}

// save returns a function that puts the project and its store back as they are now.
func (p *project) save() (putBack func()) {
	files, home := p.files(), p.read(p.Home)
	return func() {
		p.write(p.Project, files)
		p.write(p.Home, home)
		p.age()
	}
}
