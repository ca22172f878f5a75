package gitrepo

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

// stage adds entries to the index; mode "0" removes them.
func stage(t testing.TB, r *Repo, mode string, side int, names ...string) {
	t.Helper()
	id := git(t, r.Top, "hash-object", "-w", "--stdin")
	var lines strings.Builder
	for _, name := range names {
		fmt.Fprintf(&lines, "%s %s %d\t%s\x00", mode, id, side, name)
	}
	gitWith(t, r.Top, lines.String(), "update-index", "-z", "--index-info")
}

// checkTracked compares with git's list, having read the index with no git on PATH.
func checkTracked(t *testing.T, r *Repo) *Tracked {
	t.Helper()
	programs := os.Getenv("PATH")
	t.Setenv("PATH", "")
	got, err := r.Tracked(t.Context())
	t.Setenv("PATH", programs)
	must(t, err)
	out := git(t, r.Top, "ls-files", "-z")
	want := slices.Compact(strings.FieldsFunc(out, func(c rune) bool { return c == 0 }))
	if len(got.starts) != len(want) {
		t.Fatalf("got %d names, want %d", len(got.starts), len(want))
	}
	for _, name := range want {
		dir := path.Dir("/" + name)[1:]
		if !got.Has(name) || got.Has(name+"~") || got.HasUnder(name) || !got.HasUnder(dir) || got.Has(dir) {
			t.Fatalf("wrong answer about %q", name)
		}
	}
	return got
}

func TestTrackedAgreesWithGit(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		for _, layout := range []string{"--index-version=2", "--index-version=4", "--split-index", "--split-index --index-version=4"} {
			t.Run(format+layout, func(t *testing.T) {
				r := create(t, scratchHome(t)+"/p", "--object-format="+format)
				checkTracked(t, r)
				random := rand.New(rand.NewPCG(1, 2))
				parts := []string{"a", "a.b", "a-", "日本", "new\nline", "\xff", " ", strings.Repeat("long", 60)}
				names := []string{strings.Repeat("deep/", 900) + "f"}
				for i := range 2000 {
					names = append(names, fmt.Sprintf("%s/%s/f%d", parts[random.IntN(len(parts))], parts[random.IntN(len(parts))], i))
				}
				slices.Sort(names)
				stage(t, r, "100644", 0, names...)
				git(t, r.Top, "config", "splitIndex.maxPercentChange", "100")
				git(t, r.Top, append([]string{"update-index"}, strings.Fields(layout)...)...)
				checkTracked(t, r)
				stamp := r.IndexStamp()

				stage(t, r, "100755", 0, names[5:40]...)
				if checkTracked(t, r); r.IndexStamp() == stamp {
					t.Error("a change of mode must change the stamp")
				}
				stage(t, r, "0", 0, append(names[300:700:700], names[7], names[1999])...)
				stage(t, r, "160000", 0, "submodule")
				stage(t, r, "100644", 2, "conflict")
				stage(t, r, "100644", 3, "conflict")
				write(t, r.Top+"/intended", "")
				git(t, r.Top, "add", "-N", "intended") // makes version 2 into 3
				checkTracked(t, r)
			})
		}
	}
}

func TestSparseIndex(t *testing.T) {
	r := create(t, scratchHome(t)+"/p")
	write(t, r.Top+"/in/f", "")
	write(t, r.Top+"/out/f", "")
	git(t, r.Top, "add", ".")
	commit(t, r.Top)
	git(t, r.Top, "sparse-checkout", "set", "--cone", "--sparse-index", "in")
	t.Setenv("PATH", "")
	got, err := r.Tracked(t.Context())
	if err != nil || !got.Has("in/f") || !got.HasUnder("out") || got.Has("out") {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestUnreadIndexIsLeftToGit(t *testing.T) {
	r := create(t, scratchHome(t)+"/p")
	stage(t, r, "100644", 0, "a", strings.Repeat("past/the/entry/limit/", 500)+"f")
	if got, err := r.Tracked(t.Context()); err != nil || !got.Has("a") || !got.HasUnder("past") {
		t.Errorf("got %v", err)
	}
	write(t, r.indexPath(), strings.Repeat("rubbish", 20))
	if _, err := r.Tracked(t.Context()); err == nil || !strings.Contains(err.Error(), "corrupt") {
		t.Errorf("got %v", err)
	}
}

func TestDamagedIndexIsRefusedOrWhole(t *testing.T) {
	r := create(t, scratchHome(t)+"/p")
	stage(t, r, "100644", 0, "a/b", "a/c", "d")
	damaged := r.Top + "/damaged"
	for _, version := range []string{"2", "4"} {
		git(t, r.Top, "update-index", "--index-version", version)
		index := readText(r.indexPath(), 1<<20)
		for i := range len(index) {
			for _, text := range []string{index[:i], index[:i] + "\xff" + index[i+1:]} {
				write(t, damaged, text)
				if got, _, err := readIndex(damaged, sha1Size); err == nil && len(got.starts) != 3 {
					t.Errorf("version %s, byte %d: read %q", version, i, got.names)
				}
			}
		}
	}
}

func BenchmarkTracked(b *testing.B) {
	r := create(b, scratchHome(b)+"/p")
	names := make([]string, 100_000)
	for i := range names {
		names[i] = fmt.Sprintf("src/package%04d/some_file_%02d.go", i/100, i%100)
	}
	stage(b, r, "100644", 0, names...)
	b.Run("native", func(b *testing.B) {
		for b.Loop() {
			_, err := r.Tracked(b.Context())
			must(b, err)
		}
	})
	b.Run("git", func(b *testing.B) {
		for b.Loop() {
			_, err := r.listFiles(b.Context())
			must(b, err)
		}
	})
}
