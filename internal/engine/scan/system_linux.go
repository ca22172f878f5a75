package scan

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// toLookUp opens a folder only to look names up in it, which the file system need not prepare for.
const toLookUp = unix.O_PATH

const zfsMagic = 0x2fc12fc1

func keepsTimes(fs *unix.Statfs_t) bool {
	switch uint32(fs.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
		unix.BCACHEFS_SUPER_MAGIC, unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, zfsMagic:
		return true
	}
	return false
}

// AwaitFileTime returns once any further change to a file is stamped later than t.
// The clock that stamps files moves in ticks of a few milliseconds.
func AwaitFileTime(t time.Time) {
	var now unix.Timespec
	for unix.ClockGettime(unix.CLOCK_REALTIME_COARSE, &now) == nil && now.Nano() <= t.UnixNano() && time.Since(t).Abs() < fineTick {
		time.Sleep(time.Millisecond / 4)
	}
}

// bootID changes when the machine starts; it is "" where a sandbox hides it.
func bootID() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return string(id)
}
