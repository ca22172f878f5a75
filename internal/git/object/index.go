package object

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha1"
	"encoding/binary"
	"io"
	"io/fs"
	"math"
	"os"
	"slices"
	"sort"

	"golang.org/x/sys/unix"

	"timemachine/internal/base/disk"
)

// A version 2 index is a header, 256 running counts by first byte, then tables
// of ids, CRCs, 31-bit offsets and 64-bit offsets, and last the checksums of
// the pack and of the index itself.
const (
	indexMagic   = "\xfftOc\x00\x00\x00\x02"
	indexTables  = len(indexMagic) + 256*4
	indexRow     = idSize + 4 + 4
	indexTrailer = 2 * idSize
	wideOffset   = 1 << 31
)

// index finds objects in one pack. Its file is mapped, which is safe because
// git and this package replace an index by rename and never shorten one.
type index struct {
	data  []byte
	count int
	file  fs.FileInfo
}

func mapIndex(path string) (index, error) {
	f, err := disk.Open(path, os.O_RDONLY)
	if err != nil {
		return index{}, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return index{}, err
	}
	if info.Size() == 0 || info.Size() > math.MaxInt {
		return index{}, corrupt("%s has an impossible size", path)
	}
	data, err := unix.Mmap(int(f.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_SHARED)
	if err != nil {
		return index{}, &fs.PathError{Op: "mmap", Path: path, Err: err}
	}
	x, ok := parseIndex(data)
	if !ok {
		_ = unix.Munmap(data)
		return index{}, corrupt("%s is not a whole version 2 pack index", path)
	}
	x.file = info
	return x, nil
}

func (x index) unmap() { _ = unix.Munmap(x.data) }

// isCurrent reports whether path is still the file that was mapped.
func (x index) isCurrent(path string) bool {
	now, err := os.Stat(path)
	return err == nil && os.SameFile(x.file, now) && now.Size() == x.file.Size()
}

func parseIndex(data []byte) (index, bool) {
	room := len(data) - indexTables - indexTrailer
	if room < 0 || string(data[:len(indexMagic)]) != indexMagic {
		return index{}, false
	}
	x := index{data: data}
	x.count = x.upTo(255)
	return x, x.count >= 0 && x.count <= room/indexRow
}

// upTo returns how many ids start with a byte of at most b.
func (x index) upTo(b int) int {
	if b < 0 {
		return 0
	}
	return int(binary.BigEndian.Uint32(x.data[len(indexMagic)+4*b:]))
}

func (x index) packSum() ID { return ID(x.data[len(x.data)-indexTrailer:]) }

func (x index) find(id ID) (offset int64, ok bool) {
	lo, hi := x.upTo(int(id[0])-1), x.upTo(int(id[0]))
	if lo < 0 || lo > hi || hi > x.count {
		return 0, false
	}
	i, ok := sort.Find(hi-lo, func(i int) int { return bytes.Compare(id[:], x.id(lo+i)) })
	if !ok {
		return 0, false
	}
	return x.offset(lo + i)
}

// entries lists the objects in the pack's order, in which a base precedes its deltas.
func (x index) entries() []indexEntry {
	entries := make([]indexEntry, x.count)
	for row := range entries {
		offset, _ := x.offset(row) // no entry is at 0
		entries[row] = indexEntry{ID(x.id(row)), binary.BigEndian.Uint32(x.data[indexTables+x.count*idSize+row*4:]), offset}
	}
	slices.SortFunc(entries, func(a, b indexEntry) int { return cmp.Compare(a.offset, b.offset) })
	return entries
}

func (x index) id(row int) []byte { return x.data[indexTables+row*idSize:][:idSize] }

func (x index) offset(row int) (offset int64, ok bool) {
	offset = int64(binary.BigEndian.Uint32(x.data[indexTables+x.count*(idSize+4)+row*4:]))
	if offset < wideOffset {
		return offset, true
	}
	wide := x.data[indexTables+x.count*indexRow : len(x.data)-indexTrailer]
	at := (offset - wideOffset) * 8
	if at+8 > int64(len(wide)) {
		return 0, false
	}
	return int64(binary.BigEndian.Uint64(wide[at:])), true
}

// indexEntry is what an index records about one object.
type indexEntry struct {
	id     ID
	crc    uint32
	offset int64
}

// writeIndex sorts entries in place and writes their index.
func writeIndex(w io.Writer, entries []indexEntry, packSum ID) error {
	slices.SortFunc(entries, func(a, b indexEntry) int { return compareIDs(a.id, b.id) })
	h := sha1.New()
	out := bufio.NewWriterSize(io.MultiWriter(w, h), chunkSize)
	put := func(b []byte) { _, _ = out.Write(b) } // Flush reports any failure
	put32 := func(v uint32) { put(binary.BigEndian.AppendUint32(out.AvailableBuffer(), v)) }

	put([]byte(indexMagic))
	n := 0
	for b := range 256 {
		for n < len(entries) && int(entries[n].id[0]) == b {
			n++
		}
		put32(uint32(n))
	}
	for i := range entries {
		put(entries[i].id[:])
	}
	for _, e := range entries {
		put32(e.crc)
	}
	var wide []byte
	for _, e := range entries {
		if e.offset < wideOffset {
			put32(uint32(e.offset))
			continue
		}
		put32(wideOffset | uint32(len(wide)/8))
		wide = binary.BigEndian.AppendUint64(wide, uint64(e.offset))
	}
	put(wide)
	put(packSum[:])
	if err := out.Flush(); err != nil {
		return err
	}
	_, err := w.Write(h.Sum(nil))
	return err
}

func checksum(f io.ReaderAt, size int64) (ID, error) {
	h := sha1.New()
	err := copyExactly(h, io.NewSectionReader(f, 0, size), size)
	return sum(h), err
}
