package watch

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"timemachine/internal/engine/scan"
	"timemachine/internal/git/object"
)

// tracked returns a tracker of a project with ten files in each folder, after its first snapshot.
func tracked(tb testing.TB, folders int) (*tracker, scan.Options) {
	dir, err := filepath.EvalSymlinks(tb.TempDir())
	must(tb, err)
	tb.Setenv("HOME", dir)
	tb.Setenv("XDG_CONFIG_HOME", "")
	o := scan.Options{Root: dir + "/project", Home: dir}
	for i := range folders * 10 {
		write(tb, fmt.Sprintf("%s/%d/%d/%d", o.Root, i/300, i/10, i%10), fmt.Sprint(i))
	}
	must(tb, object.Init(dir+"/shadow.git"))
	t := &tracker{db: object.Open(dir + "/shadow.git"), cacheFile: dir + "/index"}
	tb.Cleanup(func() { t.forget(); _ = t.db.Close() })
	_, err = t.take(tb.Context(), o)
	must(tb, err)
	return t, o
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func write(tb testing.TB, name, text string) {
	tb.Helper()
	must(tb, os.MkdirAll(filepath.Dir(name), 0o755))
	must(tb, os.WriteFile(name, []byte(text), 0o644))
}

// A link made from outside is the change that inotify never reports. That it
// goes unseen shows that nothing but the reported names is looked at.
func TestOnlyAThoroughSnapshotLooksAtUnreportedFiles(t *testing.T) {
	tr, o := tracked(t, 3)
	must(t, os.Link(o.Root+"/0/1/1", o.Home+"/alias"))
	write(t, o.Home+"/alias", "unreported")
	write(t, o.Root+"/0/1/2", "reported")
	has := func(text string) bool { return tr.db.Has(object.Hash(object.Blob, []byte(text))) }

	quick, err := tr.take(t.Context(), o)
	must(t, err)
	if quick.Read != 1 || quick.Files != 30 || !has("reported") || has("unreported") {
		t.Fatalf("read %d of %d files, want only the reported one of 30", quick.Read, quick.Files)
	}
	o.Thorough = true
	thorough, err := tr.take(t.Context(), o)
	must(t, err)
	o.Thorough = false
	next, err := tr.take(t.Context(), o)
	must(t, err)
	if !has("unreported") || next.Snapshot != thorough.Snapshot {
		t.Fatal("the thorough snapshot did not correct the index")
	}
	write(t, o.Home+"/alias", "now known to be linked")
	_, err = tr.take(t.Context(), o)
	must(t, err)
	if !has("now known to be linked") {
		t.Fatal("a write through a known link went unseen")
	}
}

func TestWatchesAreHandedBack(t *testing.T) {
	tr, o := tracked(t, 5)
	before := tr.state().Folders
	must(t, os.Rename(o.Root+"/0", o.Home+"/moved"))
	o.Thorough = true
	_, err := tr.take(t.Context(), o)
	must(t, err)
	if after := tr.state().Folders; before != 7 || after != 1 {
		t.Errorf("%d folders were watched and then %d, want 7 and 1", before, after)
	}
}

func TestMountsAround(t *testing.T) {
	const table = `1 0 8:1 / / rw - ext4 a rw
2 1 8:2 / /my\040work rw - ext4 b rw
3 2 8:3 /f /my\040work/p/a\134b rw - ext4 c rw
4 2 8:4 / /my\040work/p2 rw - ext4 d rw
`
	lines, inside := mountsAround(table, "/my work/p")
	if len(lines) != 3 || strings.Join(inside, ",") != `a\b` {
		t.Errorf("got the mounts %q, with %q inside", lines, inside)
	}
}

func BenchmarkOneEdit(b *testing.B) {
	for _, folders := range []int{40, 2000} {
		tr, o := tracked(b, folders)
		edits := 0
		for _, method := range []string{ByWatch, ByScan} {
			b.Run(fmt.Sprintf("%s/%d files", method, folders*10), func(b *testing.B) {
				for o.Thorough = method == ByScan; b.Loop(); edits++ {
					write(b, o.Root+"/0/1/2", fmt.Sprint("edit ", edits))
					_, err := tr.take(b.Context(), o)
					must(b, err)
				}
			})
		}
	}
}
