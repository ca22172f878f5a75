package object

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"hash/adler32"
	"io"
	"math"
	"sync"

	"github.com/klauspost/compress/zlib"
)

const (
	// level is the fastest. It also copies incompressible stretches as they are.
	level = zlib.BestSpeed
	// A loose file of up to one disk block takes that block, compressed or not.
	diskBlock = 4096
	// storedOverhead is what appendStored adds to under 64 KiB.
	storedOverhead = 11
)

// appendStored wraps data as a zlib stream without compressing it.
func appendStored(b, data []byte) []byte {
	b = append(b, 0x78, 0x01) // zlib's header
	for rest, final := data, byte(0); final == 0; {
		n := min(len(rest), math.MaxUint16)
		if n == len(rest) {
			final = 1
		}
		b = binary.LittleEndian.AppendUint16(append(b, final), uint16(n))
		b = binary.LittleEndian.AppendUint16(b, ^uint16(n))
		b, rest = append(b, rest[:n]...), rest[n:]
	}
	return binary.BigEndian.AppendUint32(b, adler32.Checksum(data))
}

// deflater is a reusable compressor that writes in large pieces.
type deflater struct {
	in  *zlib.Writer
	out *bufio.Writer
}

var deflaters = sync.Pool{New: func() any {
	in, _ := zlib.NewWriterLevel(nil, level) // fails only for an unknown level
	return &deflater{in: in, out: bufio.NewWriterSize(nil, chunkSize)}
}}

// deflate writes to w the zlib stream of whatever fill writes.
func deflate(w io.Writer, fill func(io.Writer) error) error {
	d := deflaters.Get().(*deflater)
	defer deflaters.Put(d)
	d.out.Reset(w)
	d.in.Reset(d.out)
	if err := fill(d.in); err != nil {
		return err
	}
	if err := d.in.Close(); err != nil {
		return err
	}
	return d.out.Flush()
}

func deflateBytes(w io.Writer, parts ...[]byte) error {
	return deflate(w, func(z io.Writer) error {
		for _, part := range parts {
			if _, err := z.Write(part); err != nil {
				return err
			}
		}
		return nil
	})
}

// deflateBlob compresses prefix and then size bytes of r, and returns the id of
// the very bytes that it read.
func deflateBlob(w io.Writer, prefix []byte, r io.Reader, size int64) (ID, error) {
	h := newHash(Blob, size)
	err := deflate(w, func(z io.Writer) error {
		if _, err := z.Write(prefix); err != nil {
			return err
		}
		return copyExactly(io.MultiWriter(h, z), r, size)
	})
	return sum(h), err
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func newBuffer() *bytes.Buffer {
	buf := buffers.Get().(*bytes.Buffer)
	buf.Reset()
	return buf
}
