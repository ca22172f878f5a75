package ignoredfiles

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"timemachine/internal/base/disk"
)

// List is ignored files as they were at one moment.
type List []Entry

// Entry is a file, or a folder that stands for those of its files that are not followed.
type Entry struct {
	Path string
	Kind Kind
	Stat Stat
}

// Stat tells, without reading, that a file has changed. It is zero for one that is gone.
// No program can put Ctime back.
type Stat struct{ Size, Mtime, Ctime, Inode, Mode int64 }

func lstat(project, path string) (Stat, error) {
	var st unix.Stat_t
	for {
		if err := unix.Lstat(project+"/"+path, &st); err == nil {
			return Stat{st.Size, st.Mtim.Nano(), st.Ctim.Nano(), int64(st.Ino), int64(st.Mode)}, nil
		} else if !errors.Is(err, unix.EINTR) {
			return Stat{}, err
		}
	}
}

// StatFile is zero unless path is a file or a symlink.
func StatFile(project, path string) Stat {
	if st, _ := lstat(project, path); st.isFile() {
		return st
	}
	return Stat{}
}

func (s Stat) isFile() bool {
	return s.Mode&unix.S_IFMT == unix.S_IFREG || s.Mode&unix.S_IFMT == unix.S_IFLNK
}

// outlastTick waits until the next change to any of the files must get a new timestamp.
func (l List) outlastTick() {
	const tick = 10 * time.Millisecond // the longest of a local file system's clock
	now, wait := time.Now().UnixNano(), time.Duration(0)
	for _, e := range l {
		if age := time.Duration(now - e.Stat.Ctime); age >= 0 && e.Kind == File && age < tick && !IsRestless(e.Path) {
			wait = max(wait, tick-age)
		}
	}
	time.Sleep(wait)
}

// Unfollowed returns the folders in which a change can go unnoticed.
func (l List) Unfollowed() (folders []string) {
	for _, e := range l {
		if e.Kind != File {
			folders = append(folders, e.Name())
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// Name is the path, with a final slash for a folder.
func (e Entry) Name() string {
	if e.Kind == File {
		return e.Path
	}
	return cmp.Or(e.Path, ".") + "/"
}

// Change is an entry that is no longer as listed.
type Change struct {
	Entry
	Now Stat
}

// Deleted tells a deletion from a change.
func (c Change) Deleted() bool { return c.Now == Stat{} }

// Created reports whether the entry was listed as absent.
func (c Change) Created() bool { return c.Stat == Stat{} }

// Changes compares the list with the disk. Logs come last, and the rest by depth,
// so that a list that is cut short keeps a file such as .env.
func (l List) Changes(project string) (changes []Change) {
	for _, e := range l {
		now, err := lstat(project, e.Path)
		switch {
		case now == e.Stat, err != nil && !errors.Is(err, unix.ENOENT) && !errors.Is(err, unix.ENOTDIR):
		case e.Kind != File:
			// Its stat also changes when a file is added, so only the loss of all that it held can be told.
			if len(firstNames(filepath.Join(project, e.Path), 1)) == 0 {
				changes = append(changes, Change{Entry: e})
			}
		case !now.isFile():
			changes = append(changes, Change{Entry: e})
		case !IsRestless(e.Path):
			changes = append(changes, Change{e, now})
		}
	}
	rank := func(c Change) int {
		if IsRestless(c.Path) {
			return unix.PathMax
		}
		return strings.Count(c.Path, "/")
	}
	slices.SortFunc(changes, func(a, b Change) int { return cmp.Or(rank(a)-rank(b), strings.Compare(a.Path, b.Path)) })
	return changes
}

// Accept returns the list as if it had been made after those of changes that
// began from the files as it has them. The others hide an earlier change.
func (l List) Accept(changes []Change) List {
	after := make(map[Entry]Stat, len(changes))
	for _, c := range changes {
		after[c.Entry] = c.Now
	}
	var list List
	for _, e := range l {
		if now, ok := after[e]; ok {
			e.Stat = now
		}
		if e.Stat != (Stat{}) {
			list = append(list, e)
		}
	}
	return list
}

// Save writes each entry as its kind, its path, a zero byte and its stat.
func (l List) Save(file string) error {
	var data []byte
	for _, e := range l {
		data = append(append(append(data, byte(e.Kind)), e.Path...), 0)
		for _, n := range e.Stat.fields() {
			data = binary.LittleEndian.AppendUint64(data, uint64(*n))
		}
	}
	return disk.Publish(file, data)
}

// Load returns the whole entries of a saved list.
func Load(file string) (l List, err error) {
	data, err := os.ReadFile(file)
	for {
		var e Entry
		head, rest, _ := bytes.Cut(data, []byte{0})
		fields := e.Stat.fields()
		if len(head) == 0 || len(rest) < 8*len(fields) {
			return l, err
		}
		for _, n := range fields {
			*n, rest = int64(binary.LittleEndian.Uint64(rest)), rest[8:]
		}
		e.Kind, e.Path = Kind(head[0]), string(head[1:])
		l, data = append(l, e), rest
	}
}

func (s *Stat) fields() [5]*int64 { return [...]*int64{&s.Size, &s.Mtime, &s.Ctime, &s.Inode, &s.Mode} }
