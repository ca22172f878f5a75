package gitrepo

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"timemachine/internal/testkit/gittest"
)

// configOf reads through one cache for each test, so a stale answer shows.
func configOf(t testing.TB, r *Repo) Config {
	t.Helper()
	home := os.Getenv("HOME")
	c, err := ReadConfig(t.Context(), r, home, home+"/cache")
	must(t, err)
	return c
}

func wantExcludes(t *testing.T, r *Repo, want string) {
	t.Helper()
	if got := configOf(t, r).ExcludesFile; got != want {
		t.Errorf("the excludes file is %q, want %q", got, want)
	}
}

// wrapGit puts a script in the place of git. In it, $GIT is the real one.
func wrapGit(t *testing.T, script string) {
	program, err := exec.LookPath("git")
	must(t, err)
	dir := t.TempDir()
	must(t, os.WriteFile(dir+"/git", []byte("#!/bin/sh\nGIT='"+program+"'\n"+script), 0o700))
	t.Setenv("PATH", dir)
}

func TestExcludesFileAgreesWithGit(t *testing.T) {
	home := scratchHome(t)
	r := create(t, home+"/Work/p")
	commit(t, r.Top)
	git(t, r.Top, "checkout", "-b", "topic/x")
	git(t, r.Top, "remote", "add", "origin", "https://example.com/a/b")
	write(t, home+"/inc", "[include]\npath = deep/inc")
	write(t, home+"/deep/inc", "[core]\nexcludesFile = /included")
	texts := []string{
		"[core]\nexcludesFile = ~/a b  # comment",
		"\ufeff[CORE]\r\n\tEXCLUDESFILE = /crlf\r\n",
		"[core] excludesfile=\"/q #;\\\"\\\\ \" ; c",
		"[core]\nexcludesfile = /one\\\r\ntwo\\tthree",
		"[core \"sub\"]\nexcludesfile = /no\n[core.x]\nexcludesfile = /no",
		"[alias]\nx = \"a \\\n[core] excludesfile = /no\"\n# [core]\nbare\nexcludesfile = /no",
		"[core]\nexcludesfile = relative",
		"[core]\nexcludesfile =",
		"[core]\nexcludesfile = ~root/x",
		"[core]\nexcludesfile = %(prefix)/x",
		"[includeIf \"onbranch:no\"]\npath = ~no-such-user/x",
		"[include]\npath = inc\npath = missing",
		"[include]\npath = ~/inc\n[core]\nexcludesfile = /later",
	}
	for _, condition := range []string{
		"gitdir:~/Work/", "gitdir:~/work/", "gitdir/i:~/wORK/", "gitdir:./Work/", "gitdir:p/.git", "gitdir:p",
		"gitdir:" + home + "/*/p/", "gitdir:~/*/.git", "onbranch:topic/", "onbranch:topic", "onbranch:t*/x", "other:x",
		"hasconfig:remote.*.url:https://example.com/**", "hasconfig:remote.*.url:other",
	} {
		texts = append(texts, "[includeIf \""+condition+"\"]\npath = inc")
	}
	for _, text := range texts {
		write(t, home+"/.gitconfig", text)
		for dir, repo := range map[string]*Repo{r.Top: r, home: nil} {
			want := git(t, dir, "config", "--type=path", "--default=~/.config/git/ignore", "core.excludesFile")
			if got := configOf(t, repo).ExcludesFile; got != want {
				t.Errorf("%q in %s: got %q, want %q", text, dir, got, want)
			}
		}
	}
}

func TestConfigPrecedence(t *testing.T) {
	home := scratchHome(t)
	r := create(t, home+"/p")
	t.Setenv("GIT_CONFIG_NOSYSTEM", "0")
	t.Setenv("GIT_CONFIG_SYSTEM", home+"/system")
	t.Setenv("XDG_CONFIG_HOME", home+"/xdg")
	if got := configOf(t, r).ExcludesFile; got != home+"/xdg/git/ignore" {
		t.Errorf("default is %q", got)
	}
	for _, file := range []string{"system", "xdg/git/config", ".gitconfig", "global", "p/.git/config", "p/.git/config.worktree"} {
		write(t, filepath.Join(home, file), "[extensions]\nworktreeConfig\n[core]\nrepositoryFormatVersion=0\nexcludesFile=/"+file)
		if file == "global" {
			t.Setenv("GIT_CONFIG_GLOBAL", home+"/global")
		}
		if got, want := configOf(t, r).ExcludesFile, git(t, r.Top, "config", "core.excludesFile"); got != want || got != "/"+file {
			t.Errorf("after %s: got %q, want %q", file, got, want)
		}
	}
}

func TestIgnoreCase(t *testing.T) {
	r := create(t, scratchHome(t)+"/p")
	for _, value := range []string{"", "=", "=TRUE", "=Off", "=1", "=0", "=yes", "=false"} {
		write(t, r.GitDir+"/config", "[core]\nignoreCase"+value)
		if want := git(t, r.Top, "config", "--bool", "core.ignoreCase") == "true"; configOf(t, r).IgnoreCase != want {
			t.Errorf("ignoreCase%s: want %t", value, want)
		}
	}
}

func TestGitRunsOnlyAfterAChange(t *testing.T) {
	home := scratchHome(t)
	r := create(t, home+"/p")
	wrapGit(t, `: >"$HOME/ran"; exec "$GIT" "$@"`)
	t.Setenv("GIT_DIR", home+"/nowhere")
	t.Setenv("GIT_CONFIG", os.DevNull)
	write(t, home+"/.gitconfig", "[include]\npath=~/later\n[includeIf \"onbranch:b\"]\npath=b\n[includeIf \"hasconfig:remote.*.url:u\"]\npath=u")
	write(t, home+"/b", "[core]\nexcludesFile=/b")
	write(t, home+"/u", "[core]\nexcludesFile=/u")
	for _, change := range []struct{ file, text, want string }{
		{".config/git/config", "[core]\nexcludesFile=/xdg", "/xdg"},
		{"later", "[core]\nexcludesFile=/1", "/1"},
		{"later", "[core]\nexcludesFile=/2", "/2"},
		{"p/.git/HEAD", "ref: refs/heads/b\n", "/b"},
		{"p/.git/config", "[remote \"o\"]\nurl=u", "/u"},
		{"cache", `{"Files":[`, "/u"},
	} {
		write(t, filepath.Join(home, change.file), change.text)
		wantExcludes(t, r, change.want)
		must(t, os.Remove(home+"/ran"))
		if wantExcludes(t, r, change.want); stamp(home+"/ran") != "" {
			t.Errorf("git ran again after %s", change.file)
		}
	}
}

func TestOptionalExcludesFileAgreesWithGit(t *testing.T) { compareOptionalExcludesFile(t) }

func TestOptionalExcludesFileAgreesWithANewerGit(t *testing.T) {
	gittest.Need(t, 2, 52)
	compareOptionalExcludesFile(t)
}

func compareOptionalExcludesFile(t *testing.T) {
	home := scratchHome(t)
	r := create(t, home+"/p")
	write(t, r.Top+"/a", "")
	write(t, home+"/.gitconfig", "[core]\nexcludesFile=~/earlier\nexcludesFile=:(optional)~/ex")
	for _, file := range []string{"earlier", ".config/git/ignore", "ex"} {
		write(t, filepath.Join(home, file), "a\n#"+file)
		out, _ := exec.CommandContext(t.Context(), "git", "-C", r.Top, "check-ignore", "-v", "a").Output() // fails for no match
		want, _, _ := strings.Cut(string(out), ":")
		if got := configOf(t, r).ExcludesFile; got != want && (want != "" || stamp(got) != "") {
			t.Errorf("with %s: got %q, want %q", file, got, want)
		}
	}
}

func TestRepositoryThatGitWouldPassOver(t *testing.T) {
	home := scratchHome(t)
	r := create(t, home+"/p")
	wrapGit(t, `GIT_TEST_ASSUME_DIFFERENT_OWNER=1 exec "$GIT" "$@"`)
	write(t, r.GitDir+"/config", "[core]\nexcludesFile=/owned")
	wantExcludes(t, r, "/owned")
	write(t, r.GitDir+"/config", "[core]\nrepositoryFormatVersion=1\nexcludesFile=/new\n[extensions]\nfuture")
	wantExcludes(t, r, "/new")
}

func TestBrokenConfig(t *testing.T) {
	home := scratchHome(t)
	const broken = "\n[x \"\n?!\n"
	write(t, home+"/.gitconfig", broken)
	wantExcludes(t, nil, home+"/.config/git/ignore")
	write(t, home+"/.gitconfig", broken+"[core]\nexcludesfile=~/x\n[")
	wantExcludes(t, nil, home+"/x")

	write(t, home+"/inc", "[core]\nexcludesfile=/included")
	write(t, home+"/.gitconfig", "[include]\npath=inc")
	wantExcludes(t, nil, "/included")
	write(t, home+"/.gitconfig", "[include]\npath=inc"+broken)
	wantExcludes(t, nil, "/included")
	write(t, home+"/.gitconfig", "[include]\npath=other"+broken)
	if c, err := ReadConfig(t.Context(), nil, home, home+"/cache"); err == nil || !strings.Contains(err.Error(), "bad config line 3") {
		t.Errorf("with an include that git never read: %+v, %v", c, err)
	}
}

func TestWithoutAWorkingGit(t *testing.T) {
	home := scratchHome(t)
	r := create(t, home+"/p")
	wrapGit(t, "exit 127")
	write(t, r.GitDir+"/config", "[core]\nbare=false")
	wantExcludes(t, r, home+"/.config/git/ignore")
	write(t, home+"/.gitconfig", "[core]\nexcludesFile=/x")
	if c, err := ReadConfig(t.Context(), r, home, home+"/cache"); err == nil {
		t.Errorf("the setting went unread in silence: %+v", c)
	}
}

func BenchmarkConfig(b *testing.B) {
	home := scratchHome(b)
	r := create(b, home+"/p")
	write(b, home+"/.gitconfig", "[core]\nexcludesFile=~/x\n[alias]\n"+strings.Repeat("st = status --short\n", 40))
	b.Run("cached", func(b *testing.B) {
		for b.Loop() {
			configOf(b, r)
		}
	})
	b.Run("git", func(b *testing.B) {
		for b.Loop() {
			git(b, r.Top, "config", "core.excludesFile")
		}
	})
}
