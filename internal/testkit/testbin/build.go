// Package testbin gives tests the real programs, built once for a run, and a
// scratch environment to run them in.
package testbin

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
)

var built struct {
	once sync.Once
	dir  string
	err  error
	// broken holds the compiler's words on each program that did not build.
	broken map[string]string
}

// Main runs a package's tests and then removes the programs. Call it from TestMain.
func Main(m *testing.M) int {
	syscall.Umask(0o022) // tests state exact modes
	code := m.Run()
	if built.dir != "" {
		_ = os.RemoveAll(built.dir)
	}
	return code
}

// Dir returns the folder of programs. One that does not compile is missing from
// it, so that only the tests that need it fail; Broken says why.
func Dir(t testing.TB) string {
	t.Helper()
	built.once.Do(func() { built.err = build() })
	if built.err != nil {
		t.Fatalf("build the programs: %v", built.err)
	}
	return built.dir
}

// Broken returns the compiler's errors by program.
func Broken(t testing.TB) map[string]string {
	t.Helper()
	Dir(t)
	return built.broken
}

func build() error {
	root, err := moduleRoot()
	if err != nil {
		return err
	}
	if err := noteSources(root); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "tm-bin-")
	if err != nil {
		return err
	}
	if built.dir, err = filepath.EvalSymlinks(dir); err != nil {
		return err
	}
	if err := os.Chmod(dir, 0o755); err != nil { // some tests run as another user
		return err
	}
	programs, err := filepath.Glob(filepath.Join(root, "tm-*"))
	if err != nil {
		return err
	}
	programs = append(programs, filepath.Join(root, "cmd", "tm"))
	if _, err := compile(root, programs...); err == nil {
		return nil
	}
	built.broken = map[string]string{}
	for _, program := range programs {
		if out, err := compile(root, program); err != nil {
			built.broken[filepath.Base(program)] = fmt.Sprintf("%v\n%s", err, out)
		}
	}
	return nil
}

func compile(root string, programs ...string) ([]byte, error) {
	cmd := exec.Command("go", append([]string{"build", "-buildvcs=false", "-ldflags=-s -w", "-o", built.dir + "/"}, programs...)...)
	cmd.Dir, cmd.Env = root, append(os.Environ(), "CGO_ENABLED=0")
	return cmd.CombinedOutput()
}

func moduleRoot() (string, error) {
	dir, err := os.Getwd()
	for ; err == nil && dir != "/"; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
	}
	return "", errors.Join(err, errors.New("no go.mod above the current folder"))
}

// noteSources lists every source folder. The go command reuses a test's result
// until something that the test itself opened changes, and cannot see what a
// compiler started by the test reads.
func noteSources(root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || path == root {
			return err
		}
		name := entry.Name()
		if name == "node_modules" || name == "testdata" || name[0] == '.' && !strings.HasPrefix(path, filepath.Join(root, "plugin")) {
			return filepath.SkipDir
		}
		return nil
	})
}
