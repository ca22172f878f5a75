package gitrepo

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
)

// errIndexFormat marks an index that is damaged or too new; git decides which.
var errIndexFormat = errors.New("unknown index format")

// The layout is that of gitformat-index(5).
const (
	indexHeaderSize     = 12
	entryStatSize       = 40
	entryFlagsSize      = 2
	entryExtended       = 0x40 // in the first byte of the flags
	extensionHeaderSize = 8
	maxEntrySize        = 8 << 10
)

// readIndex returns the names of an index file in their order, and the body of
// its "link" extension if it is split. The closing checksum is not verified: it
// would cost more than all the rest, and git does not check it either.
func readIndex(path string, hashSize int) (t *Tracked, link []byte, err error) {
	f, size, err := openRegular(path)
	if err != nil {
		return nil, nil, err
	}
	defer f.Close()
	if size < int64(indexHeaderSize+hashSize) || size > math.MaxInt32 {
		return nil, nil, errIndexFormat
	}
	left := int(size) - hashSize
	in := bufio.NewReaderSize(io.LimitReader(f, int64(left)), min(left, 128<<10))
	header, err := in.Peek(indexHeaderSize)
	if err != nil {
		return nil, nil, err
	}
	version, count := binary.BigEndian.Uint32(header[4:]), int(binary.BigEndian.Uint32(header[8:]))
	fixed := entryStatSize + hashSize + entryFlagsSize
	if string(header[:4]) != "DIRC" || version < 2 || version > 4 || count > left/fixed {
		return nil, nil, errIndexFormat
	}
	t = &Tracked{names: make([]byte, 0, left-count*fixed), starts: make([]uint32, 0, count)}
	used := indexHeaderSize
	for {
		// What was peeked is in the buffer, so discarding it cannot fail.
		_, _ = in.Discard(used)
		left -= used
		if len(t.starts) == count {
			link, err = readExtensions(in, left)
			return t, link, err
		}
		entry, err := in.Peek(min(left, maxEntrySize))
		if err != nil {
			return nil, nil, err
		}
		if used = t.addEntry(entry, fixed, version); used == 0 || len(t.names) > math.MaxInt32 {
			return nil, nil, errIndexFormat
		}
	}
}

// addEntry adds the name of the entry that starts data, and returns the entry's
// size, or 0 if it is malformed.
func (t *Tracked) addEntry(data []byte, at int, version uint32) int {
	if len(data) < at {
		return 0
	}
	if data[at-entryFlagsSize]&entryExtended != 0 {
		at += entryFlagsSize
	}
	var shared []byte
	if version == 4 { // a name is the one before, less some bytes, plus a new end
		if len(t.starts) > 0 {
			shared = t.name(len(t.starts) - 1)
		}
		drop := -1
		for more := true; more; at++ {
			if at >= len(data) {
				return 0
			}
			drop, more = (drop+1)<<7|int(data[at]&0x7f), data[at]&0x80 != 0
			if drop > len(shared) {
				return 0
			}
		}
		shared = shared[:len(shared)-drop]
	}
	length := bytes.IndexByte(data[min(at, len(data)):], 0)
	size := at + length + 1
	if version < 4 {
		size = (size + 7) &^ 7
	}
	if length < 0 || size > len(data) || len(shared)+length > maxEntrySize {
		return 0
	}
	t.starts = append(t.starts, uint32(len(t.names)))
	t.names = append(append(t.names, shared...), data[at:at+length+1]...)
	return size
}

// readExtensions checks that the last left bytes hold no extension that changes
// the entries' meaning in an unknown way. Upper-case ones are optional.
func readExtensions(in *bufio.Reader, left int) (link []byte, err error) {
	for left > 0 {
		var header [extensionHeaderSize]byte
		if _, err := io.ReadFull(in, header[:]); err != nil {
			return nil, errIndexFormat
		}
		size := int(binary.BigEndian.Uint32(header[4:]))
		left -= extensionHeaderSize + size
		switch name := string(header[:4]); {
		case left < 0:
			err = errIndexFormat
		case name == "link":
			link = make([]byte, size)
			_, err = io.ReadFull(in, link)
		case name == "sdir", 'A' <= name[0] && name[0] <= 'Z':
			_, err = in.Discard(size)
		default:
			err = errIndexFormat
		}
		if err != nil {
			return nil, err
		}
	}
	return link, nil
}
