package store

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"timemachine/internal/base/fail"
	"timemachine/internal/engine/settings"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func scratch(t *testing.T) (s settings.Settings, root string) {
	home := Resolve(t.TempDir())
	dir := filepath.Join(home, ".claude", "time-machine")
	return settings.Settings{Home: home, Dir: dir, StoreDir: dir}, filepath.Join(home, "project")
}

func put(t *testing.T, name, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(name), 0o755))
	must(t, os.WriteFile(name, []byte(text), 0o644))
}

func TestRacingCreatorsMakeOneStore(t *testing.T) {
	s, root := scratch(t)
	if _, err := Open(s, root); !errors.Is(err, ErrNone) {
		t.Fatalf("Open before Create: %v", err)
	}
	var creators sync.WaitGroup
	for range 8 {
		creators.Go(func() {
			if _, err := Create(s, root); err != nil {
				t.Error(err)
			}
		})
	}
	creators.Wait()
	if entries, _ := os.ReadDir(s.StoreDir); len(entries) != 1 {
		t.Errorf("the store's parent holds %v", entries)
	}
}

func TestAnyRootGetsAFolderOfItsOwn(t *testing.T) {
	s, _ := scratch(t)
	seen := map[string]bool{}
	for _, root := range []string{"/", "/a/app", "/b/app", "/a/caf\xe9", "/a/\"q\n", "/a/" + strings.Repeat("語", 85)} {
		st, err := Create(s, root)
		must(t, err)
		if got, err := RootOf(st.Dir); got != root || seen[st.Dir] || !utf8.ValidString(st.Dir) {
			t.Errorf("%q is kept in %q, which names %q (%v)", root, st.Dir, got, err)
		}
		seen[st.Dir] = true
	}
}

func TestAFolderThatIsNotOursIsRefused(t *testing.T) {
	for marker, why := range map[string]string{
		``:                 "another tool",
		`{"tool":"other"}`: "another tool",
		`{"tool":"time-machine","format":2,"root":"/x"}`: "newer format",
		`{"tool":"time-machine","format":1,"root":"/x"}`: "history of /x",
	} {
		s, root := scratch(t)
		put(t, At(s, root).Path(markerName), marker)
		if _, err := Create(s, root); fail.Code(err) != fail.CodeRefused || !strings.Contains(err.Error(), why) {
			t.Errorf("marker %q: %v", marker, err)
		}
	}
}

func TestTheStoreNeverLandsInTheProject(t *testing.T) {
	s, root := scratch(t)
	put(t, filepath.Join(root, "file"), "")
	must(t, os.Symlink(root, root+"-alias"))
	for dir, off := range map[string]bool{root: true, root + "/x": true, root + "-alias/x": true, root + "-beside": false} {
		s.StoreDir = dir
		if st := At(s, root); (st.Off != "") != off || inside(Resolve(st.Dir), root) {
			t.Errorf("storeDir %s: kept in %s, off %q", dir, st.Dir, st.Off)
		}
	}
	s.StoreDir = s.Dir
	if _, err := Create(s, filepath.Dir(s.Dir)); err == nil || !strings.Contains(err.Error(), "no folder outside") {
		t.Errorf("a project around the settings folder: %v", err)
	}
}

func TestFindRoot(t *testing.T) {
	s, _ := scratch(t)
	at := func(path string) string { return filepath.Join(s.Home, path) }
	for _, repo := range []string{".", "repo", "repo/inner"} {
		put(t, at(repo+"/.git/HEAD"), "ref: refs/heads/main\n")
		must(t, os.Mkdir(at(repo+"/.git/objects"), 0o755))
		must(t, os.Mkdir(at(repo+"/.git/refs"), 0o755))
	}
	put(t, at("repo/.git/worktrees/w/HEAD"), "ref: refs/heads/w\n")
	put(t, at("repo/.git/worktrees/w/commondir"), "../..\n")
	put(t, at("repo/w/.git"), "gitdir: "+at("repo/.git/worktrees/w")+"\n")
	_, err := Create(s, at("repo/recorded"))
	must(t, err)
	must(t, os.Symlink(at("repo/inner"), at("alias")))
	for _, c := range []struct{ workspace, dir, want string }{
		{"", "plain/deep", "plain/deep"},
		{"", "repo/a/b", "repo"},
		{"", "alias/a", "repo/inner"},
		{"", "repo/recorded/a", "repo/recorded"},
		{"", "repo/w/a", "repo/w"},
		{at("repo"), "repo/inner/a", "repo"},
		{at("repo"), "repo/w/a", "repo/w"},
		{at("repo"), "repo2", "repo2"},
	} {
		s.Workspace = c.workspace
		if got := FindRoot(s, at(c.dir)); got != at(c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestRel(t *testing.T) {
	for _, c := range []struct {
		root, path, want string
		ok               bool
	}{
		{"/p", "/p", "", true}, {"/p", "/p/a/b", "a/b", true}, {"/p", "/p2/a", "", false},
		{"/p", "", "", false}, {"/", "/a", "a", true}, {"/", "", "", false},
	} {
		if got, ok := (&Store{Root: c.root}).Rel(c.path); got != c.want || ok != c.ok {
			t.Errorf("%+v: got %q, %v", c, got, ok)
		}
	}
}

func TestARestoreIsUnfinishedOnlyOnceNobodyWorksOnIt(t *testing.T) {
	st, err := Create(scratch(t))
	must(t, err)
	lock, err := st.Lock(t.Context())
	must(t, err)
	put(t, st.JournalFile(), "{}")
	during := st.Unfinished()
	must(t, lock.Close())
	if during || !st.Unfinished() {
		t.Errorf("unfinished while locked: %v; afterwards: %v", during, st.Unfinished())
	}
}

func TestTroubleIsBoundedAndNewestFirst(t *testing.T) {
	st, err := Create(scratch(t))
	must(t, err)
	for i := range 300 {
		st.Report(strconv.Itoa(i) + strings.Repeat(" x", 1000))
	}
	troubles, err := st.Troubles(time.Time{}, 2)
	must(t, err)
	if len(troubles) != 2 || !strings.HasPrefix(troubles[0].Message, "299 ") || !strings.HasPrefix(troubles[1].Message, "298 ") {
		t.Errorf("got %.30v", troubles)
	}
	if info, err := os.Stat(st.Path(troubleName)); err != nil || info.Size() > maxTroubleSize+2*maxMessage {
		t.Errorf("the log is %v (%v)", info, err)
	}
	if later, _ := st.Troubles(time.Now().Add(time.Minute), 2); len(later) > 0 {
		t.Errorf("trouble from the future: %.30v", later)
	}
}
