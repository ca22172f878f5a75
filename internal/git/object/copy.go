package object

import (
	"bytes"
	"hash/crc32"
	"slices"
)

// Copy stores objects of another database. A whole entry of a pack is taken as it is
// compressed there, on the word of its checksum.
func (b *Batch) Copy(from *DB, ids []ID) error {
	b.Expect(len(ids))
	layouts := map[*pack][]indexEntry{}
	var entry []byte
	for _, id := range ids {
		var err error
		if entry = from.rawEntry(id, layouts, entry[:0]); len(entry) > 0 {
			err = b.putRaw(id, entry)
		} else {
			err = b.copyInflated(from, id)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// maxRawEntry is the largest entry that is copied through memory.
const maxRawEntry = 16 << 20

// rawEntry reads into buf an entry that stands by itself and is sound, or returns buf empty.
// An entry ends where the next begins, so layouts keeps each pack's entries by offset.
func (db *DB) rawEntry(id ID, layouts map[*pack][]indexEntry, buf []byte) []byte {
	copies, _ := db.packedCopies(id) // reading it the usual way reports the failure
	defer releaseCopies(copies)
	for _, c := range copies {
		if layouts[c.pack] == nil {
			layouts[c.pack] = slices.SortedFunc(slices.Values(c.pack.index.entries()), func(a, b indexEntry) int { return int(a.offset - b.offset) })
		}
		layout := layouts[c.pack]
		i, found := slices.BinarySearchFunc(layout, c.offset, func(e indexEntry, offset int64) int { return int(e.offset - offset) })
		size := c.pack.end - c.offset
		if i+1 < len(layout) {
			size = layout[i+1].offset - c.offset
		}
		if !found || size <= 0 || size > maxRawEntry {
			continue
		}
		buf = slices.Grow(buf[:0], int(size))[:size]
		if _, err := c.pack.file.ReadAt(buf, c.offset); err == nil && Kind(buf[0]>>4&7) <= Blob && crc32.ChecksumIEEE(buf) == layout[i].crc {
			return buf
		}
	}
	return buf[:0]
}

func (b *Batch) putRaw(id ID, entry []byte) error {
	b.active.RLock()
	defer b.active.RUnlock()
	if first, err := b.claim(id); err != nil || !first {
		return err
	}
	if stored, _ := b.lookUp(id); stored {
		return nil
	}
	b.Expect(looseLimit + 1) // an entry has no use outside a pack
	pack, err := b.destination(false)
	if err == nil {
		err = pack.add(id, bytes.NewReader(entry))
	}
	return b.fail(err)
}

func (b *Batch) copyInflated(from *DB, id ID) error {
	kind, data, err := from.Read(id)
	if err == nil {
		_, err = b.Put(kind, data)
	}
	return err
}
