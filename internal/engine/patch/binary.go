package patch

import (
	"encoding/binary"
	"fmt"
	"io"

	"github.com/klauspost/compress/zlib"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
)

// binaryWriter writes git's binary patches: each side whole, deflated, in base 85.
type binaryWriter struct {
	deflate *zlib.Writer // costly to make, so kept from file to file
}

func (b *binaryWriter) write(w io.Writer, db *object.DB, c snapshot.Change) error {
	if _, err := io.WriteString(w, "GIT binary patch\n"); err != nil {
		return err
	}
	if err := b.literal(w, db, c.New); err != nil {
		return err
	}
	return b.literal(w, db, c.Old) // for `git apply -R`
}

func (b *binaryWriter) literal(w io.Writer, db *object.DB, f snapshot.File) error {
	r, size, err := open(db, f)
	if err != nil {
		return err
	}
	defer r.Close()
	if _, err := fmt.Fprintf(w, "literal %d\n", size); err != nil {
		return err
	}
	lines := &base85Lines{w: w}
	if b.deflate == nil {
		b.deflate = zlib.NewWriter(lines)
	} else {
		b.deflate.Reset(lines)
	}
	if _, err := io.Copy(b.deflate, r); err != nil {
		return err
	}
	if err := b.deflate.Close(); err != nil {
		return err
	}
	if err := lines.endLine(); err != nil {
		return err
	}
	_, err = io.WriteString(w, "\n")
	return err
}

const (
	// lineLengths[n-1] starts a line that holds n bytes.
	lineLengths  = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	base85Digits = "0123456789" + lineLengths + "!#$%&()*+-;<=>?@^_`{|}~"
)

// base85Lines encodes in git's alphabet, which is not that of encoding/ascii85.
type base85Lines struct {
	w    io.Writer
	held [len(lineLengths)]byte
	n    int
	line []byte
}

func (l *base85Lines) Write(p []byte) (int, error) {
	for done := 0; done < len(p); {
		copied := copy(l.held[l.n:], p[done:])
		l.n += copied
		done += copied
		if l.n == len(l.held) {
			if err := l.endLine(); err != nil {
				return done, err
			}
		}
	}
	return len(p), nil
}

func (l *base85Lines) endLine() error {
	if l.n == 0 {
		return nil
	}
	clear(l.held[l.n:])
	l.line = append(l.line[:0], lineLengths[l.n-1])
	for at := 0; at < l.n; at += 4 {
		var digits [5]byte
		value := binary.BigEndian.Uint32(l.held[at:])
		for i := len(digits) - 1; i >= 0; i-- {
			digits[i] = base85Digits[value%85]
			value /= 85
		}
		l.line = append(l.line, digits[:]...)
	}
	l.n = 0
	l.line = append(l.line, '\n')
	_, err := l.w.Write(l.line)
	return err
}
