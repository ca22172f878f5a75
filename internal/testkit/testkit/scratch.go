package testkit

import (
	"crypto/sha1"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Scratch is a home folder and a project that belong to one test.
type Scratch struct {
	Bin     string
	Work    string // holds the other two
	Home    string
	Project string
	path    string
}

// New makes an empty Scratch that is closed when the test ends.
func New(t testing.TB) *Scratch {
	t.Helper()
	work, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	s, err := In(Dir(t), work)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

// In lays a Scratch out in the folder work, whose symlinks must be resolved.
func In(bin, work string) (*Scratch, error) {
	s := &Scratch{Bin: bin, Work: work, Home: filepath.Join(work, "home"), Project: filepath.Join(work, "project")}
	for _, dir := range []string{s.Home, s.Project, s.tmp()} {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return nil, err
		}
	}
	// install and doctor would start the developer's own Claude Code.
	var err error
	s.path, err = without("claude", os.Getenv("PATH"), filepath.Join(work, ".path"))
	return s, err
}

func (s *Scratch) tmp() string { return filepath.Join(s.Work, ".tmp") }

// Env is a whole environment. Of the real one it keeps only PATH, for git and sh.
func (s *Scratch) Env() []string {
	return []string{
		"PATH=" + s.Bin + ":" + s.path,
		"HOME=" + s.Home,
		"TMPDIR=" + s.tmp(),
		"SHELL=/bin/bash",
		"LC_ALL=C",
		"TZ=UTC",
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_CEILING_DIRECTORIES=" + filepath.Dir(s.Work),
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
}

// Command prepares one of the built programs to run in the project.
func (s *Scratch) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.Bin, program), args...)
	cmd.Dir, cmd.Env = s.Project, s.Env()
	return cmd
}

// Store returns where the history of the project at root goes by default. It
// follows the documented layout, not the code, so a change to that is noticed.
func (s *Scratch) Store(root string) string {
	sum := sha1.Sum([]byte(root))
	return filepath.Join(s.Home, ".claude", "time-machine", fmt.Sprintf("%s-%x", filepath.Base(root), sum[:4]))
}

// Working is Running without the watchers, which only wait.
func (s *Scratch) Working() []int {
	return slices.DeleteFunc(s.Running(), func(pid int) bool {
		line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
		return strings.Contains(string(line), "/tm-watch\x00serve\x00")
	})
}

// Close ends the programs that the test left running, and makes its folders removable.
func (s *Scratch) Close() {
	for deadline := time.Now().Add(5 * time.Second); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		pids := s.Running()
		if len(pids) == 0 {
			break
		}
		for _, pid := range pids {
			_ = syscall.Kill(pid, syscall.SIGKILL) // it may have ended by itself
		}
	}
	_ = filepath.WalkDir(s.Work, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
}

// without returns a PATH that finds everything that path does, except program.
// Each folder that holds it is replaced by one of links, made under spare.
func without(program, path, spare string) (string, error) {
	folders := filepath.SplitList(path)
	for i, folder := range folders {
		if _, err := os.Lstat(filepath.Join(folder, program)); err != nil {
			continue
		}
		entries, err := os.ReadDir(folder)
		if err != nil {
			return "", err
		}
		folders[i] = filepath.Join(spare, strconv.Itoa(i))
		if err := os.MkdirAll(folders[i], 0o755); err != nil {
			return "", err
		}
		for _, entry := range entries {
			if name := entry.Name(); name != program {
				if err := os.Symlink(filepath.Join(folder, name), filepath.Join(folders[i], name)); err != nil {
					return "", err
				}
			}
		}
	}
	return strings.Join(folders, string(filepath.ListSeparator)), nil
}
