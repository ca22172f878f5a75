package object

import (
	"bytes"
	"encoding/binary"
	"hash/adler32"
	"hash/maphash"
	"sync"

	"github.com/klauspost/compress/flate"
	"golang.org/x/sys/unix"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/memo"
)

// The tree of a folder with 30,000 files is over a megabyte, and each edit there
// changes twenty bytes of it. Compressing all of it again would be most of the
// snapshot's cost. So it is cut into pieces that are compressed apart, and only
// new pieces take any work. Joined, they are an ordinary zlib stream.
const (
	// LargeTree is the size from which a loose tree is written in pieces.
	LargeTree = 64 << 10

	minPiece = 8 << 10
	maxPiece = 64 << 10
	// sparePieces is how many bytes of pieces are kept beside those of the tree in hand.
	sparePieces = 2 << 20
)

// piece is whole deflate blocks that refer to nothing before them, and the Adler-32 of what they hold.
type piece struct {
	plain    string
	deflated []byte
	sum      uint32
}

// pieceCache finds pieces by their content, so it can never be out of date.
type pieceCache struct {
	mu            sync.Mutex
	recent, older map[string]*piece
	size          int // of what the recent pieces hold
	compressor    *flate.Writer
}

var (
	treePieces pieceCache
	// writtenFiles has a sum of the file of each of the latest large trees.
	writtenFiles = memo.New[ID, uint64](64, 64)
	fileSeed     = maphash.MakeSeed()
)

func (db *DB) putPieces(id ID, file *bytes.Buffer) error {
	writtenFiles.Add(id, maphash.Bytes(fileSeed, file.Bytes()), 1)
	return db.writeFile(looseName(id), file.Bytes())
}

// isAsWritten reports whether the file still has the bytes that this process gave
// it. That proves it sound far sooner than inflating it would.
func (c looseCopy) isAsWritten(id ID) bool {
	want, ok := writtenFiles.Get(id)
	if !ok {
		return false
	}
	f, err := disk.Open(string(c), unix.O_RDONLY)
	if err != nil {
		return false
	}
	defer f.Close()
	file := newBuffer()
	defer buffers.Put(file)
	_, err = file.ReadFrom(f)
	return err == nil && maphash.Bytes(fileSeed, file.Bytes()) == want
}

// deflate appends to out the zlib stream of head and data.
func (c *pieceCache) deflate(out *bytes.Buffer, head, data []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.recent == nil || c.size > len(data)+sparePieces {
		c.recent, c.older, c.size = map[string]*piece{}, c.recent, 0
	}
	out.Write([]byte{0x78, 0x01})
	sum := uint32(1)
	for next := head; len(next) > 0; {
		p := c.pieceOf(next)
		out.Write(p.deflated)
		sum = joinAdler(sum, p.sum, len(next))
		end := pieceEnd(data)
		next, data = data[:end], data[end:]
	}
	out.Write([]byte{0x01, 0, 0, 0xff, 0xff}) // the final block: stored, and empty
	out.Write(binary.BigEndian.AppendUint32(nil, sum))
}

func (c *pieceCache) pieceOf(plain []byte) *piece {
	if p := c.recent[string(plain)]; p != nil {
		return p
	}
	p := c.older[string(plain)]
	if p == nil {
		// Nothing here can fail: the level is known, and a buffer takes every write.
		var deflated bytes.Buffer
		if c.compressor == nil {
			c.compressor, _ = flate.NewWriter(nil, level)
		}
		c.compressor.Reset(&deflated)
		_, _ = c.compressor.Write(plain)
		_ = c.compressor.Flush()
		p = &piece{string(plain), bytes.Clone(deflated.Bytes()), adler32.Checksum(plain)}
	}
	c.recent[p.plain] = p
	c.size += len(plain)
	return p
}

// pieceEnd cuts after a pattern that one id in about 200 holds. The cuts depend on
// the bytes and not on their offsets, so they stay put when an entry is added before them.
func pieceEnd(data []byte) int {
	data = data[:min(len(data), maxPiece)]
	for at := minPiece; at < len(data); {
		i := bytes.IndexByte(data[at:], 0xf7)
		if i < 0 {
			break
		}
		if at += i + 1; at < len(data) && data[at] >= 0xf0 {
			return at
		}
	}
	return len(data)
}

// joinAdler returns the Adler-32 of two texts in a row, given that of each and the second's length.
func joinAdler(first, second uint32, length int) uint32 {
	const mod = 65521
	carried := uint64(first&0xffff) + mod - 1 // both low halves began at 1
	low := (carried + uint64(second&0xffff)) % mod
	high := (uint64(first>>16) + uint64(second>>16) + carried*uint64(length)) % mod
	return uint32(high<<16 | low)
}
