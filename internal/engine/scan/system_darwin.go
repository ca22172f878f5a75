package scan

import (
	"time"

	"golang.org/x/sys/unix"
)

const toLookUp = 0

func keepsTimes(fs *unix.Statfs_t) bool {
	name := unix.ByteSliceToString(fs.Fstypename[:])
	return name == "apfs" || name == "hfs"
}

// AwaitFileTime has nothing to wait for, since files are stamped with the exact time.
func AwaitFileTime(time.Time) {}

// bootID changes when the machine starts; it is "" where a sandbox hides it.
func bootID() string {
	id, _ := unix.Sysctl("kern.bootsessionuuid")
	return id
}
