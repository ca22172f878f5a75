package object

import (
	"os"

	"golang.org/x/sys/unix"

	"timemachine/internal/base/disk"
)

// manyPaths is where one flush of the whole file system, with whatever else is
// waiting on it, becomes cheaper than one for each path.
const manyPaths = 1000

// syncPaths makes files and folders of one file system durable.
func syncPaths(paths []string) error {
	if len(paths) >= manyPaths && syncFileSystem(paths[0]) {
		return nil
	}
	return fsyncEach(paths)
}

func syncFileSystem(path string) bool {
	f, err := disk.Open(path, os.O_RDONLY)
	if err != nil {
		return false
	}
	defer f.Close()
	// FUSE and 9p accept syncfs but may do nothing.
	var mount unix.Statfs_t
	return unix.Fstatfs(int(f.Fd()), &mount) == nil &&
		mount.Type != unix.FUSE_SUPER_MAGIC && mount.Type != unix.V9FS_MAGIC &&
		unix.Syncfs(int(f.Fd())) == nil
}
