package patch

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
)

type entry struct {
	mode object.Mode
	data string
}

type tree map[string]entry

func text(data string) entry { return entry{object.File, data} }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// changesOf stores both trees and lists what differs, with renames found.
func changesOf(t testing.TB, before, after tree) (*object.DB, []snapshot.Change) {
	t.Helper()
	dir := t.TempDir()
	must(t, object.Init(dir))
	db := object.Open(dir)
	t.Cleanup(func() { must(t, db.Close()) })
	batch := db.NewBatch()
	store := func(e entry) snapshot.File {
		if e.mode == 0 {
			return snapshot.File{}
		}
		id, err := batch.Put(object.Blob, []byte(e.data))
		must(t, err)
		return snapshot.File{Mode: e.mode, ID: id, Perm: fs.FileMode(e.mode & 0o777)}
	}
	both := tree{}
	maps.Copy(both, before)
	maps.Copy(both, after)
	var changes []snapshot.Change
	for _, name := range slices.Sorted(maps.Keys(both)) {
		if before[name] != after[name] {
			changes = append(changes, snapshot.Change{Path: name, Old: store(before[name]), New: store(after[name])})
		}
	}
	must(t, batch.Commit())
	changes, err := FindRenames(db, changes)
	must(t, err)
	return db, changes
}

func writeTree(t *testing.T, files tree) string {
	t.Helper()
	dir := t.TempDir()
	for name, e := range files {
		name = filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(name), 0o755))
		if e.mode == object.Symlink {
			must(t, os.Symlink(e.data, name))
		} else {
			must(t, os.WriteFile(name, []byte(e.data), fs.FileMode(e.mode&0o777)))
		}
	}
	return dir
}

func readTree(t *testing.T, dir string) tree {
	t.Helper()
	files := tree{}
	must(t, filepath.Walk(dir, func(name string, info fs.FileInfo, err error) error {
		if err != nil || info.IsDir() {
			return err
		}
		if info.Mode()&fs.ModeSymlink != 0 {
			target, err := os.Readlink(name)
			files[name[len(dir)+1:]] = entry{object.Symlink, target}
			return err
		}
		data, err := os.ReadFile(name)
		e := text(string(data))
		if info.Mode()&0o100 != 0 {
			e.mode = object.Executable
		}
		files[name[len(dir)+1:]] = e
		return err
	}))
	return files
}

// expectApplies has git apply the patch to start, which must give want.
func expectApplies(t *testing.T, patch []byte, start, want tree, flags ...string) {
	t.Helper()
	cmd := exec.Command("git", append([]string{"apply", "--whitespace=nowarn"}, flags...)...)
	cmd.Dir, cmd.Stdin = writeTree(t, start), bytes.NewReader(patch)
	cmd.Env = []string{"HOME=" + t.TempDir(), "GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + filepath.Dir(cmd.Dir)}
	if out, err := cmd.CombinedOutput(); err != nil || len(out) > 0 {
		t.Fatalf("git apply: %v\n%s\n%.3000s", err, out, patch)
	}
	got := readTree(t, cmd.Dir)
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(got)), maps.Keys(want)) {
		if got[name] != want[name] {
			t.Fatalf("%q is %o %.200q, want %o %.200q\n%.3000s", name, got[name].mode, got[name].data, want[name].mode, want[name].data, patch)
		}
	}
}

func render(t *testing.T, db *object.DB, changes []snapshot.Change, options Options) []byte {
	t.Helper()
	var out bytes.Buffer
	must(t, Write(&out, db, changes, options))
	return out.Bytes()
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func randomLines(r *rand.Rand, n int) string {
	var b strings.Builder
	for range n {
		b.WriteString(pick(r, "", "-- a/x", "++ b/x", "@@ -1 +1 @@", `\ x`, "diff --git a/x b/x", "\xff ", fmt.Sprint(r.Uint64()), fmt.Sprint(r.Uint64())))
		b.WriteString(pick(r, "\n", "\n", "\n", "\r\n", ""))
	}
	return b.String()
}

func randomEntry(r *rand.Rand) entry {
	mode := pick(r, object.File, object.File, object.Executable)
	switch r.IntN(6) {
	case 0:
		return entry{object.Symlink, pick(r, "z", "no where")}
	case 1:
		return entry{mode, pick(r, "", "z")}
	case 2:
		return entry{mode, "\x00" + randomLines(r, r.IntN(60))}
	default:
		return entry{mode, randomLines(r, r.IntN(30))}
	}
}

// place adds a file under a random name, unless that is taken by a file or folder.
func place(r *rand.Rand, files tree, name string, e entry) {
	part := func() string {
		return pick(r, "a", "b", "c", "a b", " lead", "trail ", "-x", "日本", `q"\`, "new\nline", "t\tab", "cr\r", "\x1b\u202e", "x b")
	}
	if name == "" {
		name = pick(r, part(), part()+"/"+part())
	}
	for other := range files {
		if strings.HasPrefix(other+"/", name+"/") || strings.HasPrefix(name, other+"/") {
			return
		}
	}
	files[name] = e
}

func TestGitAppliesRandomPatches(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 100 {
		before, after := tree{}, tree{"always": text("new\n")}
		for range 10 {
			place(r, before, "", randomEntry(r))
		}
		for _, name := range slices.Sorted(maps.Keys(before)) {
			e := before[name]
			if e.mode != object.Symlink {
				at := r.IntN(len(e.data) + 1)
				e = entry{pick(r, e.mode, object.Executable), e.data[:at] + randomLines(r, r.IntN(3)) + e.data[at:]}
			}
			place(r, after, pick(r, name, name, ""), pick(r, e, e, randomEntry(r)))
		}
		db, changes := changesOf(t, before, after)
		expectApplies(t, render(t, db, changes, Options{Binary: true}), before, after)
	}
}

func TestBinaryPatchesApplyBothWays(t *testing.T) {
	noise := make([]byte, 300_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	before := tree{"changed": text("\x00old"), "gone": text("\x00\x01"), "emptied": text("\x00")}
	after := tree{"changed": text(string(noise)), "emptied": text(""), "many lines": text(strings.Repeat("\n", maxTextLines+1))}
	db, changes := changesOf(t, before, after)
	patch := render(t, db, changes, Options{Binary: true})
	if n := bytes.Count(patch, []byte("GIT binary patch\n")); n != 4 {
		t.Errorf("%d binary patches, want 4", n)
	}
	expectApplies(t, patch, before, after)
	expectApplies(t, patch, after, before, "-R")
}

func TestWording(t *testing.T) {
	db, changes := changesOf(t,
		tree{"a b": text("one\n"), "old": text("moved"), "run": text("x")},
		tree{"a b": text("two\n"), "bin\xff": text("\x00"), "new": text("moved"), "run": {object.Executable, "x"}})
	const want = "diff --git a/a b b/a b\nindex 5626abf0..f719efd4 100644\n--- a/a b\t\n+++ b/a b\t\n@@ -1 +1 @@\n-one\n+two\n" +
		`diff --git "a/bin\377" "b/bin\377"
new file mode 100644
index 00000000..f76dd238
Binary files /dev/null and "b/bin\377" differ
diff --git a/old b/new
similarity index 100%
rename from old
rename to new
diff --git a/run b/run
old mode 100644
new mode 100755
`
	if got := string(render(t, db, changes, Options{})); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestPermissionsShowAndDoNotBreakThePatch(t *testing.T) {
	before := tree{"a": text("x"), "b": text("same"), "c": text("1\n")}
	after := tree{"a": {object.Executable, "x"}, "b": text("same"), "c": text("2\n")}
	db, changes := changesOf(t, before, after)
	same := snapshot.File{Mode: object.File, ID: object.Hash(object.Blob, []byte("same")), Perm: 0o644}
	changes = slices.Insert(changes, 1, snapshot.Change{Path: "b", Old: same, New: same})
	changes[1].New.Perm, changes[2].New.Perm = 0o600, 0o2640
	patch := render(t, db, changes, Options{Binary: true})
	if want := "# b: permissions 0644 => 0600\n# c: permissions 0644 => 2640\n"; !strings.Contains(string(patch), want) {
		t.Errorf("no %q in:\n%s", want, patch)
	}
	expectApplies(t, patch, before, after)
}

// source is a file with a long header in common with all others.
func source(id, lines int) string {
	var b strings.Builder
	b.WriteString("// The same notice heads every file.\n")
	for i := range lines {
		fmt.Fprintf(&b, "line %d of file %d\n", i, id)
	}
	return b.String()
}

func TestRenamesAndStats(t *testing.T) {
	db, changes := changesOf(t,
		tree{"a/x.go": text(source(1, 20)), "a/y.go": text(source(1, 20)), "far": text(source(2, 20)), "dos": text(source(3, 5)), "empty": text("")},
		tree{"b/y.go": text(source(1, 22)), "farther": text(source(2, 4)), "dos2": text(strings.ReplaceAll(source(3, 5), "\n", "\r\n")), "void": text(""), "z": text("\x00")})
	stats, err := Stats(db, changes)
	must(t, err)
	var got []string
	for _, s := range stats {
		got = append(got, fmt.Sprintf("%s>%s +%d -%d %v", s.From, s.Path, s.Added, s.Removed, s.Binary))
	}
	want := []string{
		">a/x.go +0 -21 false", "a/y.go>b/y.go +2 -0 false", "dos>dos2 +6 -6 false", ">empty +0 -0 false",
		">far +0 -21 false", ">farther +5 -0 false", ">void +0 -0 false", ">z +0 -0 true",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestManyRenamesAtOnce(t *testing.T) {
	before, after := tree{}, tree{}
	for i := range 1500 {
		before[fmt.Sprintf("%d.js", i)] = text(source(i, 10))
		after[fmt.Sprintf("%d.ts", i)] = text(source(i, 11))
	}
	_, changes := changesOf(t, before, after)
	for _, c := range changes {
		if c.From != strings.TrimSuffix(c.Path, "ts")+"js" {
			t.Fatalf("%q came from %q", c.Path, c.From)
		}
	}
	if len(changes) != len(after) {
		t.Errorf("%d changes, want %d", len(changes), len(after))
	}
}

func TestAMissingObjectIsNamed(t *testing.T) {
	db, changes := changesOf(t, tree{}, tree{"lost.go": text("x")})
	changes[0].New.ID[0]++
	if err := Write(io.Discard, db, changes, Options{}); !errors.Is(err, object.ErrMissing) || !strings.Contains(err.Error(), "lost.go") {
		t.Errorf("got %v", err)
	}
}
