package object

import (
	"bufio"
	"errors"
	"hash"
	"io"
	"io/fs"
	"sync"

	"github.com/klauspost/compress/zlib"
)

// body reads one object's bytes and holds them to their stated size and,
// after expect, to their id.
type body struct {
	kind    Kind
	size    int64
	src     io.Reader
	release func() // may be nil

	id   ID
	hash hash.Hash
	read int64
	err  error
}

func (b *body) expect(id ID) *body {
	b.id, b.hash = id, newHash(b.kind, b.size)
	return b
}

func (b *body) Read(p []byte) (int, error) {
	if b.err != nil {
		return 0, b.err
	}
	n, err := b.src.Read(p[:min(int64(len(p)), b.size-b.read)])
	b.read += int64(n)
	if b.hash != nil {
		b.hash.Write(p[:n])
	}
	if b.read == b.size && (err == nil || errors.Is(err, io.EOF)) {
		err = b.checkEnd()
		if err == nil {
			b.err = io.EOF
			return n, nil
		}
	}
	if err != nil {
		// Withholding the bytes makes io.ReadFull and io.CopyN report the error too.
		b.err = damage(err)
		return 0, b.err
	}
	return n, nil
}

func (b *body) checkEnd() error {
	var extra [1]byte
	if n, err := io.ReadFull(b.src, extra[:]); n > 0 {
		return corrupt("longer than its stated %d bytes", b.size)
	} else if !errors.Is(err, io.EOF) {
		return err
	}
	if b.hash != nil && sum(b.hash) != b.id {
		return corrupt("content does not match its id")
	}
	return nil
}

// readAll allocates as bytes arrive, since a damaged header can state any size.
func (b *body) readAll() ([]byte, error) {
	data := make([]byte, 0, min(b.size, 1<<20))
	for {
		if len(data) == cap(data) && b.read < b.size {
			data = append(make([]byte, 0, min(b.size, 4*b.read)), data...)
		}
		n, err := b.Read(data[len(data):cap(data)])
		data = data[:len(data)+n]
		if errors.Is(err, io.EOF) {
			return data, nil
		} else if err != nil {
			return nil, err
		}
	}
}

func (b *body) Close() error {
	if b.release != nil {
		b.release()
	}
	b.release, b.err = nil, fs.ErrClosed
	return nil
}

// damage turns a decoder's complaint into ErrCorrupt. A failure of the file
// system stays what it is: it says nothing about the bytes, and must never get
// an object dropped.
func damage(err error) error {
	if _, system := errors.AsType[*fs.PathError](err); system || errors.Is(err, ErrCorrupt) {
		return err
	}
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return corrupt("%v", err)
}

// inflater is a reusable zlib reader.
type inflater struct {
	in  *bufio.Reader
	out io.ReadCloser
}

var inflaters = sync.Pool{New: func() any { return &inflater{in: bufio.NewReaderSize(nil, 8<<10)} }}

func inflate(r io.Reader) (*inflater, error) {
	z := inflaters.Get().(*inflater)
	z.in.Reset(r)
	var err error
	if z.out == nil {
		z.out, err = zlib.NewReader(z.in)
	} else {
		err = z.out.(zlib.Resetter).Reset(z.in, nil)
	}
	if err != nil {
		return nil, damage(err)
	}
	return z, nil
}

func (z *inflater) Read(p []byte) (int, error) { return z.out.Read(p) }

func (z *inflater) release() {
	z.in.Reset(nil)
	inflaters.Put(z)
}
