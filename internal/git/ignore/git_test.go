package ignore

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"timemachine/internal/git/gitcmd"
	"timemachine/internal/git/gitrepo"
	"timemachine/internal/testkit/gittest"
	"timemachine/internal/testkit/short"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, file, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(file), 0o700))
	must(t, os.WriteFile(file, []byte(text), 0o600))
}

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	out, err := gitcmd.Run(t.Context(), dir, nil, args...)
	must(t, err)
	return string(out)
}

// scratchRepo makes a repository whose global excludes file is home/git/ignore.
func scratchRepo(t *testing.T) (repo *gitrepo.Repo, home string) {
	home = short.TempDir(t)
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", home)
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	git(t, home, "init", "p")
	repo, _ = gitrepo.At(home + "/p")
	return repo, home
}

func configOf(t *testing.T, repo *gitrepo.Repo, home string) gitrepo.Config {
	config, err := gitrepo.ReadConfig(t.Context(), repo, home, home+"/cache")
	must(t, err)
	return config
}

// covered walks a project top down, as the scanner does.
func covered(t *testing.T, root, dir string, rules *Rules) (files []string) {
	text, err := ReadFile(Git, filepath.Join(root, dir, ".gitignore"))
	must(t, err)
	if text != "" {
		rules = rules.With(Source{Git, dir, text})
	}
	entries, err := os.ReadDir(filepath.Join(root, dir))
	must(t, err)
	for _, e := range entries {
		switch name := path.Join(dir, e.Name()); {
		case name == ".git", rules.Match(name, e.IsDir()) != Covered:
		case e.IsDir():
			files = append(files, covered(t, root, name, rules)...)
		default:
			files = append(files, name)
		}
	}
	return files
}

func randomRules(random *rand.Rand) string {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	text := pick("", "", "\ufeff")
	for range random.IntN(6) {
		line := pick("", "", "", "", "/", "**/")
		for i := range 1 + random.IntN(5)/2 {
			if i > 0 {
				line += pick("/", "/", "/", "/", "/**/", "/**/", `\/`, `/**\/`, "//")
			}
			for range 1 + random.IntN(4)/2 {
				atom := pick("a", "a", "b", "b", "c", "C", ".o", "*", "*", "*", "?", "**", "")
				if random.IntN(4) == 0 {
					atom = pick("[ab]", "[!a]", "[^b]", "[a-c]", "[A-C]", "[C]", "[c-a]", "[]a]", "[a-]", `[\]-b]`, `[+-\c]`, "[a/]",
						"[[:alpha:]]", "[[:upper:]]", "[[:punct:][:space:]]", "[[:bad:]]", "[[:]", "[[::]]", "[[:a]", "[a-b-]", "[", "]", "-",
						`\`, `\\`, `\*`, `\ `, `\a`, `\C`, `\#`, `\!`, "#", "!", " ", "é", "\x00", "***")
				}
				line += atom
			}
		}
		text += pick("", "", "!") + line + pick("", "", "", "/") + pick("\n", "\n", "\r\n", "  \n")
	}
	return strings.TrimSuffix(text, pick("", "\n"))
}

func TestRandomRulesAgreeWithGit(t *testing.T) { compareRandomRules(t) }

// Git 2.52 changed how patterns are matched.
func TestRandomRulesAgreeWithANewerGit(t *testing.T) {
	gittest.Need(t, 2, 52)
	compareRandomRules(t)
}

func compareRandomRules(t *testing.T) {
	repo, home := scratchRepo(t)
	for _, dir := range []string{"", "a", "b", "a/a", "a/b", "a/b/a", "a/b/a/b", "b/C", "ab/b"} {
		for _, name := range []string{"c", "a.o", "B.O", "ba", "bc", "aab", "a ", " ", "*", "#a", "!b", "]", "-", "[", `a\`, "é"} {
			write(t, filepath.Join(repo.Top, dir, name), "")
		}
	}
	untracked := func(dir string) []string {
		out := git(t, dir, "-c", "core.excludesFile="+home+"/git/ignore", "ls-files", "-zo", "--exclude-standard")
		return strings.FieldsFunc(out, func(c rune) bool { return c == 0 })
	}
	settings := configOf(t, repo, home)

	random := rand.New(rand.NewPCG(1, 2))
	for round := range short.Cases(400) {
		settings.IgnoreCase = round%3 == 0
		config := fmt.Sprintf("[core]\nignoreCase=%t\n", settings.IgnoreCase)
		write(t, repo.GitDir+"/config", config)
		for _, file := range []string{"git/ignore", "p/.git/info/exclude", "p/.gitignore", "p/a/.gitignore", "p/a/b/.gitignore", "p/b/C/.gitignore"} {
			text := randomRules(random)
			write(t, filepath.Join(home, file), text)
			config += fmt.Sprintf("%s: %q\n", file, text)
		}
		for _, root := range []string{repo.Top, repo.Top + "/a/b"} {
			want := untracked(root)
			if root != repo.Top && len(want) == 0 {
				continue // an ignored root is treated otherwise on purpose
			}
			base, err := LoadBase(root, repo, settings, nil)
			must(t, err)
			got := covered(t, root, "", New(base))
			for _, name := range slices.Concat(got, want) {
				if slices.Contains(got, name) != slices.Contains(want, name) {
					t.Fatalf("round %d, root %s: git covers %q: %t\n%s", round, root, name, slices.Contains(want, name), config)
				}
			}
		}
	}
}

func TestStarsAfterLiteralAreReadAsTheSnapshotsGitDid(t *testing.T) {
	for before252, want := range map[bool]Verdict{true: ByGit, false: Covered} {
		base, err := LoadBase(t.TempDir(), nil, gitrepo.Config{Before252: before252}, nil)
		must(t, err)
		stored, err := base.MarshalJSON()
		must(t, err)
		must(t, base.UnmarshalJSON(stored))
		rules := New(base).With(Source{Git, "", "foo**/bar"})
		for name, want := range map[string]Verdict{"foobar": want, "foo/x/bar": want, "food/bar": ByGit} {
			if got := rules.Match(name, false); got != want {
				t.Errorf("before 2.52: %t, %s: got %d, want %d", before252, name, got, want)
			}
		}
	}
}

func TestProjectInsideIgnoredFolder(t *testing.T) {
	repo, home := scratchRepo(t)
	root := repo.Top + "/tmp/project"
	for _, name := range []string{"a.go", "a.log", "src/b.go", "out/c.go"} {
		write(t, filepath.Join(root, name), "")
	}
	for _, rule := range []string{"tmp/", "/tmp/*", "tmp/**", "*"} {
		write(t, repo.Top+"/.gitignore", rule+"\n*.log\n**/out/*")
		base, err := LoadBase(root, repo, configOf(t, repo, home), nil)
		must(t, err)
		if got := covered(t, root, "", New(base)); !slices.Equal(got, []string{"a.go", "src/b.go"}) {
			t.Errorf("under %q: covered %q", rule, got)
		}
	}
}

func TestBaseWithAndWithoutRepository(t *testing.T) {
	repo, home := scratchRepo(t)
	root := repo.Top + "/sub"
	write(t, home+"/dotfiles/ignore", "*.swp")
	must(t, os.Symlink(home+"/dotfiles", home+"/git"))
	for _, r := range []*gitrepo.Repo{repo, nil} {
		base, err := LoadBase(root, r, configOf(t, r, home), []string{"/x", "y"})
		must(t, err)
		rules := New(base)
		for name, want := range map[string]Verdict{"d/a.swp": ByGit, "x": ByOwn, "d/x": Covered, "d/y": ByOwn} {
			if got := rules.Match(name, false); got != want {
				t.Errorf("repo %v, %s: got %d, want %d", r, name, got, want)
			}
		}
	}
}
