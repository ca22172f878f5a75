package inuse

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"timemachine/internal/base/disk"
)

// listed goes by inodes, since a process may know a file by another path.
func listed(files []string) (map[string]string, error) {
	infos := map[string]os.FileInfo{}
	for _, file := range files {
		infos[file], _ = os.Lstat(file) // one that is gone equals none
	}
	processes, err := filepath.Glob("/proc/[0-9]*")
	holders := map[string]string{}
	for _, process := range processes {
		for _, descriptor := range disk.List(process + "/fd") {
			open, err := os.Stat(descriptor)
			for file, info := range infos {
				if err == nil && holders[file] == "" && os.SameFile(open, info) {
					command, _ := os.ReadFile(process + "/comm") // the number will do
					holders[file] = describe(strings.TrimSpace(string(command)), filepath.Base(process))
				}
			}
		}
	}
	return holders, err
}

// openElsewhere tries for a lease, which only a file's sole user gets, and which ends when f is closed.
func openElsewhere(f *os.File) bool {
	var fs unix.Statfs_t
	if unix.Fstatfs(int(f.Fd()), &fs) != nil {
		return false
	}
	switch uint32(fs.Type) {
	case unix.NFS_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC:
		return false // these refuse a lease whenever the server has not granted one
	}
	_, err := unix.FcntlInt(f.Fd(), unix.F_SETLEASE, unix.F_WRLCK)
	return errors.Is(err, unix.EAGAIN)
}
