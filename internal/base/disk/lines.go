package disk

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
)

// AppendLine adds one line to a log and returns the log's new size. A last line
// that a kill left unfinished is closed first, so that it cannot swallow this one.
func AppendLine(name string, line []byte) (int64, error) {
	f, err := Open(name, os.O_RDWR|os.O_CREATE|os.O_APPEND)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil {
		return 0, err
	}
	out := make([]byte, 0, len(line)+2)
	if size > 0 {
		var last [1]byte
		if _, err := f.ReadAt(last[:], size-1); err != nil {
			return 0, err
		}
		if last[0] != '\n' {
			out = append(out, '\n')
		}
	}
	out = append(append(out, line...), '\n')
	if _, err := f.Write(out); err != nil {
		return 0, err
	}
	return size + int64(len(out)), nil
}

// ReadLines calls visit with each line from offset on, until it returns false,
// and reports the offset reached. A log that does not exist is empty. The last
// line may be torn; callers drop what they cannot parse.
func ReadLines(name string, offset int64, visit func(line []byte) bool) (int64, error) {
	f, err := Open(name, os.O_RDONLY)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return offset, err
	}
	defer f.Close()
	if _, err := f.Seek(offset, io.SeekStart); err != nil {
		return offset, err
	}
	r := bufio.NewReaderSize(f, 64<<10)
	for {
		line, err := r.ReadBytes('\n')
		offset += int64(len(line))
		if len(line) > 0 && !visit(line) || errors.Is(err, io.EOF) {
			return offset, nil
		}
		if err != nil {
			return offset, err
		}
	}
}

// ReadLinesBackward is ReadLines from the end, so the latest lines cost the
// same to reach in a log of any length.
func ReadLinesBackward(name string, visit func(line []byte) bool) error {
	f, err := Open(name, os.O_RDONLY)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer f.Close()
	offset, err := f.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	var rest []byte
	// Most readers want a line or two.
	for least := int64(4 << 10); offset > 0; least = 32 << 10 {
		// Growing with the unfinished line keeps one huge line linear.
		n := min(offset, max(least, int64(len(rest))))
		offset -= n
		block := make([]byte, n, n+int64(len(rest)))
		if _, err := f.ReadAt(block, offset); err != nil {
			return err
		}
		rest = append(block, rest...)
		for i := bytes.LastIndexByte(rest, '\n'); i >= 0; i = bytes.LastIndexByte(rest, '\n') {
			if line := rest[i+1:]; len(line) > 0 && !visit(line) {
				return nil
			}
			rest = rest[:i]
		}
	}
	if len(rest) > 0 {
		visit(rest)
	}
	return nil
}

// AppendRecord adds a value to a log of JSON lines.
func AppendRecord(name string, record any) error {
	line, err := json.Marshal(record)
	if err == nil {
		_, err = AppendLine(name, line)
	}
	return err
}

// Records makes a visitor of lines out of one of their values. It passes over a torn line.
func Records[T any](visit func(T) bool) func(line []byte) bool {
	return func(line []byte) bool {
		var record T
		return json.Unmarshal(line, &record) != nil || visit(record)
	}
}
