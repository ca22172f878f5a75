package wire

import (
	"bufio"
	"errors"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// SocketName is the socket's file in its folder, which only the user can enter.
const SocketName = "watch.sock"

const (
	backlog = 128
	// maxAddress is the longest path that a socket's address holds on every system.
	maxAddress = 103
)

var errStranger = errors.New("the other end belongs to another user")

// AccessStamp sums up what, besides the user, decides which files a process sees and may read.
func AccessStamp() string {
	stamp := mountNamespace()
	groups, _ := os.Getgroups()
	for _, group := range append(groups, os.Getegid()) {
		stamp += " " + strconv.Itoa(group)
	}
	return stamp
}

// EventStamp adds what can keep a process from writing. Unlike a snapshot, an event that fails is not tried again.
func EventStamp() string {
	stamp := AccessStamp()
	var size unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_FSIZE, &size) == nil && size.Cur != unix.RLIM_INFINITY {
		stamp += " up to " + strconv.FormatUint(size.Cur, 10)
	}
	return stamp
}

// Dial connects to the socket in dir, if a process of the same user listens there.
func Dial(dir string) (*Conn, error) {
	fd, err := open(dir, unix.Connect)
	if err != nil {
		return nil, err
	}
	return own(fd)
}

// Listen makes the socket in dir.
func Listen(dir string) (*os.File, error) {
	fd, err := open(dir, func(fd int, address unix.Sockaddr) error {
		if err := unix.Bind(fd, address); err != nil {
			return err
		}
		// Nobody can connect before Listen.
		return errors.Join(os.Chmod(dir+"/"+SocketName, 0o600), unix.Listen(fd, backlog))
	})
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), SocketName), nil
}

// Accept waits for the next connection from the same user.
func Accept(listener *os.File) (c *Conn, err error) {
	raw, err := listener.SyscallConn()
	if err != nil {
		return nil, err
	}
	waitErr := raw.Read(func(listening uintptr) bool {
		for {
			var fd int
			fd, err = descriptor(func() (int, error) {
				fd, _, err := unix.Accept(int(listening))
				return fd, err
			})
			if err == nil {
				c, err = own(fd)
			}
			if !errors.Is(err, errStranger) && !errors.Is(err, unix.EINTR) && !errors.Is(err, unix.ECONNABORTED) {
				return !errors.Is(err, unix.EAGAIN)
			}
		}
	})
	return c, errors.Join(waitErr, err)
}

// open makes a socket and binds or connects it.
func open(dir string, attach func(int, unix.Sockaddr) error) (int, error) {
	if len(dir+"/"+SocketName) > maxAddress {
		short, release, err := shortPath(dir)
		if err != nil {
			return 0, err
		}
		defer release()
		dir = short
	}
	fd, err := descriptor(func() (int, error) { return unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM, 0) })
	if err != nil {
		return 0, err
	}
	if err := attach(fd, &unix.SockaddrUnix{Name: dir + "/" + SocketName}); err != nil {
		_ = unix.Close(fd)
		return 0, err
	}
	return fd, nil
}

// descriptor makes one that does not block, and that no child inherits.
func descriptor(create func() (int, error)) (int, error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fd, err := create()
	if err != nil {
		return 0, err
	}
	unix.CloseOnExec(fd)
	if err := unix.SetNonblock(fd, true); err != nil {
		_ = unix.Close(fd)
		return 0, err
	}
	return fd, nil
}

func own(fd int) (*Conn, error) {
	uid, pid, err := peer(fd)
	if err != nil || uid != os.Geteuid() {
		_ = unix.Close(fd)
		return nil, errStranger
	}
	file := os.NewFile(uintptr(fd), SocketName)
	return &Conn{File: file, PID: pid, in: bufio.NewReader(file)}, nil
}
