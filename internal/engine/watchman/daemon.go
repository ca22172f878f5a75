package watchman

import (
	"bufio"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/program"
)

// guard runs Watchman, and ends it and removes its folder once descriptor 3
// closes. That also happens when this process is killed.
const guard = `(read -r _ <&3; rm -rf "$0"; kill -KILL 0) & exec "$@" 3<&-`

// daemon is a Watchman process of our own, and the connection to it.
type daemon struct {
	lifeline *os.File
	ended    <-chan struct{}
	socket   *os.File
	replies  *bufio.Reader
}

func startDaemon(ctx context.Context, path string, l layout) (*daemon, error) {
	dir, err := os.MkdirTemp("/tmp", "tm-watchman-") // TMPDIR may be too long for a socket's address
	if err != nil {
		return nil, err
	}
	d := &daemon{}
	if err := d.spawn(path, dir, l); err != nil {
		os.RemoveAll(dir)
		return nil, err
	}
	for {
		if d.socket, err = dial(dir + "/sock"); err == nil {
			d.replies = bufio.NewReader(d.socket)
			return d, nil
		}
		select {
		case <-time.After(5 * time.Millisecond):
			continue
		case <-d.ended:
			err = errors.New("it ended as soon as it was started")
		case <-ctx.Done():
		}
		d.close()
		return nil, err
	}
}

func (d *daemon) spawn(path, dir string, l layout) error {
	config, err := l.config()
	if err != nil {
		return err
	}
	configFile := filepath.Join(dir, "config.json")
	if err := os.WriteFile(configFile, config, disk.FilePerm); err != nil {
		return err
	}
	theirs, ours, err := os.Pipe()
	if err != nil {
		return err
	}
	defer theirs.Close()
	cmd := exec.Command("/bin/sh", "-c", guard, dir, path, "--foreground", "--no-save-state",
		"--sockname="+dir+"/sock", "--statefile="+dir+"/state", "--pidfile="+dir+"/pid", "--logfile="+os.DevNull)
	// A home of its own keeps the user's Watchman settings out.
	cmd.Env = []string{"WATCHMAN_CONFIG_FILE=" + configFile, "HOME=" + dir, "TMPDIR=" + dir, "PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	cmd.ExtraFiles = []*os.File{theirs}
	if d.ended, err = program.Detach(cmd); err != nil { // its process group is its own
		ours.Close()
		return err
	}
	d.lifeline = ours
	return nil
}

// dial does without package net, which would slow the start of every program that imports this one.
func dial(address string) (*os.File, error) {
	syscall.ForkLock.RLock()
	fd, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err == nil {
		unix.CloseOnExec(fd)
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, err
	}
	if err := errors.Join(unix.SetNonblock(fd, true), unix.Connect(fd, &unix.SockaddrUnix{Name: address})); err != nil {
		_ = unix.Close(fd)
		return nil, err
	}
	return os.NewFile(uintptr(fd), "its socket"), nil
}

// ask sends a command and returns its reply. After an error the daemon is of no further use.
func (d *daemon) ask(ctx context.Context, command ...any) (object, error) {
	defer context.AfterFunc(ctx, func() { d.socket.Close() })()
	var reply object
	_, err := d.socket.Write(encode(command))
	if err == nil {
		reply, err = decode(d.replies)
	}
	switch refusal, refused := reply["error"].(string); {
	case ctx.Err() != nil:
		return nil, errors.New("it did not answer in time")
	case errors.Is(err, errGarbled):
		return nil, err
	case err != nil:
		return nil, errors.New("it has ended")
	case refused:
		return nil, errors.New(refusal)
	}
	return reply, nil
}

func (d *daemon) close() {
	d.lifeline.Close()
	d.socket.Close()
}
