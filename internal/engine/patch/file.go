package patch

import (
	"bytes"
	"cmp"
	"io"

	"timemachine/internal/base/linediff"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
)

// A text past either limit is treated as binary, and so is streamed rather
// than held in memory.
const (
	maxTextBytes = 64 << 20
	maxTextLines = 2_000_000
)

func isLink(f snapshot.File) bool { return f.Mode == object.Symlink }

func isRegular(f snapshot.File) bool { return f.Mode == object.File || f.Mode == object.Executable }

func oldPath(c snapshot.Change) string { return cmp.Or(c.From, c.Path) }

// contents are the two sides of a change. Both are empty if they are the same,
// or if either is binary.
type contents struct {
	before, after []byte
	binary        bool
}

func load(db *object.DB, c snapshot.Change) (contents, error) {
	if c.Old.ID == c.New.ID {
		return contents{}, nil
	}
	before, binary, err := readText(db, c.Old)
	if err != nil || binary {
		return contents{binary: binary}, err
	}
	after, binary, err := readText(db, c.New)
	if err != nil || binary {
		return contents{binary: binary}, err
	}
	return contents{before: before, after: after}, nil
}

// readText reads no more of a binary file than it takes to tell.
func readText(db *object.DB, f snapshot.File) (text []byte, binary bool, err error) {
	r, size, err := open(db, f)
	if err != nil {
		return nil, false, err
	}
	defer r.Close()
	if size > maxTextBytes {
		return nil, true, nil
	}
	var data bytes.Buffer
	if _, err := data.ReadFrom(io.LimitReader(r, linediff.SniffLength)); err != nil {
		return nil, false, err
	}
	if linediff.IsBinary(data.Bytes()) {
		return nil, true, nil
	}
	data.Grow(max(int(size)-data.Len(), 0) + bytes.MinRead)
	if _, err := data.ReadFrom(r); err != nil {
		return nil, false, err
	}
	if bytes.Count(data.Bytes(), []byte("\n")) > maxTextLines {
		return nil, true, nil
	}
	return data.Bytes(), false, nil
}

// open streams a file's bytes: none if it is absent.
func open(db *object.DB, f snapshot.File) (io.ReadCloser, int64, error) {
	if f.IsZero() {
		return io.NopCloser(bytes.NewReader(nil)), 0, nil
	}
	return db.Stream(f.ID)
}
