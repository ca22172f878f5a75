//go:build bench

package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"

	"golang.org/x/sys/unix"

	"timemachine/bench/try"
)

// filesRead has the kernel count the files that work reads under root, apart
// from the ignore files, which every scan reads.
func filesRead(root string, work func()) (int, error) {
	fd := try.Get(unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC))
	defer unix.Close(fd)
	walk(root, func(path string, entry fs.DirEntry) {
		if entry.IsDir() {
			try.Get(unix.InotifyAddWatch(fd, path, unix.IN_ACCESS))
		}
	})
	work()
	read, buf := map[string]bool{}, make([]byte, 1<<16)
	for {
		n, err := unix.Read(fd, buf)
		if errors.Is(err, unix.EAGAIN) {
			return len(read), nil
		} else if err != nil {
			return 0, err
		}
		for events := buf[:n]; len(events) > 0; {
			folder, mask := binary.NativeEndian.Uint32(events), binary.NativeEndian.Uint32(events[4:])
			end := unix.SizeofInotifyEvent + binary.NativeEndian.Uint32(events[12:])
			if mask&unix.IN_Q_OVERFLOW != 0 {
				return 0, errors.New("too many reads to count")
			}
			if name := unix.ByteSliceToString(events[unix.SizeofInotifyEvent:end]); mask&unix.IN_ISDIR == 0 && name != ".gitignore" {
				read[fmt.Sprint(folder, "/", name)] = true
			}
			events = events[end:]
		}
	}
}
