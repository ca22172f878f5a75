package testkit

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestABuildIsSharedUntilItsSourceChanges(t *testing.T) {
	root, cache := t.TempDir(), filepath.Join(t.TempDir(), "cache")
	write := func(name, text string) {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(root, name), []byte(text), 0o644))
	}
	write("go.mod", "module m\ngo 1.24\n")
	write("cmd/tm/main.go", `package main; import "m/deep"; func main() { print(deep.Word) }`)
	write("deep/deep.go", "package deep\nimport _ \"embed\"\n//go:embed word\nvar Word string\n")
	write("deep/word", "one")
	// says builds, checks the program's output, and returns the program.
	says := func(want string) os.FileInfo {
		b, err := build(root, cache)
		if err != nil {
			t.Error(err)
			return nil
		}
		if out, err := exec.Command(filepath.Join(b.Dir, "tm")).CombinedOutput(); string(out) != want {
			t.Errorf("got %q, %v; want %q", out, err, want)
		}
		info, _ := os.Stat(filepath.Join(b.Dir, "tm"))
		return info
	}

	var first, second os.FileInfo
	var both sync.WaitGroup
	both.Go(func() { first = says("one") })
	both.Go(func() { second = says("one") })
	both.Wait()
	if !os.SameFile(first, second) {
		t.Error("one source was built twice")
	}
	write("deep/word", "two")
	says("two")

	write("tm-bad/main.go", "package main; func main() { missing() }")
	defer syscall.Umask(syscall.Umask(0o077))
	b, err := build(root, cache)
	must(t, err)
	if len(b.Broken) != 1 || !strings.Contains(b.Broken["tm-bad"], "undefined: missing") {
		t.Errorf("broken: %q", b.Broken)
	}
	for _, path := range []string{cache, filepath.Dir(b.Dir), b.Dir, filepath.Join(b.Dir, "tm")} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o755 {
			t.Errorf("another user cannot use %s: %v", path, err)
		}
	}
}

func TestOldBuildsGoUnlessInUse(t *testing.T) {
	cache := t.TempDir()
	held, inUse, err := claim(cache, "held")
	must(t, err)
	defer inUse.Close()
	for i := range 3 * keptBuilds {
		_, inUse, err := claim(cache, fmt.Sprint(i))
		must(t, err)
		inUse.Close()
	}
	left, _ := os.ReadDir(cache)
	if _, err := os.Stat(held); err != nil || len(left) > keptBuilds+1 {
		t.Errorf("left: %v; the one in use: %v", left, err)
	}
}

func TestTheCacheIsNoLink(t *testing.T) {
	cache := filepath.Join(t.TempDir(), "cache")
	must(t, os.Symlink(t.TempDir(), cache))
	if _, _, err := claim(cache, "a"); err == nil || !strings.Contains(err.Error(), "not a folder of yours") {
		t.Errorf("got %v", err)
	}
}
