package gitcmd

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestUserSettingsHaveNoEffect(t *testing.T) {
	home, dir := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("GIT_DIR", filepath.Join(home, "elsewhere"))
	t.Setenv("GIT_CONFIG_PARAMETERS", "'commit.gpgsign=true'")
	must(t, os.WriteFile(filepath.Join(home, ".gitconfig"), []byte("[broken"), 0o600))
	git := func(args ...string) {
		t.Helper()
		_, err := Run(t.Context(), dir, nil, args...)
		must(t, err)
	}
	git("init", "--template=")
	hook, ran := filepath.Join(dir, ".git/hooks/pre-commit"), filepath.Join(home, "ran")
	must(t, os.MkdirAll(filepath.Dir(hook), 0o700))
	must(t, os.WriteFile(hook, []byte("#!/bin/sh\ntouch '"+ran+"'\n"), 0o700))
	git("config", "core.fsmonitor", hook)
	git("-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "--allow-empty", "-m", "x")
	git("status")
	if _, err := os.Stat(ran); err == nil {
		t.Error("a hook or the file system monitor ran")
	}
}

func TestFailureKeepsOutputAndCode(t *testing.T) {
	out, err := Run(t.Context(), t.TempDir(), strings.NewReader("in"), "-c", "alias.x=!cat; echo oops >&2; exit 7", "x")
	exit, ok := errors.AsType[*ExitError](err)
	if string(out) != "in" || !ok || *exit != (ExitError{7, "oops"}) {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestMissingGit(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := Run(t.Context(), "", nil, "version"); err == nil || !strings.Contains(err.Error(), "install it") {
		t.Errorf("got %v", err)
	}
}

// A grandchild holds a FIFO open, so the FIFO's end proves that it died.
func TestCancelKillsGrandchildren(t *testing.T) {
	dir := t.TempDir()
	must(t, syscall.Mkfifo(filepath.Join(dir, "fifo"), 0o600))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	heard := make(chan string, 1)
	go func() {
		defer close(heard)
		fifo, err := os.Open(filepath.Join(dir, "fifo"))
		if err != nil {
			return
		}
		defer fifo.Close()
		cancel()
		rest, _ := io.ReadAll(fifo)
		heard <- string(rest)
	}()
	_, err := Run(ctx, dir, nil, "-c", "alias.x=!(sleep 5; echo survived) >fifo & wait", "x")
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	select {
	case rest, ok := <-heard:
		if !ok || rest != "" {
			t.Errorf("the grandchild wrote %q", rest)
		}
	case <-time.After(time.Minute):
		t.Error("the grandchild still holds the FIFO")
	}
}
