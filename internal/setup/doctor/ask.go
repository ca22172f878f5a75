package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/words"
	"timemachine/internal/ui/term"
)

const maxComplaint = 300 // cells of what a failed program said

// Ask runs a program and returns what it printed. One that does not answer in
// time is killed with its children.
func (s Setup) Ask(ctx context.Context, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, s.Patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	if disk.IsFolder(s.Root) {
		cmd.Dir = s.Root // the project decides which plugins are enabled
	}
	// Under /tm, or with a format set, our own programs would answer in another form.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "TM_") })
	if s.Env != nil {
		cmd.Env, cmd.Stdin = s.Env, strings.NewReader(s.Input)
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return strings.TrimSpace(string(out)), nil
	}
	if ctx.Err() != nil {
		return "", fmt.Errorf("no answer within %s", s.Patience)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		if said := cmp.Or(Brief(string(exit.Stderr)), Brief(string(out))); said != "" {
			return "", fmt.Errorf("%w: %s", err, said)
		}
	}
	return "", err
}

// Brief fits what a program said into a message.
func Brief(text string) string {
	return term.Fit(words.Escape(strings.Join(strings.Fields(text), " ")), maxComplaint)
}

// Release finds a number such as 2.39.5 in what a program says of itself.
func Release(text string) string { return regexp.MustCompile(`\d+(\.\d+)+`).FindString(text) }

// Older compares two releases by number.
func Older(a, b string) bool {
	numbers := func(release string) (parts []int) {
		for part := range strings.SplitSeq(release, ".") {
			n, _ := strconv.Atoi(part) // too many digits give the largest number
			parts = append(parts, n)
		}
		return parts
	}
	return slices.Compare(numbers(a), numbers(b)) < 0
}
