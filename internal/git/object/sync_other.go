//go:build !linux

package object

import (
	"os"

	"timemachine/internal/base/disk"
)

// syncPaths makes files and folders of one file system durable. On macOS fsync
// only hands data to the drive; File.Sync empties the drive's whole cache,
// which is slow, and needed once.
func syncPaths(paths []string) error {
	if err := fsyncEach(paths); err != nil {
		return err
	}
	f, err := disk.Open(paths[0], os.O_RDONLY)
	if err != nil {
		return err
	}
	defer f.Close()
	return f.Sync()
}
