package isolate

import (
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"timemachine/internal/base/disk"
)

// helperName is the name under which a program is started as the helper.
const helperName = "tm-isolated"

// The descriptors that launch passes.
const (
	ordersFD = 3 + iota
	complaintFD
	lockFD
)

// The statuses that a shell gives for a signal.
const (
	exitSignal = 128
	exitKilled = exitSignal + int(syscall.SIGKILL)
)

// entered guards against starting, as the helper, a program that would not know its part.
var entered bool

// Enter must be the first line of main in a program that isolates commands.
// In the process that was started to supervise one, it does not return.
func Enter() {
	entered = true
	if len(os.Args) != 1 || os.Args[0] != helperName {
		return
	}
	runtime.LockOSThread() // privileges are dropped by thread
	for fd := ordersFD; fd <= lockFD; fd++ {
		syscall.CloseOnExec(fd)
	}
	status, err := supervise(os.NewFile(ordersFD, "orders"))
	if err != nil {
		fmt.Fprint(os.NewFile(complaintFD, "complaint"), err)
	}
	os.Exit(status)
}

func supervise(orders *os.File) (int, error) {
	var j job
	received := gob.NewDecoder(orders)
	if err := received.Decode(&j); err != nil {
		return 1, fmt.Errorf("the isolated process got no command: %w", err)
	}
	if err := confine(j.Mounts); err != nil {
		return 1, err
	}
	if err := os.Chdir(j.Dir); err != nil {
		return 1, fmt.Errorf("the command's folder cannot be entered in that snapshot: %w", err)
	}
	if j.Line == "" {
		return 0, nil
	}
	if j.Temp != "" {
		if err := os.Mkdir(j.Temp, 0o700); err != nil {
			return 1, fmt.Errorf("cannot make a temporary folder: %w", err)
		}
		defer func() { _ = disk.RemoveAll(j.Temp) }() // the next run would tell
		for link, target := range j.Links {
			if err := os.Symlink(target, link); err != nil {
				return 1, err
			}
		}
	}
	shell := exec.Command(j.Shell, "-c", j.Line)
	shell.Env, shell.Stdout, shell.Stderr = append(j.Env, "PWD="+j.Dir), os.Stdout, os.Stderr
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Foreground: j.Terminal}
	if j.Attached {
		shell.Stdin = os.Stdin
	}
	if err := start(shell, j.Guard); err != nil {
		return 1, fmt.Errorf("cannot start the shell: %w", err)
	}
	pid := shell.Process.Pid
	go func() {
		// Until the other end closes, for whatever reason.
		for sig := syscall.Signal(0); received.Decode(&sig) == nil; {
			_ = syscall.Kill(-pid, sig)
		}
		_ = shell.Process.Kill()
	}()
	status, err := reap(pid)
	_ = syscall.Kill(-pid, syscall.SIGKILL) // the group may be empty
	if j.Mounts == nil {
		endStrays() // a pid namespace ends with us
	}
	return status, err
}

// start starts a command under g, if any. A guard binds a thread, so that is one which ends here.
func start(cmd *exec.Cmd, g *guard) error {
	if g == nil {
		return cmd.Start()
	}
	started := make(chan error)
	go func() {
		runtime.LockOSThread()
		err := g.raise()
		if err == nil {
			err = cmd.Start()
		}
		started <- err
	}()
	return <-started
}

// reap waits for pid, and meanwhile for the orphans that fall to us.
func reap(pid int) (int, error) {
	for {
		var status syscall.WaitStatus
		switch ended, err := syscall.Wait4(-1, &status, syscall.WUNTRACED, nil); {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return 1, fmt.Errorf("lost track of the command: %w", err)
		case !status.Exited() && !status.Signaled():
			// After Ctrl-Z no shell is there to bring the command back.
			if ended == pid && status.StopSignal() == syscall.SIGTSTP {
				_ = syscall.Kill(-pid, syscall.SIGCONT)
			}
		case ended == pid && status.Signaled():
			return exitSignal + int(status.Signal()), nil
		case ended == pid:
			return status.ExitStatus(), nil
		}
	}
}
