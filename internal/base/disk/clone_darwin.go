package disk

import (
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// Clone copies a file's bytes to a new one, and shares the blocks where the file system can. The caller sets the mode.
func Clone(from, to string) error {
	if unix.Clonefile(from, to, 0) == nil {
		return nil
	}
	return copyFile(from, to, func(dst, src *os.File) error {
		_, err := io.Copy(dst, src)
		return err
	})
}
