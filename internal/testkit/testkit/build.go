// Package testkit gives tests the real programs, a scratch environment to run
// them in, and sessions written straight into a store.
package testkit

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"timemachine/internal/base/disk"
)

// These are the Makefile's, so "make build" takes a copy of the programs as up to date.
var buildFlags = []string{"-buildvcs=false", "-ldflags=-s -w -X timemachine/internal/base/version.stamp=devel"}

// Main runs a package's tests. Call it from TestMain.
func Main(m *testing.M) int {
	syscall.Umask(0o022) // tests state exact modes
	return m.Run()
}

// Build is the programs of one state of the source. Every test package shares
// it, so a test that would change the folder must take a copy.
type Build struct {
	Dir string
	// Broken holds the compiler's words on each program that is missing from Dir.
	Broken map[string]string

	inUse *os.File
}

// Programs builds the programs, unless another test process already has.
var Programs = sync.OnceValues(func() (*Build, error) {
	root, err := moduleRoot()
	if err != nil {
		return nil, err
	}
	if err := noteSources(root); err != nil {
		return nil, err
	}
	// The checkout and the user's cache may be closed to the user that some tests become.
	return build(root, filepath.Join(os.TempDir(), fmt.Sprint("tm-test-programs-", os.Getuid())))
})

func programs(t testing.TB) *Build {
	t.Helper()
	b, err := Programs()
	if err != nil {
		t.Fatalf("build the programs: %v", err)
	}
	return b
}

// Dir returns the folder of programs. One that does not compile is missing from
// it, so that only the tests that need it fail; Broken says why.
func Dir(t testing.TB) string {
	t.Helper()
	return programs(t).Dir
}

// Broken returns the compiler's errors by program.
func Broken(t testing.TB) map[string]string {
	t.Helper()
	return programs(t).Broken
}

// build returns the programs of the module at root, from a folder in cache that is named after their source.
func build(root, cache string) (*Build, error) {
	packages, err := filepath.Glob(filepath.Join(root, "tm-*"))
	if err != nil {
		return nil, err
	}
	packages = append(packages, filepath.Join(root, "cmd", "tm"))
	name, err := fingerprint(root, packages)
	if err != nil {
		return nil, err
	}
	b := &Build{Broken: map[string]string{}}
	if b.Dir, b.inUse, err = claim(cache, name); err != nil {
		return nil, err
	}
	building, err := lock(b.Dir, syscall.LOCK_EX)
	if err != nil {
		return nil, err
	}
	defer building.Close()
	missing := slices.DeleteFunc(slices.Clone(packages), func(pkg string) bool { return disk.Exists(filepath.Join(b.Dir, filepath.Base(pkg))) })
	if len(missing) == 0 {
		return b, nil
	}

	// A program gets its name only once it is whole, and known to be of that source.
	fresh, err := os.MkdirTemp(filepath.Dir(b.Dir), "fresh-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(fresh)
	output := []string{"-o", fresh + "/"}
	if goCommand(root, "build", output, missing).Run() != nil {
		for _, pkg := range missing {
			if out, err := goCommand(root, "build", output, []string{pkg}).CombinedOutput(); err != nil {
				b.Broken[filepath.Base(pkg)] = fmt.Sprintf("%v\n%s", err, out)
			}
		}
	}
	if now, err := fingerprint(root, packages); err != nil || now != name {
		return nil, errors.Join(err, errors.New("the source changed during the build; run the tests again"))
	}
	return b, publish(fresh, b.Dir)
}

// fingerprint hashes the go command's own ids of every package in the programs.
// Those cover the source, embedded files, the toolchain and its settings.
func fingerprint(root string, packages []string) (string, error) {
	var stderr strings.Builder
	list := goCommand(root, "list", []string{"-e", "-deps", "-export", "-f", "{{.ImportPath}} {{.BuildID}} {{.DefaultGODEBUG}}"}, packages)
	list.Stderr = &stderr
	ids, err := list.Output()
	if err != nil {
		return "", fmt.Errorf("go list: %w\n%s", err, &stderr)
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(ids, buildFlags))), nil
}

func goCommand(root, verb string, flags, packages []string) *exec.Cmd {
	cmd := exec.Command("go", slices.Concat([]string{verb}, buildFlags, flags, packages)...)
	cmd.Dir, cmd.Env = root, append(os.Environ(), "CGO_ENABLED=0")
	return cmd
}

func publish(from, to string) error {
	entries, err := os.ReadDir(from)
	for _, entry := range entries {
		file := filepath.Join(from, entry.Name())
		err = errors.Join(err, os.Chmod(file, 0o755), os.Rename(file, filepath.Join(to, entry.Name())))
	}
	return err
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
