package object

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

func TestIDText(t *testing.T) {
	ids := []ID{{}, EmptyTree}
	text, err := json.Marshal(ids)
	check(t, err)
	var back []ID
	check(t, json.Unmarshal(text, &back))
	if string(text) != `["","4b825dc642cb6eb9a060e54bf8d69288fbee4904"]` || !slices.Equal(back, ids) || Hash(Tree, nil) != EmptyTree {
		t.Errorf("%s reads back as %v", text, back)
	}
	for _, bad := range []string{"", "4b82", strings.Repeat("g", 40), strings.Repeat("a", 42)} {
		if _, err := ParseID(bad); err == nil {
			t.Errorf("ParseID(%q) succeeded", bad)
		}
	}
}

func TestHashStreamReadsExactly(t *testing.T) {
	r := strings.NewReader("hello, world")
	id, err := HashStream(r, 5)
	if err != nil || id.String() != git(t, newDB(t), "hello", "hash-object", "--stdin") || r.Len() != 7 {
		t.Errorf("got %v, %v with %d bytes left", id, err, r.Len())
	}
	if _, err := HashStream(r, 8); !errors.Is(err, ErrSizeChanged) {
		t.Errorf("short source: %v", err)
	}
}

func randomNames(count, maxParts int, parts ...string) []string {
	rng := rand.New(rand.NewPCG(1, 2))
	names := make([]string, count)
	for i := range names {
		for range 1 + rng.IntN(maxParts) {
			names[i] += parts[rng.IntN(len(parts))]
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func TestTreeAgreesWithMktree(t *testing.T) {
	var entries []Entry
	var listing strings.Builder
	for i, name := range randomNames(600, 4, "a", "a.", "-", "0", " ", "\n", "\xff", "漢") {
		e := Entry{name, []Mode{File, Dir, Executable, Dir, Symlink}[i%5], ID{1, byte(i)}}
		kind := Blob
		if e.Mode == Dir {
			kind = Tree
		}
		entries = append(entries, e)
		fmt.Fprintf(&listing, "%o %s %s\t%s\x00", e.Mode, kind, e.ID, name)
	}
	db := newDB(t)
	id := Hash(Tree, EncodeTree(entries))
	if want := git(t, db, listing.String(), "mktree", "-z", "--missing"); id.String() != want {
		t.Fatalf("tree is %s, git's is %s", id, want)
	}
	if back, err := db.ReadTree(id); err != nil || !slices.Equal(back, entries) {
		t.Errorf("tree reads back differently: %v", err)
	}
}

func TestDecodeTreeRefusesUnsafeTrees(t *testing.T) {
	trees := [][]Entry{
		{{Name: "a", Mode: Symlink}, {Name: "a.go", Mode: File}, {Name: "a", Mode: Dir}},
		{{Name: "a", Mode: File}, {Name: "a", Mode: Symlink}},
		{{Name: "a", Mode: 0o160000}},
	}
	for _, name := range []string{"", ".", "..", "a/b", "/", ".git", ".GIT", "git~1"} {
		trees = append(trees, []Entry{{Name: name, Mode: File}})
	}
	for _, entries := range trees {
		if _, err := DecodeTree(EncodeTree(entries)); !errors.Is(err, ErrCorrupt) {
			t.Errorf("%v: %v", entries, err)
		}
	}
}

func TestIsGitAliasAgreesWithFsck(t *testing.T) {
	db := newDB(t)
	b := db.NewBatch()
	b.Expect(asPack)
	blob := put(t, b, Blob, nil)
	names := map[ID]string{}
	for _, name := range randomNames(12000, 4, ".git", ".GiT", "git~1", "GIT~1", "git~2", ".g", "it", "İt", ".", " ", ":", `\`, "x",
		"\u200c", "\u200b", "\u202e", "\u206f", "\ufeff", "\ufffd", "\ufffe", "\xff", "\xc0\xae", "\xed\xa0\x80", "\x0egit") {
		names[put(t, b, Tree, EncodeTree([]Entry{{name, File, blob}}))] = name
	}
	check(t, b.Commit())
	out, _ := gitCommand(db, "fsck", "--strict", "--no-dangling").CombinedOutput()
	refused := map[string]bool{}
	for line := range strings.Lines(string(out)) {
		if before, _, ok := strings.Cut(line, ": hasDotgit"); ok {
			refused[before[len(before)-40:]] = true
		}
	}
	if len(refused) < 100 {
		t.Fatalf("git refused only %d names:\n%s", len(refused), out)
	}
	for id, name := range names {
		if got := IsGitAlias(name); got != refused[id.String()] {
			t.Errorf("IsGitAlias(%+q) = %v, unlike git", name, got)
		}
	}
}

func TestCommitRoundTrip(t *testing.T) {
	db := newDB(t)
	b := db.NewBatch()
	c := CommitData{Tree: put(t, b, Tree, nil)}
	for _, c.Message = range []string{"", "one\n", "\n\nparent x\n\nno newline"} {
		id := put(t, b, Commit, EncodeCommit(c))
		if back, err := db.ReadCommit(id); err != nil || back != c {
			t.Errorf("%+v reads back as %+v, %v", c, back, err)
		}
		c.Parent = id
	}
	c.Message = "a\x00b"
	check(t, db.SetRef("refs/tm/s/x", put(t, b, Commit, EncodeCommit(c))))
	check(t, b.Commit())
	fsck(t, db)
	if _, err := db.ReadTree(c.Parent); !errors.Is(err, ErrCorrupt) {
		t.Errorf("a commit read as a tree: %v", err)
	}
}

func TestOddGitFilesPassFsck(t *testing.T) {
	db := newDB(t)
	b := db.NewBatch()
	hostile := put(t, b, Blob, []byte("[submodule \"../x\"]\npath = -a\nurl = -b\nupdate = !c\n"))
	unparsable := put(t, b, Blob, []byte("["+strings.Repeat("x", 5000)))
	folder := put(t, b, Tree, EncodeTree([]Entry{{"x", File, hostile}}))
	for _, e := range []Entry{{"", File, hostile}, {"", File, unparsable}, {"", Symlink, hostile}, {"", Dir, folder}} {
		for _, e.Name = range []string{".gitmodules", "GITMOD~1", ".gitattributes", ".gitignore", ".mailmap"} {
			tree := put(t, b, Tree, EncodeTree([]Entry{e}))
			id := put(t, b, Commit, EncodeCommit(CommitData{Tree: tree}))
			check(t, db.SetRef("refs/tm/s/"+id.String(), id))
		}
	}
	check(t, b.Commit())
	fsck(t, db)
	git(t, db, "", "gc", "-q")
	fsck(t, db)
	git(t, db, "", "config", "--remove-section", "fsck")
	if gitCommand(db, "fsck", "--strict").Run() == nil {
		t.Error("these files pass even without the settings")
	}
}

func TestInitMendsAndStaysPrivate(t *testing.T) {
	db := Open(filepath.Join(t.TempDir(), "a", "shadow.git"))
	defer db.Close()
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			if err := Init(db.Dir()); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	check(t, os.Truncate(db.path("HEAD"), 0))
	check(t, os.Remove(db.path("config")))
	check(t, Init(db.Dir()))
	history(t, db, 40, 100)
	for range 2 {
		check(t, filepath.Walk(db.Dir(), func(path string, info fs.FileInfo, err error) error {
			if err == nil && info.Mode().Perm()&0o077 != 0 {
				t.Errorf("%s has mode %v", path, info.Mode())
			}
			return err
		}))
		git(t, db, "", "gc", "-q")
	}
}
