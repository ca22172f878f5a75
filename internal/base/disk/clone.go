package disk

import (
	"errors"
	"os"
	"syscall"
)

// copyFile makes to, which must be new, and has fill give it the bytes of from.
func copyFile(from, to string, fill func(dst, src *os.File) error) error {
	src, err := Open(from, os.O_RDONLY|syscall.O_NONBLOCK)
	if err != nil {
		return err
	}
	defer src.Close()
	dst, err := Open(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL)
	if err != nil {
		return err
	}
	return errors.Join(fill(dst, src), dst.Close())
}
