package object

import (
	"bytes"
	"sync"
)

// KeepInMemory makes new objects last only as long as the process. It is for
// looking at the present files where the repository cannot be written to.
func (db *DB) KeepInMemory() { db.memory.CompareAndSwap(nil, &sync.Map{}) }

// InMemory reports whether new objects stay out of the repository.
func (db *DB) InMemory() bool { return db.memory.Load() != nil }

type memoryCopy struct {
	kind Kind
	data []byte
}

func (db *DB) remembered(id ID) (memoryCopy, bool) {
	if objects := db.memory.Load(); objects != nil {
		if c, ok := objects.Load(id); ok {
			return c.(memoryCopy), true
		}
	}
	return memoryCopy{}, false
}

func (c memoryCopy) open() (*body, error) {
	return &body{kind: c.kind, size: int64(len(c.data)), src: bytes.NewReader(c.data), release: func() {}}, nil
}

func (c memoryCopy) size() (int64, error) { return int64(len(c.data)), nil }
