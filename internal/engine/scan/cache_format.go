package scan

import (
	"encoding/binary"
	"hash/crc32"
	"strings"
	"unsafe"

	"timemachine/internal/git/ignore"
	"timemachine/internal/git/object"
)

// The cache is a header, the folders depth first, and a CRC-32 of all that.
// Numbers are varints; times and inodes are differences from the stat before.
//
// The version in magic must rise with any change to the layout, or to what the
// same rules cover.
const (
	magic    = "tmscan2\n"
	maxDepth = 4096 // more than a path can have

	minEntrySize   = 4
	usualEntrySize = 64
)

// An entry's flags hold its verdict above these bits.
const (
	flagSettled = 1 << iota
	flagDir
	flagGit
	flagOthers
	verdictShift = iota
)

func flag(set bool, bit byte) byte {
	if set {
		return bit
	}
	return 0
}

type encoder struct {
	data []byte
	last stat
}

func encode(m lastSnapshot, boot string) []byte {
	count := m.top.countEntries()
	e := encoder{data: make([]byte, 0, 1024+count*usualEntrySize)}
	e.data = append(e.data, magic...)
	e.id(m.snapshot)
	e.id(m.manifest)
	e.digest(m.described)
	e.text(m.root)
	e.text(boot)
	e.number(int64(count))
	e.folder(m.top)
	return binary.LittleEndian.AppendUint32(e.data, crc32.ChecksumIEEE(e.data))
}

func (f *folder) countEntries() int {
	count := len(f.entries)
	for i := range f.entries {
		if sub := f.entries[i].sub; sub != nil {
			count += sub.countEntries()
		}
	}
	return count
}

func (e *encoder) folder(f *folder) {
	e.data = append(e.data, byte(f.skip), flag(f.settled, flagSettled)|flag(f.hasGit, flagGit)|flag(f.holdsOthers, flagOthers))
	e.stat(f.stat)
	e.id(f.tree)
	e.digest(f.rules)
	e.digest(f.tracked)
	e.digest(f.described)
	e.number(int64(len(f.entries)))
	for i := range f.entries {
		entry := &f.entries[i]
		e.text(entry.name)
		e.data = append(e.data, byte(entry.state), flag(entry.settled, flagSettled)|flag(entry.isDir, flagDir)|byte(entry.verdict)<<verdictShift)
		if entry.state == captured {
			e.stat(entry.stat)
			e.id(entry.id)
		} else if entry.sub != nil {
			e.folder(entry.sub)
		}
	}
}

func (e *encoder) stat(s stat) {
	e.number(s.size)
	e.number(s.mtime - e.last.mtime)
	e.number(s.ctime - e.last.ctime)
	e.number(int64(s.inode - e.last.inode))
	e.number(int64(s.mode ^ e.last.mode))
	e.last = s
}

func (e *encoder) number(n int64)  { e.data = binary.AppendVarint(e.data, n) }
func (e *encoder) id(id object.ID) { e.data = append(e.data, id[:]...) }
func (e *encoder) digest(d digest) { e.data = binary.LittleEndian.AppendUint64(e.data, uint64(d)) }

func (e *encoder) text(s string) {
	e.number(int64(len(s)))
	e.data = append(e.data, s...)
}

// decoder yields zeros once it has failed.
type decoder struct {
	data   []byte
	at     int
	failed bool
	last   stat
	spare  []entry // one allocation for all folders
}

// decode returns nothing unless data is a whole cache. The names point into
// data, which must not change afterwards.
func decode(data []byte) (m lastSnapshot, boot string) {
	end := len(data) - crc32.Size
	if end < len(magic) || string(data[:len(magic)]) != magic || crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return lastSnapshot{}, ""
	}
	d := decoder{data: data[:end], at: len(magic)}
	m.snapshot, m.manifest, m.described, m.root, boot = d.id(), d.id(), d.digest(), d.text(), d.text()
	d.spare = make([]entry, d.count(end/minEntrySize))
	m.top = d.folder(nil, 0)
	if d.failed || d.at != end {
		return lastSnapshot{}, ""
	}
	return m, boot
}

func (d *decoder) folder(parent *folder, depth int) *folder {
	f := &folder{parent: parent}
	var flags byte
	f.skip, flags = d.stateAndFlags()
	f.settled, f.hasGit, f.holdsOthers = flags&flagSettled != 0, flags&flagGit != 0, flags&flagOthers != 0
	f.stat, f.tree, f.rules, f.tracked, f.described = d.stat(), d.id(), d.digest(), d.digest(), d.digest()
	count := d.count(len(d.spare))
	f.entries, d.spare = d.spare[:count:count], d.spare[count:]
	previous := ""
	for i := range f.entries {
		e := &f.entries[i]
		e.name = d.text()
		e.state, flags = d.stateAndFlags()
		e.settled, e.isDir, e.verdict = flags&flagSettled != 0, flags&flagDir != 0, ignore.Verdict(flags>>verdictShift)
		d.require(e.name > previous && e.name != "." && e.name != ".." && strings.IndexByte(e.name, '/') < 0)
		d.require((!e.state.admitted() || e.isDir == (e.state == entered)) && (!e.settled || e.state == captured) && depth < maxDepth)
		if previous = e.name; d.failed {
			break
		}
		switch e.state {
		case captured:
			e.stat, e.id = d.stat(), d.id()
		case entered:
			e.sub = d.folder(f, depth+1)
		}
	}
	return f
}

func (d *decoder) require(ok bool) {
	if !ok {
		d.failed, d.at = true, len(d.data)
	}
}

func (d *decoder) stateAndFlags() (state, byte) {
	b := d.take(2)
	d.require(state(b[0]) < states)
	return state(b[0]), b[1]
}

func (d *decoder) stat() stat {
	d.last = stat{d.number(), d.last.mtime + d.number(), d.last.ctime + d.number(), d.last.inode + uint64(d.number()), d.last.mode ^ uint16(d.number())}
	return d.last
}

func (d *decoder) id() object.ID  { return object.ID(d.take(len(object.ID{}))) }
func (d *decoder) digest() digest { return digest(binary.LittleEndian.Uint64(d.take(8))) }

func (d *decoder) text() string {
	b := d.take(d.count(len(d.data)))
	return unsafe.String(unsafe.SliceData(b), len(b))
}

func (d *decoder) number() int64 {
	n, size := binary.Varint(d.data[d.at:])
	d.at += size
	d.require(size > 0)
	return n
}

func (d *decoder) count(limit int) int {
	n := d.number()
	if d.require(0 <= n && n <= int64(limit)); d.failed {
		return 0
	}
	return int(n)
}

func (d *decoder) take(n int) []byte {
	if d.require(n <= len(d.data)-d.at); d.failed {
		return make([]byte, n)
	}
	d.at += n
	return d.data[d.at-n : d.at]
}
