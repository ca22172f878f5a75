// Package gittest gives a test a git that is newer than the system's. It stands
// apart from testkit, which imports the packages whose tests need it.
package gittest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// variable names the folder of a newer git. .ci/run sets it.
const variable = "NEWER_GIT"

// Need makes sure that the git on PATH is of that version or later, until the test ends.
// With no such git the test is skipped, or fails if NEWER_GIT is set.
func Need(t *testing.T, major, minor int) {
	t.Helper()
	if atLeast("git", major, minor) {
		return
	}
	dir := os.Getenv(variable)
	if dir == "" {
		t.Skipf("this needs git %d.%d; set %s to the folder of one", major, minor, variable)
	}
	if !atLeast(filepath.Join(dir, "git"), major, minor) {
		t.Fatalf("%s=%s has no git %d.%d or later; .ci/install-tools installs one", variable, dir, major, minor)
	}
	t.Setenv("PATH", dir+string(filepath.ListSeparator)+os.Getenv("PATH"))
}

func atLeast(git string, major, minor int) bool {
	out, _ := exec.Command(git, "version").Output() // a missing git has no version
	var hasMajor, hasMinor int
	_, err := fmt.Sscanf(string(out), "git version %d.%d", &hasMajor, &hasMinor)
	return err == nil && (hasMajor > major || hasMajor == major && hasMinor >= minor)
}
