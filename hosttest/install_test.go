//go:build host

package hosttest

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// newcomer is a Host with neither the programs nor the plugin, that can build them.
func newcomer(t *testing.T) *Host {
	h := New(t, nil)
	h.Path, h.Plugin = nil, ""
	h.Lend("go", "make")
	h.Env = append(h.Env, "TRIMPATH=")
	// With the real caches, the build is quick and needs no network.
	for _, name := range []string{"GOCACHE", "GOMODCACHE"} {
		dir, err := exec.Command("go", "env", name).Output()
		h.check(err)
		h.Env = append(h.Env, name+"="+strings.TrimSpace(string(dir)))
	}
	return h
}

// prebuilt puts the suite's programs in dir, and returns the version under
// which they are up to date. go then links only those whose source differs.
func prebuilt(h *Host, dir string) (version string) {
	h.check(os.CopyFS(dir, os.DirFS(binDir)))
	return strings.TrimSpace(h.Must(filepath.Join(binDir, "tm-record"), "--version"))
}

// cloneSource clones the source as it is on disk, committed or not, from a git URL.
func cloneSource(t *testing.T, h *Host) string {
	origin, clone := t.TempDir(), filepath.Join(h.Home, "the source")
	h.Must("git", "init", "--bare", origin)
	git := []string{"git", "-C", repoDir, "--git-dir", origin, "--work-tree", repoDir, "-c", "user.name=test", "-c", "user.email=test@example.com"}
	h.Must(append(git, "add", "--all")...)
	h.Must(append(git, "commit", "-m", "Source")...)
	h.Must("git", "clone", "file://"+origin, clone)
	return clone
}

func TestMakeInstallAndUpgrade(t *testing.T) {
	t.Parallel()
	h := newcomer(t)
	clone := cloneSource(t, h)
	settings := filepath.Join(h.Home, ".claude/settings.json")
	h.Write(settings, `{"env": {"MINE": "kept"}, "enabledPlugins": {"mine@other": false},
		"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true my hook"}]}]}}`)
	install := []string{"make", "-C", clone, "install", "VERSION=" + prebuilt(h, filepath.Join(clone, "bin"))}

	// An older plugin, of the same version number, which is what the host caches by.
	h.Must("sed", "-i", "s/There is no screen/The old mod has no screen/", filepath.Join(clone, "plugin/hooks/register.ts"))
	h.Write(filepath.Join(clone, "plugin/commands/old.md"), "Old.\n")
	first := h.Exec(install...)
	wantText(t, first.Stdout+first.Stderr, "Time Machine is installed", filepath.Join(h.Home, ".local/bin")+" is not on PATH")
	wantText(t, h.Prompt("/tm-pane").Stdout, "The old mod")

	h.Must("git", "-C", clone, "checkout", ".")
	h.Must("git", "-C", clone, "clean", "--force")
	h.Must(install...)
	h.check(os.RemoveAll(clone))
	wantText(t, h.Prompt("/tm-pane").Stdout, "There is no screen")
	wantNoText(t, h.Must("ls", filepath.Join(h.Home, ".local/share/time-machine/plugin/commands")), "old.md")
	wantText(t, h.Must("cat", settings), `"MINE": "kept"`, `"mine@other": false`, "true my hook")

	h.Model.On("make a file", Bash("echo 1 > one"))
	h.Work("make a file")
	h.WantSteps("baseline", "Bash ok A:one")
	wantUndo(t, h, "one")
}

// wantUndo types /tm undo, which must take away the file that the last turn made.
func wantUndo(t *testing.T, h *Host, file string) {
	t.Helper()
	h.Must("test", "-e", file)
	wantText(t, h.Prompt("/tm undo --yes", "--continue").Stdout, "Done: revert turn", "D "+file)
	h.Must("test", "!", "-e", file)
}

func TestArchiveInstallAndUninstall(t *testing.T) {
	t.Parallel()
	h := newcomer(t)
	downloads, platform := filepath.Join(h.Home, "down loads"), "linux-"+runtime.GOARCH
	built := filepath.Join(downloads, "built")
	version := prebuilt(h, filepath.Join(built, platform))
	// Compressing would take most of the test's time.
	h.Must("make", "-C", repoDir, "dist", "PLATFORMS="+platform, "VERSION="+version, "BUILT="+built, "DIST="+downloads, "SKIP=nfpm,homebrew", "FORMAT=tar")
	h.Must("sh", "-ec", `cd "$0"; rm -r built; sha256sum -c SHA256SUMS; tar -xf time-machine-*-"$1".tar; cd time-machine-*-"$1"; ./tm install`, downloads, platform)
	h.check(os.RemoveAll(downloads))

	// A plugin option reaches the hooks and /tm alike.
	store := filepath.Join(h.Home, "elsewhere")
	h.Must("claude", "plugin", "install", "time-machine@time-machine", "--config", "storeDir="+store)
	h.Model.On("make a file", Bash("echo 1 > one"), Bash("~/.local/bin/tm uninstall"))
	h.Work("make a file")
	wantUndo(t, h, "one")
	if !h.Model.Heard("only a person") {
		t.Error("the agent was not refused")
	}

	wantText(t, h.Must(filepath.Join(h.Home, ".local/bin/tm"), "uninstall"), "Stopped 1 watcher", "out of Claude Code", "kept in "+store)
	wantNoText(t, h.Must("claude", "plugin", "list", "--json"), "time-machine")
	wantNoText(t, h.Must("cat", filepath.Join(h.Home, ".claude/settings.json")), "time-machine")
	wantNoText(t, h.Must("find", filepath.Join(h.Home, ".local"), "!", "-type", "d"), "/tm", "time-machine")
	tm := filepath.Join(binDir, "tm")
	wantText(t, h.Must(tm, "uninstall", "--prefix=~/.local"), "Nothing is installed")

	// Installed again, in a folder whose name a shell would split, it has its option and its history.
	h.Must(tm, "install", "--prefix=~/it's here")
	h.Must("claude", "plugin", "validate", "--strict", filepath.Join(h.Home, "it's here/share/time-machine"))
	h.Model.On("make another", Bash("echo 2 > two"))
	h.Work("make another", "--continue")
	wantText(t, h.Prompt("/tm", "--continue").Stdout, "echo 1 > one", "echo 2 > two")
}

func TestRepositoryAsMarketplace(t *testing.T) {
	t.Parallel()
	h := New(t, nil)
	repository := filepath.Dir(h.Plugin)
	h.check(os.CopyFS(filepath.Join(repository, ".claude-plugin"), os.DirFS(filepath.Join(repoDir, ".claude-plugin"))))
	h.Path, h.Plugin = nil, ""
	h.Must("claude", "plugin", "marketplace", "add", repository)
	h.Must("claude", "plugin", "install", "time-machine@time-machine")
	wantText(t, h.Prompt("/tm").Stdout, "not recording", "./tm install")

	// The resident plugin comes with it, and in time to spare each call the launcher.
	h.Path, h.Plugin = []string{binDir}, filepath.Join(repository, "plugin")
	starts := h.spyOnLauncher(":")
	h.Plugin = ""
	var before int
	h.Model.On("work", Bash("true"), Bash("touch quick"))
	h.Model.Meanwhile(2, func() { h.awaitRelay(); before = starts() })
	h.Model.Meanwhile(3, func() {
		if n := starts() - before; n != 0 {
			t.Errorf("a call started the launcher %d times", n)
		}
	})
	h.Work("work")
	h.WantSteps("baseline", "Bash ok", "Bash ok A:quick")
	h.Path = nil

	// Its place is taken, so no call is recorded twice; and a second installation leaves the first's alone.
	tm := filepath.Join(binDir, "tm")
	h.Must(tm, "install", "--prefix", `~/a "b"`)
	wantText(t, h.Exec(tm, "uninstall", "--prefix", "~/other").Stderr, "another installation", `"b"/bin/tm' uninstall`)
	h.Model.On("make a file", Bash("echo 1 > one"))
	h.Work("make a file")
	h.WantSteps("baseline", "Bash ok A:one")

	h.check(os.RemoveAll(filepath.Join(h.Home, `a "b"/bin`)))
	h.Open(300).Await("its programs are gone from " + filepath.Join(h.Home, `a "b"/bin`))
}
