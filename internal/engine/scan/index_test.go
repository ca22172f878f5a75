package scan

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
)

func (p *project) fill(dir string, n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprint(dir, "/", i))
		p.write(names[i], names[i])
	}
	return names
}

func TestWarmScanReadsAndWritesNothing(t *testing.T) {
	p := newProject(t)
	p.needTrustedTimes()
	p.git("init", "-q")
	p.write(".gitignore", "*.log", "a.log", "")
	p.fill("flat", chunk+10)
	first := p.settle()
	if first.Read != chunk+11 || CachedSnapshot(p.cache) != first.Snapshot {
		t.Fatalf("first scan: %+v", first)
	}
	saved, err := os.Stat(p.cache)
	must(t, err)
	stored := p.storedFiles()
	for _, p.Thorough = range []bool{true, false} {
		if again := p.take(); again.Read != 0 || again.Snapshot != first.Snapshot || again.Files != first.Files {
			t.Errorf("second scan: %+v", again)
		}
		if now, _ := os.Stat(p.cache); !os.SameFile(saved, now) || !slices.Equal(stored, p.storedFiles()) {
			t.Error("an idle scan wrote something")
		}
	}
	p.write("flat/999", "edited")
	if edit := p.take(); edit.Read != 1 || len(p.storedFiles()) != len(stored)+4 {
		t.Errorf("one edit should store a blob, two trees and a commit: %+v, %q", edit, p.storedFiles())
	}
}

func TestSameSizeEditWithItsTimePutBack(t *testing.T) {
	p := newProject(t)
	then := time.Now().Add(-time.Hour)
	for i := range 30 {
		p.write("a", fmt.Sprint(i%10), "d/"+fmt.Sprint(i), "")
		must(t, os.Chtimes(p.path("a"), then, then))
		must(t, os.Chtimes(p.path("d"), then, then))
		if i%10 == 0 {
			p.settle()
		}
		result := p.take()
		if got, _ := p.load(result).Lookup("a"); got != p.file("a") || result.Files != i+2 {
			t.Fatalf("change %d was missed", i)
		}
	}
}

func TestRecentTimestampsAreNotTrusted(t *testing.T) {
	s := scan{start: int64(100*time.Second + 500*time.Millisecond)}
	for _, c := range []struct {
		age            time.Duration
		local, settled bool
	}{
		{-time.Hour, true, false},
		{19 * time.Millisecond, true, false},
		{21 * time.Millisecond, true, true},
		{1500 * time.Millisecond, true, false}, // whole seconds
		{3500 * time.Millisecond, true, true},
		{2 * time.Second, false, false},
		{4 * time.Second, false, true},
	} {
		if got := s.settled(stat{ctime: s.start - int64(c.age)}, c.local); got != c.settled {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}

func TestChangesBetweenWalkAndRead(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // so that files are read in order
	p := newProject(t)
	p.MaxFileSize = 5
	p.write("0", "", "gone", "1", "grown", "2", "linked", "3", "saved", "4")
	p.Progress = func(done, _ int) {
		if done == 1 {
			must(t, errors.Join(os.Remove(p.path("gone")), os.Remove(p.path("linked")), os.Symlink("0", p.path("linked"))))
			p.write("grown", "123456", "saved", "new")
		}
	}
	snap := p.load(p.take())
	p.expectSkipped(snap, skips{"gone": snapshot.Vanished, "grown": snapshot.TooLarge})
	for _, name := range []string{"linked", "saved"} {
		if got, _ := snap.Lookup(name); got != p.file(name) {
			t.Errorf("%s is %+v", name, got)
		}
	}
	p.Progress = nil
	p.expectSkipped(p.expect("0", "linked", "saved"), skips{"grown": snapshot.TooLarge})
}

func TestGrowingLogIsCaptured(t *testing.T) {
	p := newProject(t)
	p.write("log", strings.Repeat("start\n", 300_000))
	log, err := os.OpenFile(p.path("log"), os.O_WRONLY|os.O_APPEND, 0)
	must(t, err)
	defer log.Close()
	ctx, stop := context.WithCancel(t.Context())
	var writer sync.WaitGroup
	writer.Go(func() {
		for i := 0; ctx.Err() == nil; i++ {
			_, _ = fmt.Fprintln(log, i)
			time.Sleep(50 * time.Microsecond)
		}
	})
	f, _ := p.load(p.take()).Lookup("log")
	stop()
	writer.Wait()
	_, stored, err := p.db.Read(f.ID)
	must(t, err)
	if whole, _ := os.ReadFile(p.path("log")); len(stored) < 6*300_000 || !bytes.HasPrefix(whole, stored) {
		t.Error("what was stored is not how the log began")
	}
	p.expect("log")
}

func TestCancelLeavesNothingBehind(t *testing.T) {
	p := newProject(t)
	all := p.fill("d", 300)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	o, reached := p.Options, 0
	o.Progress = func(done, _ int) {
		if reached = done; done == 20 {
			cancel()
		}
	}
	x := Load(p.db, p.cache)
	if _, err := x.Take(ctx, o); !errors.Is(err, context.Canceled) || reached == len(all) {
		t.Fatalf("error %v after %d files", err, reached)
	}
	must(t, x.Save())
	if left := p.storedFiles(); len(left) > 0 || disk.Exists(p.cache) {
		t.Fatalf("left behind: %q", left)
	}
	_, err := x.Take(t.Context(), p.Options)
	must(t, errors.Join(err, x.Save()))
	p.expect(all...)
}

func TestLimits(t *testing.T) {
	p := newProject(t)
	p.fill("data/raw", 30)
	p.fill("src", 3)
	p.fill("node_modules", 5)
	for _, c := range []struct {
		files, bytes int64
		want         string
	}{
		{32, 0, `more than the limit of 32 files (30 files in "data/raw/", 3 files in "src/"); list what needs no history in .tmignore`},
		{0, 334, `more than the limit of 334 bytes (320 bytes in "data/raw/", 15 bytes in "src/")`},
	} {
		p.MaxFiles, p.MaxFirstRead = c.files, c.bytes
		_, err := Load(p.db, p.cache).Take(t.Context(), p.Options)
		if _, ok := errors.AsType[*LimitError](err); !ok || !strings.Contains(err.Error(), c.want) || len(p.storedFiles()) > 0 {
			t.Errorf("error %v, stored %q", err, p.storedFiles())
		}
	}
	p.MaxFiles, p.MaxFirstRead = 33, 335
	p.take()
	p.write("src/0", strings.Repeat("only a first snapshot is limited", 100))
	p.take()
}

func TestPrunedSnapshotIsStoredAgain(t *testing.T) {
	p := newProject(t)
	p.write("d/a", "1")
	p.settle()
	p.git("--git-dir", p.db.Dir(), "gc", "-q", "--prune=now")
	if p.db.Has(CachedSnapshot(p.cache)) {
		t.Fatal("nothing was pruned")
	}
	p.expect("d/a")
}

func TestPowerLoss(t *testing.T) {
	for name, damage := range map[string]func(string) error{
		"none":    func(string) error { return nil },
		"lost":    os.Remove,
		"garbled": func(file string) error { return errors.Join(os.Remove(file), os.WriteFile(file, []byte("x"), 0o600)) },
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.needTrustedTimes()
			p.write("d/a", "1")
			p.settle()
			must(t, damage(p.looseFile(p.file("d/a").ID)))
			must(t, os.WriteFile(p.cache, encode(Load(p.db, p.cache).lastSnapshot, "an earlier boot"), 0o600))
			if result := p.take(); (result.Read == 0) != (name == "none") || Load(p.db, p.cache).boot != bootID() {
				t.Errorf("%+v", result)
			}
			must(t, p.db.Verify(p.file("d/a").ID))
		})
	}
}

func TestRehashMendsAPack(t *testing.T) {
	p := newProject(t)
	p.needTrustedTimes()
	all := p.fill("d", 300)
	first := p.settle()
	packs, _ := filepath.Glob(p.db.Dir() + "/objects/pack/*.pack")
	pack, err := os.ReadFile(packs[0])
	must(t, err)
	clear(pack[len(pack)/8 : len(pack)/3])
	must(t, errors.Join(p.db.Close(), os.Remove(packs[0]), os.WriteFile(packs[0], pack, 0o600)))
	damaged := func(name string) bool { return p.db.Verify(p.file(name).ID) != nil }
	if !slices.ContainsFunc(all, damaged) {
		t.Fatal("no object was damaged")
	}
	p.Rehash = append([]string{"no/such/file"}, all...)
	if again := p.take(); again.Read != len(all) || again.Snapshot != first.Snapshot || slices.ContainsFunc(all, damaged) {
		t.Errorf("not mended: %+v", again)
	}
}

func TestSaveRemovesAbandonedFiles(t *testing.T) {
	p := newProject(t)
	old, recent := "../../"+disk.TempPrefix+"old", "../../"+disk.TempPrefix+"recent"
	p.write(old, "", recent, "")
	must(t, os.Chtimes(p.path(old), time.Time{}, time.Now().Add(-time.Hour)))
	p.take()
	p.write("a", "")
	second := p.take()
	left, _ := filepath.Glob(p.path("../../" + disk.TempPrefix + "*"))
	if !slices.Equal(left, []string{p.path(recent)}) || CachedSnapshot(p.cache) != second.Snapshot {
		t.Errorf("left %q", left)
	}
}

func sampleCache(tb testing.TB) []byte {
	p := newProject(tb)
	p.write(".gitignore", "x", "x", "", "d/a", "1", "d/e/b", "2", ".GIT", "")
	p.take()
	data, err := os.ReadFile(p.cache)
	must(tb, err)
	return data
}

func TestDamagedCacheIsEmpty(t *testing.T) {
	data := sampleCache(t)
	if m, boot := decode(data); !bytes.Equal(encode(m, boot), data) {
		t.Fatal("the cache does not read back")
	}
	for i := range data {
		flipped := slices.Clone(data)
		flipped[i] ^= 1
		for _, damaged := range [][]byte{flipped, data[:i]} {
			if m, _ := decode(damaged); m != (lastSnapshot{}) {
				t.Fatalf("damage at byte %d went unseen", i)
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	data := sampleCache(f)
	f.Add(data[:len(data)-crc32.Size])
	f.Fuzz(func(t *testing.T, body []byte) {
		m, boot := decode(binary.LittleEndian.AppendUint32(slices.Clone(body), crc32.ChecksumIEEE(body)))
		if m.top == nil {
			return
		}
		manifestOf(m.top, snapshot.Manifest{}.Base)
		if again, _ := decode(encode(m, boot)); again.top == nil || again.snapshot != object.ID(body[len(magic):]) {
			t.Error("what was accepted does not read back")
		}
	})
}
