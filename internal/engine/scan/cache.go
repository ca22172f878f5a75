package scan

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"timemachine/internal/base/disk"
	"timemachine/internal/git/object"
)

// abandoned is the age past which an unpublished file beside the cache has no writer.
const abandoned = time.Minute

// Load reads the index kept in cacheFile. If that is missing, damaged or of
// another format, the index is empty and the next scan reads every file.
func Load(db *object.DB, cacheFile string) *Index {
	x := &Index{db: db, file: cacheFile}
	if data, err := os.ReadFile(cacheFile); err == nil {
		x.lastSnapshot, x.boot = decode(data)
	}
	return x
}

// Save writes the index to its file, if it has changed.
func (x *Index) Save() error {
	if !x.unsaved {
		return nil
	}
	disk.RemoveOld(filepath.Dir(x.file), disk.TempPrefix, abandoned) // what a kill during Save left
	if err := replace(x.file, encode(x.lastSnapshot, x.boot)); err != nil {
		return fmt.Errorf("save the file cache: %w", err)
	}
	x.unsaved = false
	return nil
}

// replace is disk.Publish without a rename over the old file, for which ext4
// would first write the new one to the disk. The checksum makes that needless.
func replace(name string, data []byte) error {
	next := filepath.Join(filepath.Dir(name), disk.TempPrefix+filepath.Base(name))
	if err := disk.Publish(next, data); err != nil {
		return err
	}
	defer os.Remove(next)
	if disk.Exchange(unix.AT_FDCWD, next, unix.AT_FDCWD, name) == nil {
		return nil
	}
	return os.Rename(next, name)
}

// CachedSnapshot returns the snapshot that cacheFile describes, or the zero ID.
// It reads only the header, so Load may still find the rest damaged.
func CachedSnapshot(cacheFile string) object.ID {
	f, err := disk.Open(cacheFile, unix.O_RDONLY)
	if err != nil {
		return object.ID{}
	}
	defer f.Close()
	var header [len(magic) + len(object.ID{})]byte
	if _, err := io.ReadFull(f, header[:]); err != nil || string(header[:len(magic)]) != magic {
		return object.ID{}
	}
	return object.ID(header[len(magic):])
}
