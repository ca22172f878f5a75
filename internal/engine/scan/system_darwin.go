package scan

import "golang.org/x/sys/unix"

func keepsTimes(fs *unix.Statfs_t) bool {
	name := unix.ByteSliceToString(fs.Fstypename[:])
	return name == "apfs" || name == "hfs"
}

// bootID changes when the machine starts; it is "" where a sandbox hides it.
func bootID() string {
	id, _ := unix.Sysctl("kern.bootsessionuuid")
	return id
}
