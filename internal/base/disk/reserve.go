package disk

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// The reserve is this many bytes, or this share of a disk if that is less.
const (
	maxReserve   = 256 << 20
	reserveShare = 20
)

// CheckReserve refuses a write of this many bytes into dir if it would take the
// last of the disk's space. A file system that states no size is not refused.
func CheckReserve(dir string, bytes int64) error {
	var fs unix.Statfs_t
	if unix.Statfs(dir, &fs) == nil && fs.Blocks > 0 {
		block := float64(fs.Bsize)
		free, reserve := float64(fs.Bavail)*block, min(maxReserve, float64(fs.Blocks)*block/reserveShare)
		if free-float64(bytes) < reserve {
			return fmt.Errorf("the store's disk is nearly full: %.0f MiB are free, up to %.1f MiB are needed, and the last %.0f MiB are left alone; free some space, or set storeDir to another disk",
				free/(1<<20), float64(bytes)/(1<<20), reserve/(1<<20))
		}
	}
	return nil
}
