package object

import (
	"errors"
	"io"
	"os"
	"strings"
	"sync"
	"testing"
)

func TestReadsWhatGitRepacks(t *testing.T) {
	for name, args := range map[string][]string{
		"offset deltas": {"gc", "-q", "--aggressive", "--prune=now"},
		"id deltas":     {"-c", "repack.useDeltaBaseOffset=false", "repack", "-qadf", "--depth=4095", "--window=2"},
	} {
		t.Run(name, func(t *testing.T) {
			db := newDB(t)
			objects := history(t, db, 60, 140_000)
			var wg sync.WaitGroup
			done := make(chan struct{})
			wg.Go(func() { // reads go on while git moves the objects
				for {
					for id := range objects {
						select {
						case <-done:
							return
						default:
						}
						if err := db.Verify(id); err != nil {
							t.Error(err)
						}
					}
				}
			})
			err := gitCommand(db, args...).Run()
			close(done)
			wg.Wait()
			check(t, err)
			if out := git(t, db, "", "verify-pack", "-s", glob(t, db, packDir+"/*.idx")[0]); !strings.Contains(out, "chain length = 5:") {
				t.Fatalf("git made no long chains:\n%s", out)
			}
			db.Refresh()
			for id, data := range objects {
				wantContent(t, db, id, data)
			}
		})
	}
}

func TestPacksComeAndGo(t *testing.T) {
	db := newDB(t)
	data := noise(1, 100_000)
	id := Hash(Blob, data)
	if _, _, err := db.Read(id); !errors.Is(err, ErrMissing) {
		t.Fatalf("absent object: %v", err)
	}
	other := Open(db.Dir())
	defer other.Close()
	store(t, other, asPack, data)
	r, _, err := db.Stream(id)
	check(t, err)
	defer r.Close()

	for _, path := range glob(t, db, packDir+"/*") {
		check(t, os.Remove(path))
	}
	if db.Refresh(); db.Has(id) {
		t.Error("a deleted pack still counts")
	}
	if n, err := io.Copy(io.Discard, r); err != nil || n != int64(len(data)) {
		t.Errorf("an open stream gave %d bytes, %v", n, err)
	}
	wantContent(t, db, store(t, other, asLoose, data), data)
}

func TestDamagedLooseFiles(t *testing.T) {
	data := noise(1, 500)
	holding := func(s string) func([]byte) []byte {
		return func([]byte) []byte { return appendStored(nil, []byte(s)) }
	}
	for name, change := range map[string]func([]byte) []byte{
		"empty":         func([]byte) []byte { return nil },
		"zeroed":        func(b []byte) []byte { return make([]byte, len(b)) },
		"halved":        func(b []byte) []byte { return b[:len(b)/2] },
		"last byte cut": func(b []byte) []byte { return b[:len(b)-1] },
		"extended":      func(b []byte) []byte { return append(b, 0) },
		"flipped":       flipMiddle,
		"other content": holding("blob 1\x00a"),
		"huge size":     holding("blob 999999999999999\x00a"),
		"too long":      holding("blob 500\x00" + string(data) + "a"),
	} {
		t.Run(name, func(t *testing.T) {
			db := newDB(t)
			store(t, db, asLoose, []byte("bystander"))
			id := store(t, db, asLoose, data)
			path := db.path(looseName(id))
			rewrite(t, path, change)
			_, _, readErr := db.Read(id)
			r, size, streamErr := db.Stream(id)
			if streamErr == nil {
				_, streamErr = io.CopyN(io.Discard, r, size)
				check(t, r.Close())
			}
			for _, err := range []error{readErr, streamErr, db.Verify(id)} {
				if !errors.Is(err, ErrCorrupt) {
					t.Errorf("got %v, want damage", err)
				}
			}
			if name == "empty" && db.Has(id) {
				t.Error("an empty file counts")
			}
			wantContent(t, db, store(t, db, asPack, data), data)
			fsck(t, db)

			rewrite(t, path, change)
			if n, err := db.DropDamaged(); n != 1 || err != nil {
				t.Errorf("dropped %d, %v", n, err)
			}
			wantFiles(t, db, 1, 0)
		})
	}
}

func TestGoodLooseFileIsNotRewritten(t *testing.T) {
	db := newDB(t)
	path := db.path(looseName(store(t, db, asLoose, nil)))
	before, err := os.Stat(path)
	check(t, err)
	store(t, db, asLoose, nil)
	if after, err := os.Stat(path); err != nil || !os.SameFile(before, after) {
		t.Errorf("the file was replaced: %v", err)
	}
}

func TestDamagedLooseFileDoesNotHidePackedCopy(t *testing.T) {
	db := newDB(t)
	data := noise(1, 500)
	id := store(t, db, asPack, data)
	check(t, db.putLoose(id, Blob, noise(2, 500)))
	wantContent(t, db, id, data)
}

func TestDamagedPackIsMended(t *testing.T) {
	halve := func(b []byte) []byte { return b[:len(b)/2] }
	for _, c := range []struct {
		file   string
		change func([]byte) []byte
	}{{"pack", flipMiddle}, {"pack", halve}, {"idx", halve}} {
		bothWays(t, func(t *testing.T, db *DB, expect int) {
			data := noise(1, 500)
			id := store(t, db, asPack, data)
			rewrite(t, glob(t, db, packDir+"/*."+c.file)[0], c.change)
			if err := db.Verify(id); !errors.Is(err, ErrCorrupt) {
				t.Errorf("damaged %s: %v", c.file, err)
			}
			wantContent(t, db, store(t, db, expect, data), data)
		})
	}
}
