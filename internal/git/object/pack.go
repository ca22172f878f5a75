package object

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"
	"sync/atomic"

	"timemachine/internal/base/disk"
)

const (
	packMagic  = "PACK\x00\x00\x00\x02"
	packHeader = int64(len(packMagic)) + 4

	// Entries that are stored as changes to another, named by offset or by id.
	offsetDelta Kind = 6
	idDelta     Kind = 7

	// maxChain is past git's deepest chain of deltas, 4095, and ends a cycle.
	maxChain = 10000
)

// PackFiles names all the files that git may keep for a pack, given without its ending.
func PackFiles(pack string) []string {
	return []string{pack + ".pack", pack + ".idx", pack + ".rev", pack + ".bitmap", pack + ".mtimes"}
}

// pack is one pack file and its index. It stays readable while it has users,
// even after a repack has deleted it.
type pack struct {
	base  string // path without extension
	index index
	bases *baseCache
	users atomic.Int32

	file *os.File // set by open
	end  int64    // of the last entry
}

func newPack(base string, bases *baseCache) (*pack, error) {
	x, err := mapIndex(base + ".idx")
	if err != nil {
		return nil, err
	}
	p := &pack{base: base, index: x, bases: bases}
	p.users.Store(1)
	return p, nil
}

// open readies the pack for reading, once it has proved to be the one that the
// index describes. The caller holds the DB's lock.
func (p *pack) open() error {
	if p.file != nil {
		return nil
	}
	f, err := disk.Open(p.base+".pack", os.O_RDONLY)
	if err != nil {
		return err
	}
	var trailer ID
	size, err := f.Seek(0, io.SeekEnd)
	if err == nil && size >= packHeader+idSize {
		_, err = f.ReadAt(trailer[:], size-idSize)
	}
	if err == nil && trailer != p.index.packSum() {
		err = corrupt("%s does not match its index", f.Name())
	}
	if err != nil {
		_ = f.Close()
		return damage(err)
	}
	p.file, p.end = f, size-idSize
	return nil
}

func (p *pack) release() {
	if p.users.Add(-1) > 0 {
		return
	}
	p.index.unmap()
	if p.file != nil {
		_ = p.file.Close()
	}
}

func releaseAll(packs []*pack) {
	for _, p := range packs {
		p.release()
	}
}

// packEntry is the header of one entry.
type packEntry struct {
	kind   Kind
	size   int64 // inflated; of the delta itself, for a delta
	offset int64
	data   int64 // where the compressed bytes start
	base   int64 // the entry that a delta changes
}

func (e packEntry) isDelta() bool { return e.kind == offsetDelta || e.kind == idDelta }

func appendEntryHeader(b []byte, k Kind, size int64) []byte {
	first := byte(k)<<4 | byte(size&0xf)
	if size>>4 == 0 {
		return append(b, first)
	}
	return binary.AppendUvarint(append(b, first|0x80), uint64(size>>4))
}

func (p *pack) entryAt(offset int64) (packEntry, error) {
	if offset < packHeader || offset >= p.end {
		return packEntry{}, corrupt("offset %d is outside %s", offset, p.file.Name())
	}
	// The padding is zero, which ends any number that runs into it.
	var buf [1 + binary.MaxVarintLen64 + idSize]byte
	if _, err := p.file.ReadAt(buf[:min(int64(len(buf)), p.end-offset)], offset); err != nil {
		return packEntry{}, damage(err)
	}
	e := packEntry{kind: Kind(buf[0] >> 4 & 7), size: int64(buf[0] & 0xf), offset: offset}
	rest, ok := buf[1:], true
	if buf[0]&0x80 != 0 {
		high, n := binary.Uvarint(rest)
		if n <= 0 || high >= 1<<58 {
			return e, corrupt("pack entry at %d has an impossible size", offset)
		}
		e.size, rest = e.size|int64(high)<<4, rest[n:]
	}
	switch e.kind {
	case Commit, Tree, Blob, tag:
	case offsetDelta:
		var back int64
		back, rest = cutDistance(rest)
		e.base, ok = offset-back, back > 0
	case idDelta:
		e.base, ok = p.index.find(ID(rest))
		rest = rest[idSize:]
	default:
		ok = false
	}
	if !ok {
		return e, corrupt("pack entry at %d has an unknown type or base", offset)
	}
	e.data = offset + int64(len(buf)-len(rest))
	return e, nil
}

// cutDistance reads how far back a delta's base lies; 0 if it is malformed.
func cutDistance(b []byte) (int64, []byte) {
	distance := int64(-1)
	for i, c := range b[:8] {
		distance = (distance+1)<<7 | int64(c&0x7f)
		if c&0x80 == 0 {
			return distance, b[i+1:]
		}
	}
	return 0, b
}

func (p *pack) openEntry(e packEntry) (*body, error) {
	z, err := inflate(io.NewSectionReader(p.file, e.data, max(0, p.end-e.data)))
	if err != nil {
		return nil, err
	}
	p.users.Add(1)
	return &body{kind: e.kind, size: e.size, src: z, release: func() {
		z.release()
		p.release()
	}}, nil
}

func (p *pack) readEntry(e packEntry) ([]byte, error) {
	b, err := p.openEntry(e)
	if err != nil {
		return nil, err
	}
	defer b.Close()
	return b.readAll()
}

// resolve rebuilds a delta's object. The result is shared with the cache.
func (p *pack) resolve(e packEntry) (rebuilt, error) {
	var chain []packEntry
	obj, cached := p.bases.Get(baseKey{p, e.offset})
	for !cached && e.isDelta() {
		if chain = append(chain, e); len(chain) > maxChain {
			return rebuilt{}, corrupt("deltas form a cycle")
		}
		var err error
		if e, err = p.entryAt(e.base); err != nil {
			return rebuilt{}, err
		}
		obj, cached = p.bases.Get(baseKey{p, e.offset})
	}
	if !cached {
		data, err := p.readEntry(e)
		if err != nil {
			return rebuilt{}, err
		}
		obj = rebuilt{e.kind, data}
		p.bases.Add(baseKey{p, e.offset}, obj, len(obj.data))
	}
	for _, e := range slices.Backward(chain) {
		delta, err := p.readEntry(e)
		if err != nil {
			return rebuilt{}, err
		}
		if obj.data, err = applyDelta(obj.data, delta); err != nil {
			return rebuilt{}, err
		}
		p.bases.Add(baseKey{p, e.offset}, obj, len(obj.data))
	}
	return obj, nil
}

// packedCopy is an object's place in a pack.
type packedCopy struct {
	pack   *pack
	offset int64
}

func releaseCopies(copies []packedCopy) {
	for _, c := range copies {
		c.pack.release()
	}
}

func (c packedCopy) open() (*body, error) {
	e, err := c.pack.entryAt(c.offset)
	if err != nil {
		return nil, err
	}
	if !e.isDelta() {
		return c.pack.openEntry(e)
	}
	obj, err := c.pack.resolve(e)
	if err != nil {
		return nil, err
	}
	return &body{kind: obj.kind, size: int64(len(obj.data)), src: bytes.NewReader(obj.data)}, nil
}

func (c packedCopy) size() (int64, error) {
	e, err := c.pack.entryAt(c.offset)
	if err != nil || !e.isDelta() {
		return e.size, err
	}
	b, err := c.pack.openEntry(e)
	if err != nil {
		return 0, err
	}
	defer b.Close()
	head := make([]byte, min(e.size, 2*binary.MaxVarintLen64))
	if _, err := io.ReadFull(b, head); err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	_, size, _, err := cutDeltaSizes(head)
	return int64(size), err
}
