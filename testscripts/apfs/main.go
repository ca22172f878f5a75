// apfs mounts BACKING at MOUNT with APFS's default naming: names keep their spelling, lookups ignore case and Unicode form.
package main

import (
	"log"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
	"github.com/hanwen/go-fuse/v2/fuse/nodefs"
	"github.com/hanwen/go-fuse/v2/fuse/pathfs"
	"golang.org/x/text/unicode/norm"
)

type fold struct {
	pathfs.FileSystem
	root string
}
type ctx = *fuse.Context

func key(s string) string { return strings.ToLower(norm.NFD.String(s)) }

// r gives the stored spelling of a path, as far as it exists.
func (f fold) r(path string) (at string) {
	if _, err := os.Lstat(filepath.Join(f.root, path)); err == nil {
		return path
	}
	for _, name := range strings.Split(path, "/") {
		if _, err := os.Lstat(filepath.Join(f.root, at, name)); err != nil {
			entries, _ := os.ReadDir(filepath.Join(f.root, at))
			for _, e := range entries {
				if key(e.Name()) == key(name) {
					name = e.Name()
				}
			}
		}
		at = filepath.Join(at, name)
	}
	return at
}
func (f fold) GetAttr(n string, c ctx) (*fuse.Attr, fuse.Status) {
	return f.FileSystem.GetAttr(f.r(n), c)
}
func (f fold) Chmod(n string, m uint32, c ctx) fuse.Status { return f.FileSystem.Chmod(f.r(n), m, c) }
func (f fold) Chown(n string, u, g uint32, c ctx) fuse.Status {
	return f.FileSystem.Chown(f.r(n), u, g, c)
}
func (f fold) Utimens(n string, a, m *time.Time, c ctx) fuse.Status {
	return f.FileSystem.Utimens(f.r(n), a, m, c)
}
func (f fold) Truncate(n string, s uint64, c ctx) fuse.Status {
	return f.FileSystem.Truncate(f.r(n), s, c)
}
func (f fold) Access(n string, m uint32, c ctx) fuse.Status { return f.FileSystem.Access(f.r(n), m, c) }
func (f fold) Link(a, b string, c ctx) fuse.Status          { return f.FileSystem.Link(f.r(a), f.r(b), c) }
func (f fold) Mkdir(n string, m uint32, c ctx) fuse.Status  { return f.FileSystem.Mkdir(f.r(n), m, c) }
func (f fold) Rmdir(n string, c ctx) fuse.Status            { return f.FileSystem.Rmdir(f.r(n), c) }
func (f fold) Unlink(n string, c ctx) fuse.Status           { return f.FileSystem.Unlink(f.r(n), c) }
func (f fold) Symlink(t, n string, c ctx) fuse.Status       { return f.FileSystem.Symlink(t, f.r(n), c) }
func (f fold) Readlink(n string, c ctx) (string, fuse.Status) {
	return f.FileSystem.Readlink(f.r(n), c)
}
func (f fold) OpenDir(n string, c ctx) ([]fuse.DirEntry, fuse.Status) {
	return f.FileSystem.OpenDir(f.r(n), c)
}
func (f fold) Open(n string, fl uint32, c ctx) (nodefs.File, fuse.Status) {
	return f.FileSystem.Open(f.r(n), fl, c)
}
func (f fold) Create(n string, fl, m uint32, c ctx) (nodefs.File, fuse.Status) {
	return f.FileSystem.Create(f.r(n), fl, m, c)
}
func (f fold) Rename(a, b string, c ctx) fuse.Status {
	from, to := f.r(a), f.r(b)
	if from == to { // a change of spelling only
		to = filepath.Join(filepath.Dir(to), filepath.Base(b))
	}
	return f.FileSystem.Rename(from, to, c)
}

// plain says "unsupported" to renameat2's flags in the way that callers expect.
type plain struct{ fuse.RawFileSystem }

func (p plain) Rename(cancel <-chan struct{}, in *fuse.RenameIn, a, b string) fuse.Status {
	if in.Flags != 0 {
		return fuse.EINVAL
	}
	return p.RawFileSystem.Rename(cancel, in, a, b)
}

func main() {
	syscall.Umask(0) // the kernel has applied the caller's
	tree := pathfs.NewPathNodeFs(fold{pathfs.NewLoopbackFileSystem(os.Args[1]), os.Args[1]}, nil)
	raw := nodefs.NewFileSystemConnector(tree.Root(), &nodefs.Options{}).RawFS()
	server, err := fuse.NewServer(plain{raw}, os.Args[2], &fuse.MountOptions{DirectMount: true, AllowOther: true, Options: []string{"default_permissions"}, DisableReadDirPlus: true, DisableXAttrs: true})
	if err != nil {
		log.Fatal(err)
	}
	server.Serve()
}
