package stresstest

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// inode is a file or a folder apart from its names.
type inode struct {
	node
	entries map[string]uint64
}

// simulatedDisk knows what programs have written below a folder, and what of that they have synced.
// It promises as little as POSIX does: a file's sync saves its bytes but not its name,
// and a folder's saves its names but not what they lead to.
type simulatedDisk struct {
	root        string
	now, synced map[uint64]inode
	// first has the mode with which each inode was first seen.
	first map[uint64]fs.FileMode
}

func newDisk(root string) *simulatedDisk {
	return &simulatedDisk{root, map[uint64]inode{}, map[uint64]inode{}, map[uint64]fs.FileMode{}}
}

func numberOf(info fs.FileInfo) uint64 { return info.Sys().(*syscall.Stat_t).Ino }

// look reads path and all below it, and with sync takes all that as synced. It returns 0 if path is gone.
func (d *simulatedDisk) look(path string, sync bool) uint64 {
	info, err := os.Lstat(path)
	if err != nil {
		return 0
	}
	n, number := inode{node: node{mode: info.Mode()}}, numberOf(info)
	switch {
	case info.IsDir():
		n.entries = map[string]uint64{}
		entries, _ := os.ReadDir(path)
		for _, e := range entries {
			if child := d.look(filepath.Join(path, e.Name()), sync); child != 0 {
				n.entries[e.Name()] = child
			}
		}
	case info.Mode()&fs.ModeSymlink != 0:
		n.content, _ = os.Readlink(path)
		sync = true // a link cannot be synced, and comes whole with its name
	default:
		data, _ := os.ReadFile(path)
		n.content = string(data)
	}
	if _, known := d.first[number]; !known {
		d.first[number] = n.mode
	}
	if d.now[number] = n; sync {
		d.synced[number] = n
	}
	return number
}

// sync is fsync of the file that is open at a path in /proc.
func (d *simulatedDisk) sync(open string) {
	info, err := os.Stat(open)
	if path, _ := os.Readlink(open); err == nil && d.look(path, false) == numberOf(info) {
		d.synced[numberOf(info)] = d.now[numberOf(info)]
	}
}

// survival is which of the changes that were not synced outlive a cut.
type survival int

const (
	nothing survival = iota
	namesOnly
	removalsOnly
	everything
)

// left returns what a cut leaves in a folder.
func (d *simulatedDisk) left(folder uint64, s survival) tree {
	found := tree{}
	var add func(dir string, number uint64)
	add = func(dir string, number uint64) {
		entries := d.synced[number].entries
		if s == namesOnly || s == everything {
			entries = d.now[number].entries
		}
		for name, child := range entries {
			if s == removalsOnly && d.now[number].entries[name] == 0 {
				continue
			}
			n, ok := d.synced[child]
			if s == everything {
				n = d.now[child]
			} else if !ok {
				n.mode = d.first[child]
			}
			found[filepath.Join(dir, name)] = n.node
			add(filepath.Join(dir, name), child)
		}
	}
	add("", folder)
	return found
}
