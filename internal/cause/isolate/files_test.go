package isolate

import (
	"fmt"
	"math/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/session/timeline"
	"timemachine/internal/testkit/short"
)

// listing prints every name with its kind and mode, and every file's bytes.
const listing = `find . -name .git -prune -o -exec ls -ld {} + | awk '{print substr($1,1,10), $9, $11}' | sort; ` +
	`find . -name .git -prune -o -type f -exec cksum {} + | sort`

func TestEveryStateIsSeenExactly(t *testing.T) {
	inBothModes(t, func(p *project) {
		random := rand.New(rand.NewSource(1))
		p.write(".gitignore", "deps\n", "deps/lib/x", "dependency", "deps/y", "other")
		var snaps []*snapshot.Snapshot
		var want []string
		for range short.Cases(15) {
			for range 4 {
				path := p.Root
				for range 1 + random.Intn(3) {
					if info, err := os.Lstat(path); err != nil || !info.IsDir() {
						check(p, makeFolder(path))
					}
					path = filepath.Join(path, string(rune('a'+random.Intn(3))))
				}
				check(p, os.RemoveAll(path))
				switch random.Intn(6) {
				case 0:
					check(p, os.Symlink("b", path))
				case 1:
					check(p, os.Mkdir(path, 0o750))
				case 2, 3, 4:
					check(p, os.WriteFile(path, fmt.Append(nil, random.Int()), []os.FileMode{0o644, 0o700, 0o444}[random.Intn(3)]))
				}
			}
			snaps, want = append(snaps, p.snap()), append(want, p.sh(listing))
		}
		s := p.plan(Options{})
		vandal := "; rm -rf a deps/lib; echo junk >> deps/y; mkdir -p new/locked; touch new/locked/f; chmod 500 new/locked"
		for _, i := range random.Perm(len(snaps)) {
			p.expect(s, snaps[i], listing+vandal, want[i])
		}
		if got := p.sh(listing); got != want[len(want)-1] {
			p.Errorf("the project changed:\n%s", got)
		}
	})
}

func TestWhatTheSnapshotWouldNotHaveHeldStays(t *testing.T) {
	inBothModes(t, func(p *project) {
		p.write(".gitignore", ".env\n", "sub/conf", "old\n")
		p.sh("chmod 555 sub")
		past := p.snap()
		p.sh("chmod 755 sub")
		p.write(".gitignore", "conf\n", ".env", "KEY\n", "sub/conf", "new\n", "pkg/m.py", "", "pkg/__pycache__/m.pyc", "")
		s := p.plan(Options{})
		p.expect(s, past, "cat .env sub/conf; ls; ls -ld sub | cut -c1-10", "KEY\nold\nsub\ndr-xr-xr-x\n")
	})
}

func TestFolderUserAndPaths(t *testing.T) {
	inBothModes(t, func(p *project) {
		p.write("sub/f", "old\n", "../beside", "beside\n")
		p.sh(`mkdir node_modules; ln -s "$PWD/sub" node_modules/abs; ln -s ../sub node_modules/rel; ln -s ../beside out; ln -s "$PWD/sub/f" own`)
		past := p.snap()
		p.write("sub/f", "new\n", "later/f", "")
		p.sh("rm own")
		p.Setenv("FIXTURE", p.Root+"/sub/f")
		s := p.plan(Options{})
		p.expect(s, past, `cat node_modules/*/f own "$FIXTURE" out`, "old\nold\nold\nold\nbeside\n")
		got, err := s.Run(p.Context(), past, "sub", "pwd; id -u >&2; exit 7")
		if want := fmt.Sprintf("%s/sub\n%d\n", p.Root, os.Geteuid()); err != nil || got.Output != want || got.Exit != 7 || got.Disturbed {
			p.Errorf("got %+v, %v; want %q", got, err, want)
		}
		if _, err := s.Run(p.Context(), past, "later", "true"); err == nil || !strings.Contains(err.Error(), p.Root+"/later") {
			p.Errorf("a folder made since: %v", err)
		}
	})
}

func TestCopyRefusesWhatLeadsBack(t *testing.T) {
	p := newProject(t, Copy)
	p.write("src/f", "", "node_modules/f", "", ".venv/lib/python3/site-packages/a.pth", p.Root+"/src\n")
	p.sh(`ln -s ../src node_modules/self; ln -s "$PWD" ../alias; touch 'a b'; ln -s "$PWD/a b" ../odd`)
	for _, c := range []struct {
		line, link string
		code       int
	}{
		{"cd " + p.Root + " && make", "", 0},
		{"cat " + filepath.Dir(p.Root) + "/odd", "", fail.CodeRefused},
		{"cat " + p.Root + "2/f /usr" + p.Root, "", 0},
		{"true", "src", fail.CodeRefused},
		{"true", "node_modules", fail.CodeRefused},
		{"true", ".venv", fail.CodeRefused},
		{"true", "absent", fail.CodeUsage},
		{"true", "../alias", fail.CodeUsage},
	} {
		if _, err := Plan(p.Store, Options{Copy: true, Link: strings.Fields(c.link)}, c.line); fail.Code(err) != c.code {
			t.Errorf("%+v: %v", c, err)
		}
	}
	p.write("../env/lib/python3.12/site-packages/__editable___a_finder.py", "MAPPING = {'a': '"+p.Root+"/src'}")
	t.Setenv("VIRTUAL_ENV", filepath.Dir(p.Root)+"/env")
	if _, err := Plan(p.Store, Options{Copy: true}, "pytest"); fail.Code(err) != fail.CodeRefused {
		t.Errorf("an editable install outside: %v", err)
	}
}

func TestLinkIsShared(t *testing.T) {
	p := newProject(t, Copy)
	p.write("node_modules/f", "a\n")
	p.expect(p.plan(Options{Link: []string{"node_modules/"}}), p.snap(), "echo b >> node_modules/f", "")
	if got := p.sh("cat node_modules/f"); got != "a\nb\n" {
		t.Errorf("got %q", got)
	}
}

func TestAChangeToTheProjectIsRecorded(t *testing.T) {
	p := newProject(t, Copy)
	p.write("f", "a")
	p.sh(`ln -s "$PWD" "$HOME/way"`)
	s, session := p.plan(Options{}), timeline.At(p.Store, "s1")
	s.Guarded = false // as on macOS
	check(t, s.RecordChanges(t.Context(), session))
	if !p.run(s, p.snap(), "cd; echo b > way/f").Disturbed {
		t.Error("the run is not marked as disturbed")
	}
	check(t, s.RecordChanges(t.Context(), session))
	steps, err := session.Steps()
	check(t, err)
	if last := steps[len(steps)-1]; last.Kind != timeline.External || last.FilesTotal != 1 {
		t.Errorf("the last step is %+v", last)
	}
}

func TestHooksInsideGetAStoreThatVanishes(t *testing.T) {
	inBothModes(t, func(p *project) {
		p.Setenv("TM_STORE_DIR", filepath.Dir(p.Dir))
		got := p.run(p.plan(Options{}), p.snap(), `mkdir "$TM_STORE_DIR" && printf %s "$TM_STORE_DIR"`)
		if got.Exit != 0 || !snapshot.Within(got.Output, p.Path("tmp")) || disk.Exists(got.Output) {
			p.Errorf("got %+v", got)
		}
	})
}

func BenchmarkRun(b *testing.B) {
	for _, files := range []int{100, 10000} {
		for _, mode := range []string{Overlay, Copy} {
			b.Run(fmt.Sprint(mode, files), func(b *testing.B) {
				p := newProject(b, mode)
				for i := range files {
					p.write(fmt.Sprintf("d%d/f%d", i/100, i), "x")
				}
				past := p.snap()
				p.write("d0/f0", "y")
				s := p.plan(Options{})
				p.run(s, past, "true")
				for b.Loop() {
					p.run(s, past, "true")
				}
			})
		}
	}
}
