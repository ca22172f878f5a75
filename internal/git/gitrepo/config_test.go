package gitrepo

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestExcludesFileAgreesWithGit(t *testing.T) {
	home := scratchHome(t)
	r := create(t, home+"/Work/p")
	commit(t, r.Top)
	git(t, r.Top, "checkout", "-b", "topic/x")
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
		"[include]\npath = inc\npath = missing",
		"[include]\npath = ~/inc\n[core]\nexcludesfile = /later",
	}
	for _, condition := range []string{
		"gitdir:~/Work/", "gitdir:~/work/", "gitdir/i:~/wORK/", "gitdir:./Work/", "gitdir:p/.git", "gitdir:p",
		"gitdir:" + home + "/*/p/", "gitdir:~/*/.git", "onbranch:topic/", "onbranch:topic", "onbranch:t*/x", "other:x",
	} {
		texts = append(texts, "[includeIf \""+condition+"\"]\npath = inc")
	}
	for _, text := range texts {
		write(t, home+"/.gitconfig", text)
		for dir, repo := range map[string]*Repo{r.Top: r, home: nil} {
			want := git(t, dir, "config", "--type=path", "--default=~/.config/git/ignore", "core.excludesFile")
			if repo != nil && want != "" && !filepath.IsAbs(want) {
				want = filepath.Join(r.Top, want)
			}
			if got := ExcludesFile(repo, home); got != want {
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
	if got := ExcludesFile(r, home); got != home+"/xdg/git/ignore" {
		t.Errorf("default is %q", got)
	}
	for _, file := range []string{"system", "xdg/git/config", ".gitconfig", "global", "p/.git/config", "p/.git/config.worktree"} {
		write(t, filepath.Join(home, file), "[extensions]\nworktreeConfig\n[core]\nrepositoryFormatVersion=0\nexcludesFile=/"+file)
		if file == "global" {
			t.Setenv("GIT_CONFIG_GLOBAL", home+"/global")
		}
		if got, want := ExcludesFile(r, home), git(t, r.Top, "config", "core.excludesFile"); got != want || got != "/"+file {
			t.Errorf("after %s: got %q, want %q", file, got, want)
		}
	}
}

func TestIgnoreCase(t *testing.T) {
	r := create(t, scratchHome(t)+"/p")
	for _, value := range []string{"", "=", "=TRUE", "=Off", "=1", "=0", "=yes", "=false"} {
		write(t, r.GitDir+"/config", "[core]\nignoreCase"+value)
		if want := git(t, r.Top, "config", "--bool", "core.ignoreCase") == "true"; r.IgnoreCase() != want {
			t.Errorf("ignoreCase%s: want %t", value, want)
		}
	}
}

func TestBrokenConfigIsReadAsFarAsItGoes(t *testing.T) {
	home := scratchHome(t)
	write(t, home+"/.gitconfig", "[include]\n"+strings.Repeat("path=.gitconfig\n", 50)+"[x \"\n?!\n[core]\nexcludesfile=/x\n[")
	if got := ExcludesFile(nil, home); got != "/x" {
		t.Errorf("got %q", got)
	}
}

func BenchmarkExcludesFile(b *testing.B) {
	home := scratchHome(b)
	r := create(b, home+"/p")
	write(b, home+"/.gitconfig", "[core]\nexcludesFile=~/x\n[alias]\n"+strings.Repeat("st = status --short\n", 40))
	b.Run("native", func(b *testing.B) {
		for b.Loop() {
			ExcludesFile(r, home)
		}
	})
	b.Run("git", func(b *testing.B) {
		for b.Loop() {
			git(b, r.Top, "config", "core.excludesFile")
		}
	})
}
