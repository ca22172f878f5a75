// Package gitcmd runs the git program, cut off from the user's environment and
// settings. It is for cold paths: a process costs more than a snapshot.
package gitcmd

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"timemachine/internal/base/disk"
)

// ExitError reports that git ran and failed.
type ExitError struct {
	Code   int // -1 when a signal ended it
	Stderr string
}

func (e *ExitError) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("exit status %d", e.Code)
	}
	return fmt.Sprintf("exit status %d: %s", e.Code, e.Stderr)
}

// Run runs git in dir and returns its standard output, also when it fails.
// A failure of git's own wraps an [*ExitError]. When ctx ends, git and all its
// children are killed and the error wraps ctx's. stdin may be nil.
func Run(ctx context.Context, dir string, stdin io.Reader, args ...string) ([]byte, error) {
	return run(ctx, "git", NoConfig, isolation(), dir, stdin, args)
}

// RunWith is Run for a given git that overrides no settings: env says which it finds.
func RunWith(ctx context.Context, program string, env []string, dir string, args ...string) ([]byte, error) {
	return run(ctx, program, env, nil, dir, nil, args)
}

// Feed is RunWith for the git on PATH, with an input.
func Feed(ctx context.Context, env []string, dir string, stdin io.Reader, args ...string) ([]byte, error) {
	return run(ctx, "git", env, nil, dir, stdin, args)
}

// NoConfig is the environment that hides the system's and the user's settings.
var NoConfig = []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}

func run(ctx context.Context, program string, env, flags []string, dir string, stdin io.Reader, args []string) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, append(flags, args...)...)
	cmd.Dir, cmd.Env = dir, append(environment(), env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, &stdout, &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second // a child that left the group may still hold the pipes

	err := cmd.Run()
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		return stdout.Bytes(), nil
	case errors.Is(err, exec.ErrNotFound), errors.Is(err, os.ErrNotExist) && !disk.Exists(cmd.Path):
		return nil, fmt.Errorf("this needs git; install it or add it to PATH: %w", err)
	case ctx.Err() != nil:
		err = ctx.Err()
	case exited:
		err = &ExitError{Code: exit.ExitCode(), Stderr: strings.TrimSpace(stderr.String())}
	}
	return stdout.Bytes(), fmt.Errorf("git %s in %q: %w", strings.Join(args, " "), dir, err)
}

// isolation overrides what a repository's own config could start, and the
// files under the home folder that git reads even without a global config.
func isolation() []string {
	return []string{
		"--no-pager",
		"-c", "core.hooksPath=" + os.DevNull,
		"-c", "core.fsmonitor=",
		"-c", "core.attributesFile=" + os.DevNull,
		"-c", "core.excludesFile=" + os.DevNull,
		"-c", "gc.auto=0",
		"-c", "maintenance.auto=false",
	}
}

func environment() []string {
	env := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "GIT_") })
	return append(env,
		"LC_ALL=C",
		"GIT_ATTR_NOSYSTEM=1",
		"GIT_OPTIONAL_LOCKS=0",
		"GIT_TERMINAL_PROMPT=0",
		"GIT_NO_LAZY_FETCH=1",
	)
}
