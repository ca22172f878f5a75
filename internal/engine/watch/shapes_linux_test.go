package watch

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"timemachine/internal/engine/scan"
	"timemachine/internal/git/object"
	"timemachine/internal/testkit/short"
)

var shapeSeeds = flag.Int("shape-seeds", 1, "how many random histories of each shape to try")

// shaped is a project that a tracker follows, and a folder beside it for other names of its files.
type shaped struct {
	testing.TB
	*tracker
	options scan.Options
	outside string
}

func newShaped(tb testing.TB, dir string, maxWatches int) shaped {
	dir, err := filepath.EvalSymlinks(dir)
	must(tb, err)
	tb.Setenv("HOME", dir)
	tb.Setenv("XDG_CONFIG_HOME", "")
	must(tb, object.Init(dir+"/shadow.git"))
	must(tb, os.Mkdir(dir+"/outside", 0o755))
	t := &tracker{db: object.Open(dir + "/shadow.git"), cacheFile: dir + "/index", maxWatches: maxWatches}
	tb.Cleanup(func() { t.forget(); _ = t.db.Close() })
	return shaped{tb, t, scan.Options{Root: dir + "/project", Home: dir, MaxFileSize: 100}, dir + "/outside"}
}

func (p shaped) snapshot() scan.Result {
	p.Helper()
	result, err := p.take(p.Context(), p.options)
	must(p, err)
	return result
}

// Each history has a folder whose tree is written in pieces, and files with names inside and
// outside the project. With 24 watches, most of those files get none.
func TestShapesAgreeWithAScan(t *testing.T) {
	for seed := range *shapeSeeds {
		for _, maxWatches := range []int{0, 24} {
			t.Run(fmt.Sprintf("seed %d, %d watches", seed, maxWatches), func(t *testing.T) {
				h := shapeHistory{newShaped(t, short.TempDir(t), maxWatches), rand.New(rand.NewPCG(uint64(seed), uint64(maxWatches)))}
				for i := range 300 {
					write(t, fmt.Sprintf("%s/flat/%s%d", h.options.Root, strings.Repeat("long", 50), i), fmt.Sprint(i))
				}
				for i := range 16 {
					name := fmt.Sprintf("%s/%s/%d", h.options.Root, h.pick("flat", "small"), i)
					write(t, name, name[len(name)-4:])
					must(t, os.Link(name, fmt.Sprint(h.outside, "/", i)))
				}
				h.check()
				for range 60 {
					for range 1 + h.random.IntN(5) {
						h.change()
					}
					h.options.Thorough = h.random.IntN(15) == 0
					h.check()
				}
				if state := h.state(); state.Method != ByWatch {
					t.Errorf("the watcher gave up: %+v", state)
				}
				if out, err := exec.Command("git", "--git-dir", h.db.Dir(), "fsck", "--strict", "--no-dangling").CombinedOutput(); err != nil {
					t.Errorf("git fsck: %v\n%s", err, out)
				}
			})
		}
	}
}

type shapeHistory struct {
	shaped
	random *rand.Rand
}

// check compares the tracker's snapshot with that of a scan, which now and then starts from the tracker's saved cache.
func (h shapeHistory) check() {
	h.Helper()
	got, cache := h.snapshot(), h.cacheFile+".none"
	if h.random.IntN(4) == 0 {
		cache = h.cacheFile
	}
	want, err := scan.Load(h.db, cache).Take(h.Context(), h.options)
	must(h, err)
	if got.Snapshot != want.Snapshot || got.Files != want.Files {
		diff, _ := exec.Command("git", "--git-dir", h.db.Dir(), "diff", "--raw", got.Snapshot.String(), want.Snapshot.String()).CombinedOutput()
		h.Fatalf("the watcher has %d files and a scan %d:\n%s", got.Files, want.Files, diff)
	}
	h.save()
}

func (h shapeHistory) pick(from ...string) string { return from[h.random.IntN(len(from))] }

func (h shapeHistory) path() string {
	name := h.pick(fmt.Sprint(h.random.IntN(16)), fmt.Sprint(h.random.IntN(16)), h.pick("a", "A", "a.go", "a/0", "a-b", "a-b/0", "é", "z.log"))
	return filepath.Join(h.options.Root, h.pick("flat", "flat", "small"), name)
}

func (h shapeHistory) change() {
	path, other, text := h.path(), h.path(), fmt.Sprintf("%08x", h.random.Uint32())
	outside := fmt.Sprint(h.outside, "/", h.random.IntN(16))
	put := func(name, text string) {
		_ = os.MkdirAll(filepath.Dir(name), 0o755)
		_ = os.WriteFile(name, []byte(text), 0o644)
	}
	kind := h.pick("write", "write", "outside", "outside", "outside", "large", "save", "remove", "move", "swap",
		"link", "link in", "link in", "unlink outside", "chmod", "rule", "move folder", "repository")
	h.Logf("%s %s %s %s", kind, path, other, outside)
	switch kind {
	case "write":
		put(path, text)
	case "outside":
		put(outside, text)
	case "large":
		put(h.pick(path, outside), strings.Repeat(text, 20))
	case "save":
		put(path+".tmp", text)
		_ = os.Rename(path+".tmp", path)
	case "remove":
		_ = os.RemoveAll(path)
	case "move":
		_ = unix.Rename(path, other)
	case "swap":
		_ = unix.Renameat2(unix.AT_FDCWD, path, unix.AT_FDCWD, other, unix.RENAME_EXCHANGE)
	case "link":
		// A first link that no snapshot meets is a documented blind spot.
		if !strings.HasSuffix(other, ".log") && os.Link(path, other) == nil {
			put(other, text)
			h.check()
		}
	case "link in":
		_ = os.RemoveAll(path)
		_ = os.Link(outside, path)
	case "unlink outside":
		_ = os.Remove(outside)
	case "chmod":
		_ = os.Chmod(outside, []os.FileMode{0o600, 0o644, 0o755}[h.random.IntN(3)])
	case "rule":
		write(h, h.options.Root+"/flat/.gitignore", h.pick("", "*.log"))
	case "move folder":
		_ = unix.Renameat2(unix.AT_FDCWD, h.options.Root+"/flat", unix.AT_FDCWD, h.options.Root+"/small", unix.RENAME_EXCHANGE)
	case "repository":
		if dir := h.options.Root + "/flat/.hg"; os.Remove(dir) != nil {
			_ = os.Mkdir(dir, 0o755)
		}
	}
}

// BenchmarkShapes times the snapshot after one edit among 30,000 files. The ordinary tree is the baseline.
func BenchmarkShapes(b *testing.B) {
	for _, shape := range []string{"ordinary", "flat", "linked"} {
		b.Run(shape, func(b *testing.B) {
			p := newShaped(b, b.TempDir(), 0)
			path := func(i int) string {
				if shape == "flat" {
					return fmt.Sprintf("%s/source_%d.go", p.options.Root, i)
				}
				return fmt.Sprintf("%s/%d/%d/source_%d.go", p.options.Root, i/600, i/20, i)
			}
			for i := range 30_000 {
				if write(b, path(i), fmt.Sprint(i)); shape == "linked" {
					must(b, os.Link(path(i), fmt.Sprint(p.outside, "/", i)))
				}
			}
			p.snapshot()
			edits := 0
			for _, how := range []string{"in place", "by rename"} {
				b.Run(how, func(b *testing.B) {
					for ; b.Loop(); edits++ {
						if name := path(edits * 7919 % 30_000); how == "in place" {
							write(b, name, fmt.Sprint("edit ", edits))
						} else {
							write(b, name+".tmp", fmt.Sprint("edit ", edits))
							must(b, os.Rename(name+".tmp", name))
						}
						if read := p.snapshot().Read; read != 1 {
							b.Fatalf("read %d files, want 1", read)
						}
					}
				})
			}
		})
	}
}
