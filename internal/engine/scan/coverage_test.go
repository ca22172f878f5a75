package scan

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/ignore"
	"timemachine/internal/git/object"
)

func TestBytesAreRaw(t *testing.T) {
	p := newProject(t)
	p.git("init", "-q")
	p.git("config", "core.autocrlf", "true")
	p.write(".gitattributes", "* text=auto ident", "crlf", "$Id: x $\r\n", "utf16", "\xff\xfea\x00", "empty", "", "big", strings.Repeat("line\r\n", 400_000))
	must(t, os.Symlink("/nowhere", p.path("dangling")))
	must(t, os.Symlink(p.Home, p.path("to-folder")))
	t.Setenv("GIT_DIR", "/nowhere")
	t.Setenv("GIT_INDEX_FILE", "/nowhere")
	p.expect(".gitattributes", "crlf", "utf16", "empty", "big", "dangling", "to-folder")
}

func TestTrackedFilesAreCoveredThoughIgnored(t *testing.T) {
	p := newProject(t)
	p.git("init", "-q")
	p.write(".gitignore", "out/\n*.log", "out/deep/kept", "1", "out/deep/other", "2", "out/.gitignore", "!*", "a.log", "3", "node_modules/m", "4")
	p.expect(".gitignore")
	p.git("add", "-f", "out/deep/kept", "a.log", "node_modules/m")
	p.expect(".gitignore", "out/deep/kept", "a.log", "node_modules/m")
	p.write(".tmignore", "a.log")
	p.git("rm", "-q", "--cached", "node_modules/m")
	p.expect(".gitignore", ".tmignore", "out/deep/kept")

	p.git("commit", "-qm", "first")
	if got, want := p.take().Head, p.git("rev-parse", "HEAD"); got != want {
		t.Errorf("head %q, want %q", got, want)
	}
	must(t, os.RemoveAll(p.path(".git")))
	p.expect(".gitignore", ".tmignore")
}

func TestProjectBelowTheTopLevel(t *testing.T) {
	p := newProject(t)
	p.git("init", "-q", "..")
	p.write("../.gitignore", "*.log\n/project/secret", "a.log", "1", "b.log", "2", "secret", "3", "c", "4")
	p.git("add", "-f", "b.log")
	p.expect("b.log", "c")
}

func TestNestedRepositories(t *testing.T) {
	p := newProject(t)
	for _, dir := range []string{".", "inner", "bare-of-files", "vendor/module"} {
		p.git("init", "-q", dir)
	}
	p.write(".gitignore", "*.log\nvendor/", "inner/.git/info/exclude", "private", "private", "0",
		"inner/a", "1", "inner/private", "2", "inner/x.log", "3", "inner/y.log", "4", "vendor/module/m", "5", "vendor/module/untracked", "6")
	p.git("-C", "inner", "add", "y.log")
	p.git("-C", "vendor/module", "add", "m")
	p.git("-C", "vendor/module", "commit", "-qm", "first")
	p.expect(".gitignore", "private", "inner/a", "inner/y.log")
	p.git("add", "-f", "vendor/module")
	snap := p.expect(".gitignore", "private", "inner/a", "inner/y.log", "vendor/module/m")
	p.expectSkipped(snap, nil)
	if gap, err := snap.Coverage().Gap("inner/private", false); gap != snapshot.Ignored {
		t.Errorf("the nested info/exclude was not kept: %q, %v", gap, err)
	}
	if dir, err := snap.Folder("bare-of-files"); dir.Holds != snapshot.Others {
		t.Errorf("a folder with only a .git is %+v, %v", dir, err)
	}
	p.write("inner/.git/info/exclude", "a")
	p.expect(".gitignore", "private", "inner/private", "inner/y.log", "vendor/module/m")
}

func TestLinkedWorktree(t *testing.T) {
	p := newProject(t)
	p.git("init", "-q")
	p.write("a", "1", ".git/info/exclude", "private")
	p.git("add", "a")
	p.git("commit", "-qm", "first")
	p.git("worktree", "add", "-q", "trees/one")
	p.write("trees/one/private", "2")
	p.expectSkipped(p.expect("a"), skips{"trees/one": snapshot.Worktree})
	p.Root = p.path("trees/one")
	p.expect("a")
}

func TestDamagedGitIndexIsListed(t *testing.T) {
	p := newProject(t)
	p.git("init", "-q")
	p.write(".gitignore", "*.log", "a.log", "1", ".git/index", "garbage")
	p.expectSkipped(p.expect(".gitignore"), skips{"a.log": snapshot.NoIndex})
	must(t, os.Remove(p.path(".git/index")))
	p.expectSkipped(p.expect(".gitignore"), nil)
}

func TestSkipsAreListed(t *testing.T) {
	p := newProject(t)
	p.MaxFileSize = 5
	p.write("fits", "12345", "large", "123456", ".GIT/x", "1", "d/git~1", "2", "d/"+TempPrefix+"x", "3")
	must(t, syscall.Mkfifo(p.path("fifo"), 0o644))
	must(t, syscall.Mkfifo(p.path(".gitignore"), 0o644))
	want := skips{"large": snapshot.TooLarge, ".GIT": snapshot.GitName, "d/git~1": snapshot.GitName, "fifo": snapshot.Special, ".gitignore": snapshot.Special}
	p.expectSkipped(p.expect("fits"), want)
	p.MaxFileSize = 6
	delete(want, "large")
	p.expectSkipped(p.expect("fits", "large"), want)
}

func TestNamesThatAreNotUTF8(t *testing.T) {
	if runtime.GOOS == "darwin" {
		t.Skip("APFS refuses such names")
	}
	p := newProject(t)
	p.write("\xff/\xfe", "1", "\xff/a", "2", "\xff/b", "3", "\xff/.gitignore", ".gitignore\n\xfd")
	must(t, os.Chmod(p.path("\xff/\xfe"), 0o600))
	must(t, syscall.Mkfifo(p.path("\xfc"), 0o644))
	snap := p.expect("\xff/\xfe", "\xff/a", "\xff/b")
	p.expectSkipped(snap, skips{"\xfc": snapshot.Special})
	if gap, err := snap.Coverage().Gap("\xff/\xfd", false); gap != snapshot.Ignored {
		t.Errorf("gap %q, %v", gap, err)
	}
}

func TestOversizedRuleFileCopiesNothing(t *testing.T) {
	p := newProject(t)
	huge := "secret\n" + strings.Repeat("#", ignore.MaxFileSize)
	p.write("a", "1", "d/b", "2")
	p.expect("a", "d/b")
	p.write("d/.gitignore", huge, "d/secret", "password")
	p.expectSkipped(p.expect("a"), skips{"d": snapshot.Unreadable})
	p.write("d/.gitignore", "secret")
	p.expect("a", "d/b", "d/.gitignore")
	p.write(".gitignore", huge, "secret", "password")
	if _, err := Load(p.db, p.cache).Take(t.Context(), p.Options); err == nil || !strings.Contains(err.Error(), ".gitignore") {
		t.Errorf("error %v", err)
	}
	if p.db.Has(object.Hash(object.Blob, []byte("password"))) {
		t.Error("an ignored file was copied")
	}
}

func TestUnreadablePathsAreListed(t *testing.T) {
	if os.Geteuid() == 0 {
		rerunWithoutRoot(t)
		return
	}
	p := newProject(t)
	p.write("a", "1", "file", "2", "closed/x", "3", "listable/x", "4", "ruled/.gitignore", "x", "ruled/x", "5")
	all := []string{"a", "file", "closed/x", "listable/x", "ruled/.gitignore"}
	p.expect(all...)
	modes := map[string]os.FileMode{"file": 0, "closed": 0, "listable": 0o444, "ruled/.gitignore": 0}
	for name, mode := range modes {
		must(t, os.Chmod(p.path(name), mode))
	}
	const why = snapshot.Unreadable
	p.expectSkipped(p.expect("a"), skips{"file": why, "closed": why, "listable": why, "ruled": why})
	for name := range modes {
		must(t, os.Chmod(p.path(name), 0o700))
	}
	p.expectSkipped(p.expect(all...), nil)
}

// rerunWithoutRoot runs the test in a child to which permissions apply.
func rerunWithoutRoot(t *testing.T) {
	const nobody = 65534
	dir, err := os.MkdirTemp("", "scan") //nolint:usetesting // the parent of t.TempDir is closed to other users
	must(t, err)
	defer os.RemoveAll(dir)
	self, err := os.ReadFile(os.Args[0])
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "test"), self, 0o755))
	must(t, os.Chmod(dir, 0o777))
	cmd := exec.Command(filepath.Join(dir, "test"), "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Dir, cmd.Env = dir, []string{"TMPDIR=" + dir}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Skipf("root reads everything, and cannot become another user here: %v", err)
	}
	if err != nil || !strings.Contains(string(out), "--- PASS") {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestEmptiedAndMissingRoot(t *testing.T) {
	p := newProject(t)
	p.write("d/a", "1")
	p.expect("d/a")
	must(t, os.RemoveAll(p.path("d")))
	if snap := p.expect(); snap.Tree != object.EmptyTree || !p.db.Has(object.EmptyTree) {
		t.Errorf("tree %s", snap.Tree)
	}
	must(t, os.Remove(p.Root))
	if _, err := Load(p.db, p.cache).Take(t.Context(), p.Options); err == nil || !strings.Contains(err.Error(), p.Root) {
		t.Errorf("error %v", err)
	}
}

func TestManifestListsOnlyExceptions(t *testing.T) {
	p := newProject(t)
	defer syscall.Umask(syscall.Umask(0o002))
	must(t, os.Chmod(p.Root, 0o775))
	p.write("a", "1", "d/a", "2", "d/b", "3", "d/key", "4", "d/e/a", "5")
	must(t, os.Chmod(p.path("d/key"), 0o600))
	m := p.expect("a", "d/a", "d/b", "d/key", "d/e/a").Manifest()
	if len(m.Folders) != 1 || len(m.Perms) != 1 {
		t.Errorf("manifest %+v, want the root's modes and one file's", m)
	}
}
