package object

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
)

// storedCopy is one place where an object may be. There can be several, and a
// damaged one must not hide a good one.
type storedCopy interface {
	open() (*body, error)
	size() (int64, error)
}

// firstCopy calls use on each copy of id until it succeeds. last tells it that
// no other copy is known.
func (db *DB) firstCopy(id ID, use func(c storedCopy, last bool) error) error {
	err := db.tryCopies(id, use)
	if err != nil {
		db.Refresh() // a repack may have moved it
		err = db.tryCopies(id, use)
	}
	return about(id, err)
}

func (db *DB) tryCopies(id ID, use func(c storedCopy, last bool) error) error {
	if c, ok := db.remembered(id); ok {
		return use(c, true)
	}
	packed, failure := db.packedCopies(id)
	defer releaseCopies(packed)
	copies := []storedCopy{looseCopy(db.LoosePath(id))}
	for _, c := range packed {
		copies = append(copies, c)
	}
	for i, c := range copies {
		err := use(c, i == len(copies)-1)
		if err == nil {
			return nil
		}
		if !errors.Is(err, fs.ErrNotExist) {
			failure = err
		}
	}
	for _, lender := range db.borrowed() {
		if failure == nil && lender.Has(id) {
			return lender.firstCopy(id, use)
		}
	}
	return cmp.Or(failure, ErrMissing)
}

func about(id ID, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("object %s: %w", id, err)
}

// Read returns an object after checking it against its id. Its errors wrap
// ErrMissing, ErrCorrupt or a failure of the file system.
func (db *DB) Read(id ID) (kind Kind, data []byte, err error) {
	err = db.firstCopy(id, func(c storedCopy, _ bool) (err error) {
		kind, data, err = readCopy(c, id)
		return err
	})
	return kind, data, err
}

func readCopy(c storedCopy, id ID) (Kind, []byte, error) {
	b, err := c.open()
	if err != nil {
		return 0, nil, err
	}
	defer b.Close()
	data, err := b.expect(id).readAll()
	return b.kind, data, err
}

func (db *DB) readKind(id ID, want Kind) ([]byte, error) {
	kind, data, err := db.Read(id)
	if err == nil && kind != want {
		return nil, about(id, corrupt("a %s where a %s belongs", kind, want))
	}
	return data, err
}

// ReadTree returns a tree's entries: none for the zero ID and EmptyTree.
func (db *DB) ReadTree(id ID) ([]Entry, error) {
	if id.IsZero() || id == EmptyTree {
		return nil, nil
	}
	data, err := db.readKind(id, Tree)
	if err != nil {
		return nil, err
	}
	entries, err := DecodeTree(data)
	return entries, about(id, err)
}

// ReadCommit returns a commit's content.
func (db *DB) ReadCommit(id ID) (CommitData, error) {
	data, err := db.readKind(id, Commit)
	if err != nil {
		return CommitData{}, err
	}
	c, err := DecodeCommit(data)
	return c, about(id, err)
}

// Size returns an object's length as its header states it, unverified.
func (db *DB) Size(id ID) (size int64, err error) {
	err = db.firstCopy(id, func(c storedCopy, _ bool) (err error) {
		size, err = c.size()
		return err
	})
	return size, err
}

// Stream returns an object's bytes and their number, in constant memory unless
// git stored it as a delta. The Read that reaches the end returns ErrCorrupt,
// and no bytes, if they do not match the id.
func (db *DB) Stream(id ID) (io.ReadCloser, int64, error) {
	var b *body
	err := db.firstCopy(id, func(c storedCopy, last bool) (err error) {
		// Bytes handed out cannot be taken back, so choose between copies first.
		if !last {
			if err := verifyCopy(c, id); err != nil {
				return err
			}
		}
		b, err = c.open()
		return err
	})
	if err != nil {
		return nil, 0, err
	}
	return stream{b.expect(id)}, b.size, nil
}

// stream names the object in its body's errors.
type stream struct{ *body }

func (s stream) Read(p []byte) (int, error) {
	n, err := s.body.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = about(s.id, err)
	}
	return n, err
}

// Verify checks that some copy of the object matches its id.
func (db *DB) Verify(id ID) error {
	return db.firstCopy(id, func(c storedCopy, _ bool) error { return verifyCopy(c, id) })
}

func verifyCopy(c storedCopy, id ID) error {
	if loose, ok := c.(looseCopy); ok && loose.isAsWritten(id) {
		return nil
	}
	b, err := c.open()
	if err != nil {
		return err
	}
	defer b.Close()
	_, err = io.Copy(io.Discard, b.expect(id))
	return err
}
