package object

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Mode is what a tree records about an entry's type and permissions.
type Mode uint32

// The modes of a snapshot's entries.
const (
	File       Mode = 0o100644
	Executable Mode = 0o100755
	Symlink    Mode = 0o120000
	Dir        Mode = 0o40000
)

// Entry is one name in a tree.
type Entry struct {
	Name string
	Mode Mode
	ID   ID
}

// EmptyTree is the id of the tree with no entries.
var EmptyTree = ID{
	0x4b, 0x82, 0x5d, 0xc6, 0x42, 0xcb, 0x6e, 0xb9, 0xa0, 0x60,
	0xe5, 0x4b, 0xf8, 0xd6, 0x92, 0x88, 0xfb, 0xee, 0x49, 0x04,
}

// CompareEntries orders entries as git does: by bytes, with a folder's name
// read as if it ended in a slash.
func CompareEntries(a, b Entry) int {
	n := min(len(a.Name), len(b.Name))
	if c := strings.Compare(a.Name[:n], b.Name[:n]); c != 0 {
		return c
	}
	return cmp.Compare(a.sortByte(n), b.sortByte(n))
}

func (e Entry) sortByte(i int) byte {
	switch {
	case i < len(e.Name):
		return e.Name[i]
	case e.Mode == Dir:
		return '/'
	}
	return 0
}

// EncodeTree sorts entries in place and returns the tree that holds them.
func EncodeTree(entries []Entry) []byte {
	if !slices.IsSortedFunc(entries, CompareEntries) {
		slices.SortFunc(entries, CompareEntries)
	}
	size := 0
	for _, e := range entries {
		size += len("100644 \x00") + len(e.Name) + idSize
	}
	b := make([]byte, 0, size)
	for _, e := range entries {
		b = AppendEntry(b, &e)
	}
	return b
}

// AppendEntry adds to a tree the entry that comes next in git's order.
func AppendEntry(tree []byte, e *Entry) []byte {
	if e.Mode == File { // by far the commonest, and formatting it would take most of the time
		tree = append(tree, '1', '0', '0', '6', '4', '4', ' ')
	} else {
		tree = append(strconv.AppendUint(tree, uint64(e.Mode), 8), ' ')
	}
	return append(append(append(tree, e.Name...), 0), e.ID[:]...)
}

// DecodeTree returns a tree's entries in git order. It refuses, with
// ErrCorrupt, any tree that could steer a restore out of its folder or into a
// .git: unsafe names, a name that occurs twice, and unknown modes.
func DecodeTree(data []byte) ([]Entry, error) {
	// Each entry has a NUL, and so have a few ids.
	const shortest = len("40000 a\x00") + idSize
	entries := slices.Grow([]Entry(nil), min(bytes.Count(data, []byte{0}), len(data)/shortest))
	for rest := string(data); rest != ""; {
		head, tail, _ := strings.Cut(rest, "\x00")
		if len(tail) < idSize {
			return nil, corrupt("tree is cut short")
		}
		mode, name, _ := strings.Cut(head, " ")
		e := Entry{Name: name, Mode: parseMode(mode)}
		rest = tail[copy(e.ID[:], tail):]
		switch {
		case e.Mode == 0:
			return nil, corrupt("tree entry %.64q has mode %.16q", name, mode)
		case name == "" || name == "." || name == ".." || strings.Contains(name, "/") || IsGitAlias(name):
			return nil, corrupt("tree holds the unsafe name %.64q", name)
		case !mayFollow(entries, e):
			return nil, corrupt("tree entry %.64q is repeated or out of order", name)
		}
		entries = append(entries, e)
	}
	return entries, nil
}

func parseMode(s string) Mode {
	switch s {
	case "100644":
		return File
	case "100755":
		return Executable
	case "120000":
		return Symlink
	case "40000":
		return Dir
	}
	return 0
}

func mayFollow(before []Entry, e Entry) bool {
	if len(before) > 0 && CompareEntries(before[len(before)-1], e) >= 0 {
		return false
	}
	if e.Mode != Dir {
		return true
	}
	// A file and a folder of one name need not be neighbours: a, a.go, a/.
	_, twice := slices.BinarySearchFunc(before, Entry{Name: e.Name}, CompareEntries)
	return !twice
}
