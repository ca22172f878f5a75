//go:build host

package hosttest

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestMakeInstall(t *testing.T) {
	t.Parallel()
	h := New(t, nil)
	h.Path, h.Plugin = nil, ""
	h.Lend("go", "make")
	// With the real caches, the build is quick and needs no network.
	for _, name := range []string{"GOCACHE", "GOMODCACHE"} {
		dir, err := exec.Command("go", "env", name).Output()
		h.check(err)
		h.Env = append(h.Env, name+"="+strings.TrimSpace(string(dir)))
	}
	install := []string{"make", "-C", repoDir, "install", "BIN=" + t.TempDir()}

	first := h.Exec(install...)
	wantText(t, first.Stdout+first.Stderr, "Time Machine is installed", filepath.Join(h.Home, ".local/bin")+" is not on PATH")
	h.Must(filepath.Join(h.Home, ".local/bin/tm"), "install")

	// Moved to a folder that nothing searches, and whose name a shell would split.
	h.Must(append(install, "PREFIX=~/it's here")...)
	h.Must("rm", "-r", filepath.Join(h.Home, ".local/bin"), filepath.Join(h.Home, ".local/share/time-machine"))
	h.Must("claude", "plugin", "validate", "--strict", filepath.Join(h.Home, "it's here/share/time-machine"))

	h.Model.On("make a file", Bash("echo 1 > one"))
	h.Work("make a file")
	h.WantSteps("baseline", "Bash ok A:one")
	wantText(t, h.Prompt("/tm", "--continue").Stdout, "echo 1 > one")

	// A plugin option reaches the hooks and /tm alike.
	store := filepath.Join(h.Home, "elsewhere")
	h.Must("claude", "plugin", "install", "time-machine@time-machine", "--config", "storeDir="+store)
	h.Model.On("make another", Bash("echo 2 > two"))
	h.Work("make another")
	wantText(t, h.Prompt("/tm", "--continue").Stdout, "echo 2 > two")
	wantText(t, h.Must("ls", store), "project-")
}
