// Package short makes tests cheaper under -short, which make test passes. It stands
// apart from testkit, which imports the packages whose tests need it.
package short

import (
	"os"
	"testing"

	"timemachine/internal/base/disk"
)

// Cases is how many of its n seeds or rounds a test plays: under -short, a third.
func Cases[N int | uint64](n N) N {
	if testing.Short() {
		return (n + 2) / 3
	}
	return n
}

// Stride is how far apart a test takes its samples: n, or under -short three times as far.
func Stride(n int) int {
	if testing.Short() {
		return 3 * n
	}
	return n
}

// TempDir is t.TempDir. Under -short it is in memory where the system allows, so that no sync waits.
func TempDir(t testing.TB) string {
	if testing.Short() {
		if dir, err := os.MkdirTemp("/dev/shm", "tm-test-"); err == nil {
			t.Cleanup(func() { _ = disk.RemoveAll(dir) })
			// As with t.TempDir, what a test puts beside its folder is removed too.
			if inner := dir + "/dir"; os.Mkdir(inner, 0o755) == nil {
				return inner
			}
		}
	}
	return t.TempDir()
}
