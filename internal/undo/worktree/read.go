package worktree

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
)

// Kind is what stands at a path.
type Kind int

// The kinds. A symlink is a File, as it is in a snapshot.
const (
	Absent Kind = iota
	File
	Folder
	Special
)

const (
	permBits   = 0o7777
	maxLinkLen = 4096
)

// Entry is what a path holds on disk.
type Entry struct {
	Kind Kind
	// File is zero unless Kind is File. Its ID is set by StatAndHash alone, and stays
	// zero for a file that changed while it was read.
	File     snapshot.File
	Perm     fs.FileMode
	Size     int64
	Modified time.Time
	Inode    uint64
	UID, GID int
}

// Mine reports whether this process may change the entry's permissions.
func (e Entry) Mine() bool { return os.Geteuid() == 0 || os.Geteuid() == e.UID }

// Holds reports whether the entry is exactly f, or absent if f is.
func (e Entry) Holds(f snapshot.File) bool {
	return e.File == f && (e.Kind == File || e.Kind == Absent)
}

// Stat describes path without reading it. Below a symlink everything is absent.
func (t *Tree) Stat(path string) (Entry, error) {
	var st unix.Stat_t
	var err error
	if path == "" {
		err = t.inFolder("look at", path, func(fd int) error { return unix.Fstat(fd, &st) })
	} else {
		err = t.inParent("look at", path, func(fd int, name string) error { return unix.Fstatat(fd, name, &st, unix.AT_SYMLINK_NOFOLLOW) })
	}
	if IsAbsent(err) {
		return Entry{}, nil
	}
	return describe(&st), err
}

func describe(st *unix.Stat_t) Entry {
	e := Entry{
		Kind: Special, Perm: fs.FileMode(st.Mode & permBits), Size: st.Size,
		Modified: time.Unix(st.Mtim.Unix()), Inode: st.Ino, UID: int(st.Uid), GID: int(st.Gid),
	}
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFDIR:
		e.Kind = Folder
	case unix.S_IFLNK:
		e.Kind, e.File = File, snapshot.File{Mode: object.Symlink}
	case unix.S_IFREG:
		e.Kind, e.File = File, snapshot.File{Mode: object.File, Perm: e.Perm}
		if e.Perm&0o100 != 0 {
			e.File.Mode = object.Executable
		}
	}
	return e
}

// StatAndHash is Stat with a file's bytes hashed.
func (t *Tree) StatAndHash(path string) (Entry, error) {
	return t.Read(path, func(r io.ReadSeeker, size int64) (object.ID, error) { return object.HashStream(r, size) })
}

// Read is StatAndHash with the hashing done by digest, which may also store the bytes.
func (t *Tree) Read(path string, digest func(io.ReadSeeker, int64) (object.ID, error)) (Entry, error) {
	e, err := t.Stat(path)
	if err != nil || e.Kind != File {
		return e, err
	}
	err = t.inParent("read", path, func(dir int, name string) (err error) {
		if e.File.Mode == object.Symlink {
			e.File.ID, err = readLink(dir, name, digest)
		} else {
			e.File.ID, err = readFile(dir, name, e, digest)
		}
		return err
	})
	if IsAbsent(err) || errors.Is(err, unix.EINVAL) || errors.Is(err, object.ErrSizeChanged) {
		e.File.ID, err = object.ID{}, nil
	}
	return e, err
}

func readLink(dir int, name string, digest func(io.ReadSeeker, int64) (object.ID, error)) (object.ID, error) {
	target := make([]byte, maxLinkLen)
	n, err := unix.Readlinkat(dir, name, target)
	if err != nil {
		return object.ID{}, err
	}
	return digest(strings.NewReader(string(target[:n])), int64(n))
}

func readFile(dir int, name string, seen Entry, digest func(io.ReadSeeker, int64) (object.ID, error)) (object.ID, error) {
	// O_NONBLOCK, because the name may have become a FIFO since it was looked at.
	fd, err := unix.Openat(dir, name, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return object.ID{}, err
	}
	file := os.NewFile(uintptr(fd), name)
	defer file.Close()
	var st unix.Stat_t
	if err := unix.Fstat(fd, &st); err != nil || describe(&st) != seen {
		return object.ID{}, err
	}
	id, err := digest(file, seen.Size)
	if err != nil {
		return object.ID{}, err
	}
	if err := unix.Fstat(fd, &st); err != nil || describe(&st) != seen {
		return object.ID{}, err
	}
	return id, nil
}
