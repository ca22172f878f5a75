package gitrepo

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"timemachine/internal/testkit/gittest"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// scratchHome makes an empty home the only source of git settings.
func scratchHome(t testing.TB) string {
	home := realPath(t.TempDir())
	for _, v := range os.Environ() {
		if name, _, _ := strings.Cut(v, "="); strings.HasPrefix(name, "GIT_") || name == "XDG_CONFIG_HOME" {
			t.Setenv(name, "")
			must(t, os.Unsetenv(name))
		}
	}
	t.Setenv("HOME", home)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	return home
}

func gitWith(t testing.TB, dir, stdin string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "git", append([]string{"-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("git %q: %v: %s", args, err, &stderr)
	}
	return strings.TrimSuffix(string(out), "\n")
}

func git(t testing.TB, dir string, args ...string) string {
	t.Helper()
	return gitWith(t, dir, "", args...)
}

func write(t testing.TB, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

func open(t testing.TB, dir string) *Repo {
	t.Helper()
	r, ok := At(dir)
	if !ok {
		t.Fatalf("no repository at %s", dir)
	}
	return r
}

func create(t testing.TB, dir string, flags ...string) *Repo {
	t.Helper()
	git(t, "/", append([]string{"init", "-b", "main", dir}, flags...)...)
	return open(t, dir)
}

func commit(t testing.TB, dir string) {
	t.Helper()
	git(t, dir, "commit", "--allow-empty", "-m", dir)
}

func checkHead(t *testing.T, r *Repo) {
	t.Helper()
	if got, want := r.Head(), git(t, r.Top, "rev-parse", "HEAD"); got != want {
		t.Errorf("Head() = %q, want %q", got, want)
	}
}

func TestFind(t *testing.T) {
	home := scratchHome(t)
	create(t, home)
	r := create(t, home+"/p")
	write(t, home+"/p/badfile/.git", "gitdir: nowhere\n")
	write(t, home+"/p/headonly/.git/HEAD", "ref: refs/heads/main\n")
	for _, dir := range []string{"p/empty/.git", "p/fifo", "plain"} {
		must(t, os.MkdirAll(filepath.Join(home, dir), 0o700))
	}
	must(t, syscall.Mkfifo(home+"/p/fifo/.git", 0o600))
	t.Setenv("GIT_DIR", home+"/.git")
	for _, dir := range []string{"", "/badfile", "/headonly", "/empty", "/fifo", "/gone/deep"} {
		if got, ok := Find(r.Top+dir, home); !ok || *got != *r {
			t.Errorf("Find(p%s) = %v", dir, got)
		}
	}
	alias := filepath.Join(t.TempDir(), "home")
	must(t, os.Symlink(home, alias))
	for _, dir := range []string{home, home + "/plain"} {
		if got, ok := Find(dir, alias); ok {
			t.Errorf("Find(%s) = %v", dir, got)
		}
	}
}

func TestWorktreeAndSubmodule(t *testing.T) {
	home := scratchHome(t)
	r := create(t, home+"/p")
	commit(t, r.Top)
	git(t, r.Top, "worktree", "add", "../w")
	git(t, r.Top, "-c", "protocol.file.allow=always", "submodule", "add", r.Top, "sub")
	worktree, sub := open(t, home+"/w"), open(t, r.Top+"/sub")
	commit(t, worktree.Top)
	for _, each := range []*Repo{r, worktree, sub} {
		checkHead(t, each)
		want := git(t, each.Top, "rev-parse", "--path-format=absolute", "--git-dir", "--git-path", "info/exclude")
		if each.GitDir+"\n"+each.InfoExclude() != want || each.Linked() != (each == worktree) {
			t.Errorf("got %+v, want %s", each, want)
		}
	}
}

const reftable = "--ref-format=reftable"

func TestBranchesInAReftable(t *testing.T) {
	gittest.Need(t, 2, 45)
	home := scratchHome(t)
	r := create(t, home+"/p", reftable)
	commit(t, r.Top)
	git(t, r.Top, "worktree", "add", "-b", "topic", "../w")
	worktree := open(t, home+"/w")
	commit(t, worktree.Top)
	write(t, home+"/.gitconfig", "[includeIf \"onbranch:topic\"]\npath = inc")
	write(t, home+"/inc", "[core]\nexcludesFile = /included")
	for repo, want := range map[*Repo]string{r: home + "/.config/git/ignore", worktree: "/included"} {
		checkHead(t, repo)
		if got := configOf(t, repo).ExcludesFile; got != want {
			t.Errorf("in %s: got %q, want %q", repo.Top, got, want)
		}
	}
}

func TestHead(t *testing.T) {
	for _, flag := range []string{"--object-format=sha1", "--object-format=sha256", reftable} {
		t.Run(flag, func(t *testing.T) {
			dir := scratchHome(t) + "/p"
			if flag == reftable {
				gittest.Need(t, 2, 45)
			}
			r := create(t, dir, flag)
			if id := r.Head(); id != "" {
				t.Errorf("unborn Head() = %q", id)
			}
			for _, args := range []string{
				"commit --allow-empty -m a", "pack-refs --all", "commit --allow-empty -m b",
				"symbolic-ref refs/heads/alias refs/heads/main", "symbolic-ref HEAD refs/heads/alias",
				"checkout --detach HEAD^", "-c core.preferSymlinkRefs=true checkout main", "pack-refs --all",
			} {
				git(t, dir, strings.Fields(args)...)
				checkHead(t, open(t, dir))
			}
		})
	}
}

func TestPackedRefs(t *testing.T) {
	r := create(t, scratchHome(t)+"/p")
	commit(t, r.Top)
	git(t, r.Top, "tag", "-a", "-m", "x", "annotated")
	var updates strings.Builder
	for i := range 100 {
		fmt.Fprintf(&updates, "create refs/tags/%d %s\n", i, []string{"HEAD", "annotated"}[i%2])
	}
	gitWith(t, r.Top, updates.String(), "update-ref", "--stdin")
	git(t, r.Top, "pack-refs", "--all")
	sorted, unsorted := r.GitDir+"/packed-refs", r.Top+"/unsorted"
	_, body, _ := strings.Cut(readText(sorted, 1<<20), "\n")
	write(t, unsorted, body)
	for line := range strings.Lines(git(t, r.Top, "show-ref")) {
		ref := strings.Fields(line)
		for _, path := range []string{sorted, unsorted} {
			if got, absent := packedRef(path, ref[1]), packedRef(path, ref[1]+"x"); got != ref[0] || absent != "" {
				t.Errorf("%s in %s: got %q and %q", ref[1], path, got, absent)
			}
		}
	}
}
