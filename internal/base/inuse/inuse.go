// Package inuse finds the processes that hold files open.
package inuse

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

const stranger = "a process of another user or in a container"

// By names, for each of these regular files that is open, one process that holds it.
func By(files []string) (map[string]string, error) {
	if len(files) == 0 {
		return nil, nil
	}
	holders, err := listed(files)
	if err != nil {
		return nil, fmt.Errorf("list the open files: %w", err)
	}
	for _, file := range files {
		if holders[file] == "" {
			holders[file] = unlisted(file)
		}
	}
	return holders, nil
}

// unlisted asks the file itself, which gives away a process that this one may not look into.
func unlisted(file string) string {
	f, err := os.OpenFile(file, os.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer f.Close()
	lock := unix.Flock_t{Type: unix.F_WRLCK}
	locked := unix.FcntlFlock(f.Fd(), unix.F_GETLK, &lock) == nil && lock.Type != unix.F_UNLCK
	switch {
	case locked && lock.Pid > 0:
		return fmt.Sprint("process ", lock.Pid)
	case locked || openElsewhere(f):
		return stranger
	}
	return ""
}

func describe(command, pid string) string { return fmt.Sprintf("%q (process %s)", command, pid) }
