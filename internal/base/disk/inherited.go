package disk

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// CloseInherited closes the descriptors, beyond the standard three, that this
// process was started with. One that outlives its caller would otherwise keep
// the locks and pipes of the caller's caller open, and make it wait.
func CloseInherited() {
	entries, _ := os.ReadDir("/dev/fd") // without the list, they stay open
	for _, entry := range entries {
		fd, err := strconv.Atoi(entry.Name())
		if err != nil || fd <= unix.Stderr {
			continue
		}
		// All that Go opens is marked close-on-exec, and nothing that survived one is.
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); err == nil && flags&unix.FD_CLOEXEC == 0 {
			_ = unix.Close(fd)
		}
	}
}
