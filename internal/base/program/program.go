// Package program finds Time Machine's own programs, and starts them in the background.
package program

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"syscall"

	"timemachine/internal/base/disk"

	"golang.org/x/sys/unix"
)

// Self is this program's own file, not a link to it.
func Self() (string, error) {
	self, err := os.Executable()
	if err == nil {
		self, err = disk.RealPath(self)
	}
	if err != nil {
		return "", fmt.Errorf("cannot tell where the programs are: %w", err)
	}
	return self, nil
}

// Folder is where this program and its siblings are.
func Folder() (string, error) {
	self, err := Self()
	return filepath.Dir(self), err
}

// Sibling finds a program beside this one, where it is of the same build. It never looks on PATH.
func Sibling(name string) (string, error) {
	dir, err := Folder()
	if err != nil {
		return "", err
	}
	return exec.LookPath(filepath.Join(dir, name))
}

// Detach starts cmd in a session of its own, so that it outlives the caller, its terminal and
// the agent. Unless cmd names a folder it runs in the root, where it keeps no disk busy.
// The channel closes when it ends. It has nobody to tell of a failure, and must record that itself.
func Detach(cmd *exec.Cmd) (ended <-chan struct{}, err error) {
	cmd.Dir, cmd.SysProcAttr = cmp.Or(cmd.Dir, "/"), &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	done := make(chan struct{})
	go func() {
		_ = cmd.Wait() // which also leaves no zombie
		close(done)
	}()
	return done, nil
}

// CrashBySignal makes a crash, such as running out of memory, end the process with a signal and
// with no core file. It would otherwise exit 2, which from a hook blocks the agent's call.
func CrashBySignal() {
	debug.SetTraceback("crash")
	_ = syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{}) // lowering a limit cannot fail
}

// CloseInherited closes the descriptors, beyond the standard three, that this
// process was started with. One that outlives its caller would otherwise keep
// the locks and pipes of the caller's caller open, and make it wait.
func CloseInherited() {
	entries, _ := os.ReadDir("/dev/fd") // without the list, they stay open
	for _, entry := range entries {
		fd, err := strconv.Atoi(entry.Name())
		if err != nil || fd <= unix.Stderr {
			continue
		}
		// All that Go opens is marked close-on-exec, and nothing that survived one is.
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); err == nil && flags&unix.FD_CLOEXEC == 0 {
			_ = unix.Close(fd)
		}
	}
}
