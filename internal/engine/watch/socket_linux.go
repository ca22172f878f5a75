package watch

import (
	"errors"
	"os"
	"strconv"

	"golang.org/x/sys/unix"

	"timemachine/internal/base/disk"
)

const (
	supported   = true
	socketFlags = unix.SOCK_CLOEXEC | unix.SOCK_NONBLOCK
	backlog     = 64
)

var errStranger = errors.New("the other end belongs to another user")

// fileAccessStamp sums up what, besides the user, decides which files a process sees and may read.
func fileAccessStamp() string {
	mounts, _ := os.Readlink("/proc/self/ns/mnt")
	groups, _ := os.Getgroups()
	for _, group := range append(groups, os.Getegid()) {
		mounts += " " + strconv.Itoa(group)
	}
	return mounts
}

func descriptorPath(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }

// open makes a socket and binds or connects it. Package net would slow every
// hook's start. An address holds only 108 bytes, so it goes through a descriptor of dir.
func open(dir string, attach func(int, unix.Sockaddr) error) (int, error) {
	folder, err := unix.Open(dir, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	defer unix.Close(folder)
	fd, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|socketFlags, 0)
	if err != nil {
		return 0, err
	}
	if err := attach(fd, &unix.SockaddrUnix{Name: descriptorPath(folder) + "/" + socketName}); err != nil {
		_ = unix.Close(fd)
		return 0, err
	}
	return fd, nil
}

func dial(dir string) (*connection, error) {
	fd, err := open(dir, unix.Connect)
	if err != nil {
		return nil, err
	}
	return ownConnection(fd)
}

func listen(dir string) (*os.File, error) {
	fd, err := open(dir, func(fd int, address unix.Sockaddr) error {
		// The file that bind makes takes its mode from the socket.
		if err := errors.Join(unix.Fchmod(fd, disk.FilePerm), unix.Bind(fd, address)); err != nil {
			return err
		}
		return unix.Listen(fd, backlog)
	})
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), socketName), nil
}

// accept waits for the next connection from the same user.
func accept(listener *os.File) (c *connection, err error) {
	raw, err := listener.SyscallConn()
	if err != nil {
		return nil, err
	}
	waitErr := raw.Read(func(listening uintptr) bool {
		for {
			var fd int
			if fd, _, err = unix.Accept4(int(listening), socketFlags); err == nil {
				c, err = ownConnection(fd)
			}
			if !errors.Is(err, errStranger) && !errors.Is(err, unix.EINTR) && !errors.Is(err, unix.ECONNABORTED) {
				return !errors.Is(err, unix.EAGAIN)
			}
		}
	})
	return c, errors.Join(waitErr, err)
}

func ownConnection(fd int) (*connection, error) {
	peer, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil || int(peer.Uid) != os.Geteuid() {
		_ = unix.Close(fd)
		return nil, errStranger
	}
	return &connection{os.NewFile(uintptr(fd), socketName), int(peer.Pid)}, nil
}
