package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

func TestCloseEndsOnlyItsOwnProcesses(t *testing.T) {
	start := func(s *Scratch) int {
		cmd := s.Command("tm-record", "run", "-C", s.Project, "--", "cat")
		input, err := cmd.StdinPipe()
		if err == nil {
			err = cmd.Start()
		}
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() {
			input.Close()
			_ = cmd.Wait()
		})
		for !slices.Contains(s.Running(), cmd.Process.Pid) {
			time.Sleep(time.Millisecond)
		}
		return cmd.Process.Pid
	}
	closed, other := New(t), New(t)
	start(closed)
	survivor := start(other)
	closed.Close()
	if len(closed.Running()) > 0 || !slices.Contains(other.Running(), survivor) {
		t.Errorf("still running: %v of the closed one, %v of the other", closed.Running(), other.Running())
	}
}

func TestTheDevelopersClaudeIsOutOfReach(t *testing.T) {
	Dir(t)
	tools := t.TempDir()
	for _, name := range []string{"claude", "neighbour"} {
		if err := os.WriteFile(filepath.Join(tools, name), []byte("#!/bin/sh\necho "+name+"\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", tools+":"+os.Getenv("PATH"))
	cmd := exec.Command("sh", "-c", "neighbour; command -v claude || echo none")
	cmd.Env = New(t).Env()
	if out, err := cmd.Output(); err != nil || string(out) != "neighbour\nnone\n" {
		t.Errorf("got %q, %v", out, err)
	}
}
