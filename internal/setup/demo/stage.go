package demo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"timemachine/internal/base/shell"
	"timemachine/internal/engine/store"
)

const (
	session = "demo"
	// stopTime is how long a program has to end its own children once it is told to stop.
	stopTime = 5 * time.Second
)

// Stage is a temporary folder that serves as a home folder, so that its project,
// store and settings have nothing to do with the user's.
type Stage struct {
	Dir     string
	Project string
	bin     string
	turns   int // how many have been recorded
}

// NewStage lays the project out, to be recorded by the programs in bin.
func NewStage(bin string) (*Stage, error) {
	dir, err := os.MkdirTemp("", "tm-demo-")
	if err != nil {
		return nil, err
	}
	dir = store.Resolve(dir)
	s := &Stage{Dir: dir, Project: filepath.Join(dir, "shop"), bin: bin}
	if err := s.layOut(); err != nil {
		return nil, errors.Join(err, s.Remove())
	}
	return s, nil
}

// Launcher is a script that runs tm on the stage's store, for a person who explores it.
func (s *Stage) Launcher() string { return filepath.Join(s.Dir, "tm") }

// Remove deletes the stage.
func (s *Stage) Remove() error { return os.RemoveAll(s.Dir) }

func (s *Stage) layOut() error {
	if err := os.Mkdir(s.Project, 0o755); err != nil {
		return err
	}
	for name, text := range shop {
		if err := os.WriteFile(filepath.Join(s.Project, name), []byte(text), 0o644); err != nil {
			return err
		}
	}
	script := "#!/bin/sh\n# Runs tm on the demo's history instead of yours.\n"
	for _, variable := range s.variables() {
		script += "export " + shell.QuoteForSh(variable) + "\n"
	}
	script += "exec " + shell.QuoteForSh(filepath.Join(s.bin, "tm")) + " \"$@\"\n"
	return os.WriteFile(s.Launcher(), []byte(script), 0o755)
}

func (s *Stage) variables() []string {
	return []string{
		"HOME=" + s.Dir, "CLAUDE_CONFIG_DIR=" + filepath.Join(s.Dir, "config"), "TM_STORE_DIR=" + filepath.Join(s.Dir, "store"),
		"TM_SESSION=" + session, "TM_WATCH=false", "TM_RECORD_MODEL_OUTPUT=true",
	}
}

// command prepares a program to run in the project. Of the user's environment it
// gets PATH alone; without CLAUDECODE it may act, as only the stage is at stake.
func (s *Stage) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = s.Project
	cmd.Env = append(s.variables(), "PATH="+os.Getenv("PATH"), "TMPDIR="+s.Dir, "GIT_CONFIG_NOSYSTEM=1")
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = stopTime
	return cmd
}

// output returns a program's stdout. If it fails, the error has all that it said.
func output(cmd *exec.Cmd) (string, error) {
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		said := strings.Join(strings.Fields(string(out)+" "+string(exit.Stderr)), " ")
		line := shell.Join(append([]string{filepath.Base(cmd.Path)}, cmd.Args[1:]...))
		return "", fmt.Errorf("%s failed (%w): %s", line, err, said)
	}
	return string(out), err
}
