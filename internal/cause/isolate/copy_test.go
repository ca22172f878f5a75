package isolate

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	git    = "git -c user.name=t -c user.email=t@example.com -c protocol.file.allow=always "
	commit = git + "commit -q --allow-empty -m x"
)

func TestGitWorksAndIsNotWritten(t *testing.T) {
	for name, c := range map[string]struct{ setup, prefix string }{
		"own":      {"git init -q -b side", ""},
		"above":    {"git init -q -b side ..; echo /my* > ../.gitignore; git add ../.gitignore", "app,1/"},
		"worktree": {`git init -q ../main; here=$PWD; cd ../main; ` + commit + `; git worktree add -q -b side "$here"`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			inBothModes(t, func(p *project) {
				p.sh(c.setup)
				p.write("f", "x")
				head := strings.TrimSpace(p.sh("git add f; " + commit + "; git tag v1; git rev-parse HEAD"))
				past := p.snap()
				p.write("later", "y", "staged", "z")
				p.sh(`git add later; ` + commit + `; git tag v2; git add staged; git remote add origin "$(git rev-parse --absolute-git-dir)"`)
				const state = `cd "$(git rev-parse --git-common-dir)"; find . -type f -exec cksum {} + | sort; find . -newer "$HOME/mark"`
				before := p.sh(`touch "$HOME/mark"; ` + state)
				s := p.plan(Options{Head: head})
				if p.mode == Copy {
					s.Guarded = false // the repository must be safe without
				}
				p.run(s, past, "git hash-object -w f; git tag v3; "+commit+"; git gc -q")
				if p.mode == Copy {
					p.run(s, past, "git push origin HEAD:refs/heads/pushed")
					const ask = "git describe --tags; git branch --show-current; git rev-parse --show-prefix; git ls-files; git status -s"
					p.expect(s, past, ask, "v1\nside\n"+c.prefix+"\nf\n")
					got, err := s.RunAt(p.Context(), p.snap(), strings.Repeat("1", 40), "", ask)
					if want := "v2\nside\n" + c.prefix + "\nf\nlater\nstaged\nA  staged\n"; err != nil || got.Output != want {
						p.Errorf("at a commit that is gone: %q, %v", got.Output, err)
					}
				}
				if after := p.sh(state); after != before {
					p.Errorf("before:\n%s\nafter:\n%s", before, after)
				}
			})
		})
	}
}

func TestASubmoduleStandsWhereItStood(t *testing.T) {
	p := newProject(t, Copy)
	p.sh("git init -q; git init -q ../lib; (cd ../lib; " + commit + "; git tag v1); " + git + "submodule -q add ../lib lib; " + commit)
	head, past := p.Head(), p.snap()
	p.sh("(cd lib; " + commit + "; git tag v2); git add lib; " + commit)
	p.expect(p.plan(Options{Head: head}), past, "git -C lib describe --tags; git status -s", "v1\n")
}

func TestEverySpellingOfTheProjectLeadsToTheCopy(t *testing.T) {
	p := newProject(t, Copy)
	p.write("sub/f", "old\n", "show.sh", "cat "+p.Root+"/sub/f", "../app,1 2/f", "beside\n")
	p.sh(`ln -s "$PWD" "$HOME/my app"; ln -s "$PWD/sub" ../short`)
	past := p.snap()
	p.write("sub/f", "new\n")
	s, above := p.plan(Options{}), filepath.Dir(p.Root)
	lines := []string{
		"cd " + p.Root + "/sub && cat f", `cat "` + p.Root + `"/sub/*`, "F=" + p.Root + "; cat $F/sub/f", "sh show.sh",
		`cat ~/my\ app/sub/f`, `cat "$HOME"/'my app'/sub/f`, `cat "${HOME}/my app/sub/f"`, `sh -c "cat \"$HOME/my app\"/sub/f"`,
		"cat " + above + "/short/f", "cat " + above + "//app,1/../app,1/sub/f",
	}
	p.expect(s, past, strings.Join(lines[:4], "; cd "+p.Root+"; ")+"; "+strings.Join(lines[4:], "; "), strings.Repeat("old\n", len(lines)))
	p.expect(s, past, "cd "+p.Root+"/sub; pwd", p.Root+"/sub\n")
	if line := "cat '" + p.Root + " 2/f' /usr" + p.Root; moveLine(line, "", p.Root, "/copy") != line {
		t.Errorf("another folder's path was moved: %s", moveLine(line, "", p.Root, "/copy"))
	}
	if _, err := os.Lstat(s.mirror.temp); err == nil {
		t.Errorf("%s is left behind", s.mirror.temp)
	}
}

func TestTheGuardStopsWritesToTheProjectAlone(t *testing.T) {
	p := newProject(t, Copy)
	p.write("f", "a")
	p.sh(`git init -q ..; ln -s "$PWD" "$HOME/way"`)
	t.Setenv("TMPDIR", filepath.Dir(p.Root))
	s := p.plan(Options{})
	if !s.Guarded {
		t.Skip(s.Guard())
	}
	before := p.sh(listing)
	p.expect(s, p.snap(), `mkdir d && mv f d && rm "$(mktemp)" && cd && echo b > kept && cd -P way && `+
		`for try in 'echo b > f' 'rm f' 'mv f g' 'mkdir d' 'truncate -s0 f' 'echo b >> ../.git/config'; do `+
		`sh -c "$try" 2>/dev/null && echo "$try"; done; cat f`, "a")
	if p.sh(listing) != before {
		t.Error("the project changed")
	}
}
