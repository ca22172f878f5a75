package object

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newDB(t testing.TB) *DB {
	t.Helper()
	db := Open(filepath.Join(t.TempDir(), "shadow.git"))
	check(t, Init(db.Dir()))
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func gitCommand(db *DB, args ...string) *exec.Cmd {
	cmd := exec.Command("git", append([]string{"--git-dir", db.Dir()}, args...)...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + db.Dir(), "GIT_CONFIG_NOSYSTEM=1"}
	return cmd
}

func git(t testing.TB, db *DB, stdin string, args ...string) string {
	t.Helper()
	cmd := gitCommand(db, args...)
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func fsck(t testing.TB, db *DB) {
	t.Helper()
	if out := git(t, db, "", "fsck", "--strict", "--no-dangling"); strings.Contains(out, "warning") || strings.Contains(out, "error") {
		t.Fatal(out)
	}
}

func glob(t testing.TB, db *DB, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(db.path(pattern))
	check(t, err)
	return paths
}

func wantFiles(t testing.TB, db *DB, loose, packs int) {
	t.Helper()
	got := [...]int{len(glob(t, db, "objects/??/*")), len(glob(t, db, packDir+"/*")), len(glob(t, db, tempDir+"/*"))}
	if want := [...]int{loose, 2 * packs, 0}; got != want {
		t.Fatalf("loose, pack and temporary files = %v, want %v", got, want)
	}
}

func noise(seed byte, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

func put(t testing.TB, b *Batch, k Kind, data []byte) ID {
	t.Helper()
	id, err := b.Put(k, data)
	check(t, err)
	return id
}

// The hints that make a batch write loose files and a pack.
const asLoose, asPack = 0, 1000

func bothWays(t *testing.T, test func(t *testing.T, db *DB, expect int)) {
	t.Helper()
	t.Run("loose", func(t *testing.T) { test(t, newDB(t), asLoose) })
	t.Run("pack", func(t *testing.T) { test(t, newDB(t), asPack) })
}

func store(t testing.TB, db *DB, expect int, data []byte) ID {
	t.Helper()
	b := db.NewBatch()
	b.Expect(expect)
	id, err := b.PutStream(bytes.NewReader(data), int64(len(data)))
	check(t, err)
	check(t, b.Commit())
	return id
}

// wantContent reads an object in every way there is.
func wantContent(t testing.TB, db *DB, id ID, want []byte) {
	t.Helper()
	_, data, err := db.Read(id)
	check(t, err)
	size, err := db.Size(id)
	check(t, err)
	check(t, db.Verify(id))
	r, streamSize, err := db.Stream(id)
	check(t, err)
	defer r.Close()
	streamed, err := io.ReadAll(r)
	check(t, err)
	if !db.Has(id) || !bytes.Equal(data, want) || !bytes.Equal(streamed, want) || size != int64(len(want)) || streamSize != size {
		t.Fatalf("%s does not read back as its %d bytes", id, len(want))
	}
}

// history commits many versions of one file, and returns every object.
func history(t testing.TB, db *DB, versions, size int) map[ID][]byte {
	t.Helper()
	objects := map[ID][]byte{}
	b := db.NewBatch()
	add := func(k Kind, data []byte) ID {
		id := put(t, b, k, data)
		objects[id] = bytes.Clone(data)
		return id
	}
	content := noise(1, size)
	var head ID
	for i := range versions {
		copy(content[i*997%size:], fmt.Sprintf("version %d of the file, with some text to set it apart", i))
		tree := add(Tree, EncodeTree([]Entry{{"file", File, add(Blob, content)}}))
		head = add(Commit, EncodeCommit(CommitData{Tree: tree, Parent: head, Message: "step\n"}))
	}
	check(t, b.Commit())
	check(t, db.SetRef("refs/tm/s/head", head))
	return objects
}

func rewrite(t testing.TB, path string, change func([]byte) []byte) {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	check(t, os.Remove(path))
	check(t, os.WriteFile(path, change(data), 0o600))
}

func flipMiddle(data []byte) []byte {
	data[len(data)/2] ^= 1
	return data
}
