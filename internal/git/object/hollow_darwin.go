package object

import (
	"os"

	"golang.org/x/sys/unix"
)

// punchHole passes an fstore_t, which begins as an fpunchhole_t is laid out.
func punchHole(f *os.File, offset, length int64) error {
	return unix.FcntlFstore(f.Fd(), unix.F_PUNCHHOLE, &unix.Fstore_t{Offset: offset, Length: length})
}
