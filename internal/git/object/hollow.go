package object

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"timemachine/internal/base/disk"
)

// Sieve is a pack sorted into what is wanted and what is not.
type Sieve struct {
	// Wanted lists the objects to keep, and Unwanted counts the others.
	Wanted   []ID
	Unwanted int
	// Size is about what a pack of the wanted objects takes, with its index.
	Size int64
	// Spare is the room that Hollow would free.
	Spare int64

	base    string
	packSum ID
	entries []indexEntry // under names that nobody asks for, unless they are needed
	holes   [][2]int64
}

// Sift reads a pack, named without its ending, for the objects that pass keep.
func Sift(base string, keep func(ID) bool) (*Sieve, error) {
	p, err := newPack(base, newBaseCache())
	if err != nil {
		return nil, err
	}
	defer p.release()
	var st unix.Stat_t
	if err := errors.Join(p.open(), unix.Stat(base+".pack", &st)); err != nil {
		return nil, err
	}
	s := &Sieve{base: base, packSum: p.index.packSum(), entries: p.index.entries(), Size: 2 * diskBlock}
	needed := map[int64]bool{} // with the entries that the wanted ones are changes to
	for _, e := range s.entries {
		if !keep(e.id) {
			s.Unwanted++
			continue
		}
		s.Wanted = append(s.Wanted, e.id)
		for at := e.offset; at != 0 && !needed[at]; {
			entry, err := p.entryAt(at)
			if err != nil {
				return nil, err
			}
			needed[at], at = true, entry.base
		}
	}
	from, left := packHeader, st.Size
	hole := func(to int64) {
		if start, end := (from+diskBlock-1)/diskBlock*diskBlock, to/diskBlock*diskBlock; start < end {
			s.holes, left = append(s.holes, [2]int64{start, end - start}), left-(end-start)
		}
	}
	for i, e := range s.entries {
		if !needed[e.offset] {
			s.entries[i].id = Hash(tag, e.id[:])
			continue
		}
		hole(e.offset)
		if from = p.end; i+1 < len(s.entries) {
			from = s.entries[i+1].offset
		}
		s.Size += from - e.offset + int64(indexRow)
	}
	hole(p.end)
	s.Spare = max(0, st.Blocks*512-left)
	return s, nil
}

// Hollow gives the room of the unwanted objects back to the file system, where there is none
// for a copy of the wanted ones. Those stay readable, but the pack fails its checksum and must be
// replaced next. The index forgets the others first, so that no writer counts on them.
func (s *Sieve) Hollow() error {
	var index bytes.Buffer
	if err := writeIndex(&index, s.entries, s.packSum); err != nil {
		return err
	}
	if err := os.Chmod(s.base+".pack", disk.FilePerm); err != nil { // git's own are read-only
		return err
	}
	f, err := disk.Open(s.base+".pack", os.O_WRONLY)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := disk.PublishDurably(s.base+".idx", index.Bytes()); err != nil {
		return err
	}
	for _, hole := range s.holes {
		if err := punchHole(f, hole[0], hole[1]); err != nil {
			return &os.PathError{Op: "free part of", Path: filepath.Base(f.Name()), Err: err}
		}
	}
	return nil
}
