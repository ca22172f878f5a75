//go:build host

package hosttest

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"timemachine/internal/testkit/testkit"
)

// binVariable tells the isolated process where the programs were built.
const binVariable = "HOSTTEST_BIN"

// hostVariable names a folder where npm has installed a Claude Code to use in place of the pinned one.
const hostVariable = "HOSTTEST_CLAUDE"

// What every test shares, set by Run.
var (
	repoDir    string
	binDir     string
	claudePath string
)

// Run is the body of TestMain for tests of Claude Code.
func Run(m *testing.M) error {
	return RunOffline(m, func() error {
		// The platform's package holds the program itself, so npm need run no script.
		platform := "claude-code-linux-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
		claudePath = filepath.Join(cmp.Or(os.Getenv(hostVariable), filepath.Join(repoDir, "hosttest")), "node_modules", "@anthropic-ai", platform, "claude")
		if _, err := os.Stat(claudePath); err != nil {
			return fmt.Errorf(`%w; "make host-test" installs the pinned Claude Code`, err)
		}
		return nil
	})
}

// RunOffline builds the programs and starts the test binary again without a
// network; the tests run in that second process. Both call prepare first.
func RunOffline(m *testing.M, prepare func() error) error {
	var err error
	if repoDir, err = filepath.Abs(".."); err != nil {
		return err
	}
	if err := prepare(); err != nil {
		return err
	}
	if binDir = os.Getenv(binVariable); binDir == "" {
		return buildAndIsolate()
	}

	if interfaces, err := net.Interfaces(); err != nil || reachesOut(interfaces) {
		return errors.Join(err, fmt.Errorf("this process is not isolated; unset %s", binVariable))
	}
	if err := raiseLoopback(); err != nil {
		return fmt.Errorf("bring up loopback: %w", err)
	}
	if m.Run() != 0 {
		return errors.New("tests failed")
	}
	return nil
}

// reachesOut reports whether any interface but loopback is up.
func reachesOut(interfaces []net.Interface) bool {
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			return true
		}
	}
	return false
}

func buildAndIsolate() error {
	attr, err := offline()
	if err != nil {
		return err
	}
	programs, err := testkit.Programs()
	if err != nil {
		return err
	}
	if len(programs.Broken) > 0 {
		return fmt.Errorf("these programs do not build: %v", programs.Broken)
	}

	runtime.LockOSThread() // the child is killed when the thread that started it ends
	tests := exec.Command(os.Args[0], os.Args[1:]...)
	tests.Env = append(os.Environ(), binVariable+"="+programs.Dir)
	tests.Stdout, tests.Stderr, tests.SysProcAttr = os.Stdout, os.Stderr, attr
	if err := tests.Run(); err != nil {
		return fmt.Errorf("in the network namespace: %w", err)
	}
	return nil
}
