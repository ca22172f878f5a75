package isolate

import (
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// cloneFile shares the blocks where the file system can.
func cloneFile(from, to string) error {
	return copyFile(from, to, func(dst, src *os.File) error {
		if unix.IoctlFileClone(int(dst.Fd()), int(src.Fd())) == nil {
			return nil
		}
		_, err := io.Copy(dst, src)
		return err
	})
}
