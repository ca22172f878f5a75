// Package textfile reads the small files that people write by hand for Time Machine.
package textfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"timemachine/internal/base/words"
)

// ErrNotRegular means that something else has the file's name.
var ErrNotRegular = errors.New("not a regular file; put a text file in its place")

// Read returns the bytes of a regular file of at most limit bytes; flag adds to those that open it.
// An error gives the cause and the next step, and leaves naming the file to the caller.
func Read(path string, limit int64, flag int) (string, error) {
	// Without O_NONBLOCK, a named pipe in the file's place would hang the agent.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|flag, 0)
	if err != nil {
		return "", advise(err)
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return "", advise(err)
	case info.IsDir():
		return "", fmt.Errorf("it is a folder, %w", ErrNotRegular)
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("it is %w", ErrNotRegular)
	case info.Size() > limit:
		return "", fmt.Errorf("it is over the limit of %s; shorten it", words.Size(limit))
	}
	data, err := io.ReadAll(io.LimitReader(file, limit))
	if err != nil {
		return "", advise(err)
	}
	return string(data), nil
}

func advise(err error) error {
	if errors.Is(err, syscall.ELOOP) {
		return fmt.Errorf("it is a symbolic link, %w", ErrNotRegular)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%w; make it readable", err)
}

// Decode gives the text of a file in UTF-8, or in UTF-16 with a byte order mark, with LF for
// every line end. Bytes that are not UTF-8 stay as they are, since a file's name may hold them.
func Decode(raw string) (string, error) {
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), raw)
	if err == nil && strings.Contains(text, "\x00") {
		err = errors.New("it holds NUL bytes, as UTF-16 without a byte order mark does")
	}
	if err != nil {
		return "", fmt.Errorf("%w; save it as UTF-8", err)
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n"), nil
}
