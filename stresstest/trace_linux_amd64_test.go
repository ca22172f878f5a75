package stresstest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"
)

var writingCalls = map[uint64]string{
	unix.SYS_OPENAT: "open", unix.SYS_WRITE: "write", unix.SYS_PWRITE64: "pwrite", unix.SYS_WRITEV: "writev",
	unix.SYS_RENAMEAT: "rename", unix.SYS_RENAMEAT2: "rename2", unix.SYS_LINKAT: "link", unix.SYS_SYMLINKAT: "symlink",
	unix.SYS_UNLINKAT: "unlink", unix.SYS_MKDIRAT: "mkdir",
	unix.SYS_FCHMOD: "fchmod", unix.SYS_FCHMODAT: "chmod", unix.SYS_FCHMODAT2: "chmod",
	unix.SYS_FSYNC: "fsync", unix.SYS_FDATASYNC: "fsync", unix.SYS_SYNCFS: "syncfs",
	unix.SYS_TRUNCATE: "truncate", unix.SYS_FTRUNCATE: "truncate",
}

// trace runs cmd with a fault at its k-th writing system call, and names all
// that it made. Only cmd's own threads are traced, not the processes that it starts.
func (p *project) trace(cmd *exec.Cmd, f fault, k int) (o outcome, calls []string) {
	t := &tracer{fault: f, k: k, failing: map[int]bool{}}
	return p.under(t, cmd), t.calls
}

// observe runs cmd one writing system call at a time. Ahead of each it calls before,
// with the path in /proc of the file that the call's first argument has open.
func (p *project) observe(cmd *exec.Cmd, before func(call, open string)) outcome {
	return p.under(&tracer{before: before}, cmd)
}

func (p *project) under(t *tracer, cmd *exec.Cmd) (o outcome) {
	runtime.LockOSThread() // a tracee answers only to the thread that started it
	defer runtime.UnlockOSThread()
	defer pin()()

	// Files stand in for pipes, which would need cmd.Wait.
	var streams [3]*os.File
	for i := range streams {
		var err error
		streams[i], err = os.Create(filepath.Join(p.Work, fmt.Sprint("stream", i)))
		p.check(err)
		defer streams[i].Close()
	}
	if cmd.Stdin != nil {
		input, err := io.ReadAll(cmd.Stdin)
		p.check(err)
		_, err = streams[0].WriteAt(input, 0)
		p.check(err)
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = streams[0], streams[1], streams[2]
	cmd.SysProcAttr = &syscall.SysProcAttr{Ptrace: true, Setpgid: true}
	err := cmd.Start()
	if errors.Is(err, unix.EPERM) || errors.Is(err, unix.ENOSYS) {
		p.Skipf("ptrace is not available: %v", err)
	}
	p.check(err)
	defer func() { _ = cmd.Process.Release() }()

	t.pid = cmd.Process.Pid
	o.code, err = t.follow()
	p.check(err)
	stdout, err := os.ReadFile(streams[1].Name())
	p.check(err)
	stderr, err := os.ReadFile(streams[2].Name())
	p.check(err)
	return outcome{o.code, string(stdout), string(stderr)}
}

var pinned atomic.Int64

// pin keeps this thread and its next child on one core, where the two can take
// turns without waking each other across cores. It only saves time, so it may fail.
func pin() (release func()) {
	var all, one unix.CPUSet
	if unix.SchedGetaffinity(0, &all) != nil {
		return func() {}
	}
	one.Set(int(pinned.Add(1)) % all.Count())
	_ = unix.SchedSetaffinity(0, &one)
	return func() { _ = unix.SchedSetaffinity(0, &all) }
}

type tracer struct {
	pid     int
	fault   fault
	k       int
	calls   []string
	failing map[int]bool // the threads inside a call that was skipped
	before  func(call, open string)
	// writing is the thread inside an observed call. The others wait, so that no call is seen half done.
	writing int
}

func (t *tracer) follow() (code int, err error) {
	for first := true; ; {
		var status unix.WaitStatus
		// By process group, so that no other test's child is reaped.
		thread, err := unix.Wait4(cmp.Or(t.writing, -t.pid), &status, unix.WALL, nil)
		if err == nil {
			t.writing = 0
		}
		switch {
		case errors.Is(err, unix.EINTR):
			continue
		case err != nil:
			return 0, err
		case !status.Stopped() && thread == t.pid:
			return status.ExitStatus(), nil
		case !status.Stopped():
			continue
		}
		signal := status.StopSignal()
		switch {
		case first:
			first, signal = false, 0
			err = unix.PtraceSetOptions(thread, unix.PTRACE_O_TRACESYSGOOD|unix.PTRACE_O_TRACECLONE|unix.PTRACE_O_EXITKILL)
		case signal == unix.SIGTRAP|0x80:
			signal, err = 0, t.atCall(thread)
		case signal == unix.SIGTRAP, signal == unix.SIGSTOP: // a new thread
			signal = 0
		}
		if err == nil {
			err = unix.PtraceSyscall(thread, int(signal))
		}
		if err != nil && !errors.Is(err, unix.ESRCH) { // the process may end while a thread is stopped
			return 0, err
		}
	}
}

func (t *tracer) atCall(thread int) error {
	var regs unix.PtraceRegs
	if err := unix.PtraceGetRegs(thread, &regs); err != nil {
		return err
	}
	if t.failing[thread] {
		delete(t.failing, thread)
		regs.Rax = failure(unix.ENOSPC)
		return unix.PtraceSetRegs(thread, &regs)
	}
	if entering := regs.Rax == failure(unix.ENOSYS); !entering || !writes(thread, &regs) {
		return nil
	}
	if t.before != nil {
		t.before(writingCalls[regs.Orig_rax], fmt.Sprintf("/proc/%d/fd/%d", thread, regs.Rdi))
		t.writing = thread
		return nil
	}
	t.calls = append(t.calls, writingCalls[regs.Orig_rax])
	if n := len(t.calls); n < t.k || n > t.k && t.fault == failOnce {
		return nil
	}
	regs.Orig_rax, t.failing[thread] = ^uint64(0), true // there is no such call, so none is made
	if err := unix.PtraceSetRegs(thread, &regs); err != nil || t.fault != kill {
		return err
	}
	return unix.Kill(t.pid, unix.SIGKILL)
}

func failure(errno unix.Errno) uint64 { return -uint64(errno) }

func writes(thread int, regs *unix.PtraceRegs) bool {
	switch regs.Orig_rax {
	case unix.SYS_OPENAT:
		return regs.Rdx&(unix.O_CREAT|unix.O_TRUNC) != 0
	case unix.SYS_WRITE, unix.SYS_PWRITE64, unix.SYS_WRITEV:
		// Messages, pipes and the runtime's own wake-ups are not writes to the disk.
		target, _ := os.Readlink(fmt.Sprintf("/proc/%d/fd/%d", thread, regs.Rdi))
		return regs.Rdi > 2 && strings.HasPrefix(target, "/")
	}
	return writingCalls[regs.Orig_rax] != ""
}
