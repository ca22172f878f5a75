package isolate

import (
	"errors"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func overlayObstacle(string) error { return errors.New("only Linux has one") }

func helperProcess(*mounts) (string, *syscall.SysProcAttr, error) {
	program, err := os.Executable()
	return program, &syscall.SysProcAttr{Setsid: true}, err
}

func guardObstacle() error { return errors.New("only Linux has Landlock") }

func (*guard) raise() error { return guardObstacle() }

func confine(*mounts) error { return nil }

// endStrays kills what is left of the helper's session. macOS has no way to
// follow a daemon that starts a session of its own.
func endStrays() {
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Geteuid()) // without it, the process group is all we can end
	for i := range all {
		pid := int(all[i].Proc.P_pid)
		if session, err := unix.Getsid(pid); err == nil && session == os.Getpid() && pid != session {
			_ = unix.Kill(pid, unix.SIGKILL)
		}
	}
}
