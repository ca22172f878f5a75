package gitrepo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"sort"
	"strings"

	"golang.org/x/sys/unix"
)

// Tracked is the set of paths in the index, relative to the top level. It is
// immutable, and a nil one is empty.
type Tracked struct {
	names  []byte   // sorted, each ended by NUL: one allocation, with no pointers to scan
	starts []uint32 // where each begins
}

// IndexStamp returns a text that changes whenever the index file does, or ""
// if there is no index.
func (r *Repo) IndexStamp() string { return stamp(r.indexPath()) }

func stamp(path string) string {
	var st unix.Stat_t
	if unix.Stat(path, &st) != nil {
		return ""
	}
	return fmt.Sprintf("%x-%x-%x-%x", st.Ino, st.Size, st.Mtim.Nano(), st.Ctim.Nano())
}

func (r *Repo) indexPath() string { return filepath.Join(r.GitDir, "index") }

const (
	sha1Size   = 20
	sha256Size = 32
)

// hashSize returns the bytes in an object id. If it is wrong, the index does not parse and git lists it.
func (r *Repo) hashSize() int {
	if strings.Contains(readText(filepath.Join(r.CommonDir, "config"), maxConfigSize), "\tobjectformat = sha256") {
		return sha256Size
	}
	return sha1Size
}

// Tracked reads the index; a missing one is empty. A folder that a sparse index
// has folded into one entry counts for HasUnder, but its files are not listed.
func (r *Repo) Tracked(ctx context.Context) (*Tracked, error) {
	hashSize := r.hashSize()
	t, link, err := readIndex(r.indexPath(), hashSize)
	if errors.Is(err, fs.ErrNotExist) {
		return &Tracked{}, nil
	}
	if err == nil && link != nil {
		t, err = joinSplit(t, link, r.GitDir, hashSize)
	}
	if errors.Is(err, errIndexFormat) {
		t, err = r.listFiles(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("list the files tracked in %q: %w", r.Top, err)
	}
	t.compact()
	return t, nil
}

func (r *Repo) listFiles(ctx context.Context) (*Tracked, error) {
	out, err := r.git(ctx, "ls-files", "-z")
	if err != nil {
		return nil, err
	}
	t := &Tracked{}
	for name := range bytes.SplitSeq(out, []byte{0}) {
		if len(name) > 0 {
			t.add(name)
		}
	}
	return t, nil
}

// Has reports whether path is a tracked file, symlink or submodule.
func (t *Tracked) Has(path string) bool {
	name, ok := t.atOrAfter(path)
	return ok && string(name) == path
}

// HasUnder reports whether anything is tracked below dir; "" is the top level.
func (t *Tracked) HasUnder(dir string) bool {
	if dir != "" {
		dir += "/"
	}
	name, ok := t.atOrAfter(dir)
	return ok && len(name) >= len(dir) && string(name[:len(dir)]) == dir
}

func (t *Tracked) atOrAfter(path string) ([]byte, bool) {
	if t == nil {
		return nil, false
	}
	i := sort.Search(len(t.starts), func(i int) bool { return string(t.name(i)) >= path })
	if i == len(t.starts) {
		return nil, false
	}
	return t.name(i), true
}

func (t *Tracked) name(i int) []byte {
	end := len(t.names)
	if i+1 < len(t.starts) {
		end = int(t.starts[i+1])
	}
	return t.names[t.starts[i] : end-1]
}

func (t *Tracked) add(name []byte) {
	t.starts = append(t.starts, uint32(len(t.names)))
	t.names = append(append(t.names, name...), 0)
}

// compact drops repeats: the index holds a name once per side of a conflict.
func (t *Tracked) compact() {
	repeats := func(i int) bool { return i > 0 && bytes.Equal(t.name(i-1), t.name(i)) }
	for first := range t.starts {
		if !repeats(first) {
			continue
		}
		var unique Tracked
		for i := range t.starts {
			if !repeats(i) {
				unique.add(t.name(i))
			}
		}
		*t = unique
		return
	}
}

// TrackedOf returns the set of paths, which are sorted.
func TrackedOf(paths []string) *Tracked {
	t := &Tracked{}
	for _, path := range paths {
		t.add([]byte(path))
	}
	return t
}
