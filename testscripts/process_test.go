package testscripts

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

const (
	nobody = 65534
	// nonrootVariable makes the test binary run the program it names, as nobody.
	nonrootVariable = "TESTSCRIPTS_NONROOT"
)

// run returns a command's exit status.
func run(ts *testscript.TestScript, command []string) int {
	err := ts.Exec(command[0], command[1:]...)
	if exit := (*exec.ExitError)(nil); errors.As(err, &exit) {
		return exit.ExitCode()
	}
	ts.Check(err)
	return 0
}

func exits(ts *testscript.TestScript, args []string) {
	if got := strconv.Itoa(run(ts, args[1:])); got != args[0] {
		ts.Fatalf("exit status %s, want %s", got, args[0])
	}
}

// nonroot puts a wrapper for each program ahead on PATH, since no permission stops root.
func nonroot(ts *testscript.TestScript, args []string) {
	if len(args) > 0 {
		ts.Fatalf("nonroot stands on a line of its own")
	}
	if os.Getuid() != 0 {
		return
	}
	w := worldOf(ts)
	self, err := os.Executable()
	ts.Check(err)
	programs, err := os.ReadDir(w.Bin)
	ts.Check(err)
	wrappers := filepath.Join(w.Work, ".nonroot")
	ts.Check(os.Mkdir(wrappers, 0o755))
	ts.Check(os.Chmod(filepath.Dir(w.Work), 0o755))
	// A fork in another test while a wrapper is open for writing would make it "busy".
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	for _, program := range programs {
		script := fmt.Sprintf("#!/bin/sh\n%s=\"$BIN/%s\" exec \"$TESTSCRIPTS\" \"$@\"\n", nonrootVariable, program.Name())
		ts.Check(os.WriteFile(filepath.Join(wrappers, program.Name()), []byte(script), 0o755))
	}
	ts.Setenv("TESTSCRIPTS", self)
	ts.Setenv("PATH", wrappers+":"+ts.Getenv("PATH"))
	// The script's own git commands still run as root.
	ts.Setenv("GIT_CONFIG_COUNT", "1")
	ts.Setenv("GIT_CONFIG_KEY_0", "safe.directory")
	ts.Setenv("GIT_CONFIG_VALUE_0", "*")
}

// runAsNobody returns only if it fails.
func runAsNobody(program string) int {
	err := errors.Join(
		handOver(os.Getenv("WORK")),
		os.Unsetenv(nonrootVariable),
		os.Setenv("PATH", filepath.Dir(program)+":"+os.Getenv("PATH")),
		syscall.Setgroups(nil), syscall.Setgid(nobody), syscall.Setuid(nobody),
	)
	if err == nil {
		err = syscall.Exec(program, append([]string{program}, os.Args[1:]...), os.Environ())
	}
	fmt.Fprintln(os.Stderr, "nonroot:", err)
	return 125
}

func handOver(work string) error {
	return filepath.WalkDir(work, func(path string, _ fs.DirEntry, _ error) error {
		info, err := os.Lstat(path)
		if err != nil || info.Sys().(*syscall.Stat_t).Uid == nobody {
			return nil // what has gone needs no owner
		}
		if err := os.Lchown(path, nobody, nobody); err != nil || info.Mode()&(fs.ModeSetuid|fs.ModeSetgid) == 0 {
			return err
		}
		return os.Chmod(path, info.Mode()) // a change of owner clears those bits
	})
}

func idle(ts *testscript.TestScript, _ []string) {
	for deadline := time.Now().Add(time.Minute); len(worldOf(ts).Working()) > 0; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			ts.Fatalf("still running after a minute: %v", worldOf(ts).Working())
		}
	}
}

func lock(ts *testscript.TestScript, args []string) {
	file, err := os.OpenFile(ts.MkAbs(args[0]), os.O_RDWR|os.O_CREATE, 0o600)
	ts.Check(err)
	ts.Defer(func() { file.Close() })
	ts.Check(syscall.Flock(int(file.Fd()), syscall.LOCK_EX))
	worldOf(ts).locks[args[0]] = file
}

func unlock(ts *testscript.TestScript, args []string) {
	ts.Check(worldOf(ts).locks[args[0]].Close())
}

func pointStore(ts *testscript.TestScript, args []string) {
	ts.Setenv("STORE", worldOf(ts).Store(filepath.Clean(ts.MkAbs(args[0]))))
}

func fsck(ts *testscript.TestScript, _ []string) {
	// Whatever git settings the script has made are for the programs, not for the referee.
	cmd := exec.Command("git", "--git-dir", filepath.Join(ts.Getenv("STORE"), "shadow.git"), "fsck", "--strict", "--full", "--no-dangling")
	cmd.Env = append(worldOf(ts).Env(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	out, err := cmd.CombinedOutput()
	if err != nil || len(notices.ReplaceAll(out, nil)) > 0 {
		ts.Fatalf("git fsck: %v\n%s", err, out)
	}
}

// notices are git's remarks on a repository that has no branch.
var notices = regexp.MustCompile(`(?m)^notice: .*\n`)
