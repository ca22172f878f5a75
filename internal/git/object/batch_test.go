package object

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestGitReadsWhatIsWritten(t *testing.T) {
	bothWays(t, func(t *testing.T, db *DB, expect int) {
		for _, size := range []int{0, 15, 16, 4075, 4076, 65536, memoryLimit, memoryLimit + 1} {
			for _, data := range [][]byte{noise(1, size), bytes.Repeat([]byte("a"), size)} {
				id := store(t, db, expect, data)
				wantContent(t, db, id, data)
				if out, err := gitCommand(db, "cat-file", "blob", id.String()).Output(); err != nil || !bytes.Equal(out, data) {
					t.Errorf("git reads %d bytes differently: %v", size, err)
				}
			}
		}
		fsck(t, db)
	})
}

func TestConcurrentBatchTurnsToOnePack(t *testing.T) {
	db := newDB(t)
	for range 2 { // the second finds everything stored
		b := db.NewBatch()
		var wg sync.WaitGroup
		for range 4 {
			wg.Go(func() {
				for i := range 300 {
					if _, err := b.Put(Blob, fmt.Append(nil, i)); err != nil {
						t.Error(err)
					}
				}
			})
		}
		wg.Wait()
		check(t, b.Commit())
		b.Abort()
		wantFiles(t, db, looseLimit, 1)
	}
	idx := glob(t, db, packDir+"/*.idx")[0]
	if out := git(t, db, "", "verify-pack", "-s", idx); out != "non delta: 200 objects" {
		t.Error(out)
	}
	git(t, db, "", "verify-pack", idx)
}

func TestLargeBatchMendsALooseObject(t *testing.T) {
	db := newDB(t)
	data := noise(1, 100)
	id := store(t, db, asLoose, data)
	rewrite(t, db.LoosePath(id), flipMiddle)
	b := db.NewBatch()
	b.Expect(asPack)
	for i := range 2 * looseLimit {
		put(t, b, Blob, fmt.Append(nil, i))
	}
	put(t, b, Blob, data)
	check(t, b.Commit())
	check(t, verifyCopy(looseCopy(db.LoosePath(id)), id))
}

func TestAbortLeavesNothing(t *testing.T) {
	db := newDB(t)
	b := db.NewBatch()
	b.Expect(asPack)
	put(t, b, Blob, []byte("x"))
	b.Abort()
	if _, err := b.Put(Blob, []byte("y")); err == nil || b.Commit() == nil {
		t.Error("an aborted batch still works")
	}
	wantFiles(t, db, 0, 0)
}

func TestFailedWriteFailsCommit(t *testing.T) {
	bothWays(t, func(t *testing.T, db *DB, expect int) {
		check(t, os.RemoveAll(db.Dir()))
		b := db.NewBatch()
		b.Expect(expect)
		for range 2 {
			if _, err := b.Put(Blob, nil); err == nil {
				t.Error("Put into a deleted store succeeded")
			}
		}
		if b.Commit() == nil {
			t.Error("Commit succeeded")
		}
	})
}

// changingFile has other content once it is rewound.
type changingFile struct {
	io.Reader
	next []byte
}

func (f *changingFile) Seek(int64, int) (int64, error) {
	f.Reader = bytes.NewReader(f.next)
	return 0, nil
}

func TestPutStreamOfChangingFile(t *testing.T) {
	const size = memoryLimit + 10
	bothWays(t, func(t *testing.T, db *DB, expect int) {
		b := db.NewBatch()
		b.Expect(expect)
		before, after := noise(1, size), noise(2, size+5)
		if _, err := b.PutStream(&changingFile{bytes.NewReader(before), after[:size-1]}, size); !errors.Is(err, ErrSizeChanged) {
			t.Errorf("shrinking file: %v", err)
		}
		if _, err := b.PutStream(strings.NewReader("ab"), 3); !errors.Is(err, ErrSizeChanged) {
			t.Errorf("short file: %v", err)
		}
		id, err := b.PutStream(&changingFile{bytes.NewReader(before), after}, size)
		check(t, err)
		check(t, b.Commit())
		wantContent(t, db, id, after[:size])
		if db.Has(Hash(Blob, before)) {
			t.Error("the bytes that were only hashed count as stored")
		}
		fsck(t, db)
	})
}

func TestStreamsNeedConstantMemory(t *testing.T) {
	data := noise(1, 24<<20)
	bothWays(t, func(t *testing.T, db *DB, expect int) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		r, _, err := db.Stream(store(t, db, expect, data))
		check(t, err)
		defer r.Close()
		_, err = io.Copy(io.Discard, r)
		check(t, err)
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; used > 6<<20 {
			t.Errorf("allocated %d bytes", used)
		}
	})
}

func TestRemoveLeftovers(t *testing.T) {
	db := newDB(t)
	live := db.NewBatch()
	live.Expect(asPack)
	id := put(t, live, Blob, []byte("live"))

	// What kills leave: half a pack, an empty file, a pack that lacks its index.
	stranded := store(t, db, asPack, []byte("stranded"))
	idx := glob(t, db, packDir+"/*.idx")[0]
	unfinished := strings.Replace(idx, packDir, tempDir, 1)
	check(t, os.Rename(idx, unfinished+".1"))
	check(t, os.WriteFile(unfinished+".2", noise(1, 2000), 0o600))
	check(t, os.WriteFile(db.path(tempDir+"/pack.1"), []byte(packMagic), 0o600))
	check(t, os.WriteFile(db.path(tempDir+"/file.1"), nil, 0o600))
	check(t, os.Chtimes(db.path(tempDir+"/file.1"), time.Time{}, time.Now().Add(-time.Hour)))
	fsck(t, db)

	db.RemoveLeftovers()
	check(t, live.Commit())
	wantFiles(t, db, 0, 2)
	wantContent(t, db, id, []byte("live"))
	wantContent(t, db, stranded, []byte("stranded"))
}

func TestIndexHoldsWideOffsets(t *testing.T) {
	entries := []indexEntry{{ID{9}, 1, 5 << 32}, {ID{0}, 2, 12}, {ID{255}, 3, wideOffset}, {ID{9, 1}, 4, wideOffset - 1}}
	var file bytes.Buffer
	check(t, writeIndex(&file, entries, ID{7}))
	listing := git(t, newDB(t), file.String(), "show-index")
	x, _ := parseIndex(file.Bytes())
	for _, e := range entries {
		offset, _ := x.find(e.id)
		if offset != e.offset || !strings.Contains(listing, fmt.Sprintf("%d %s (%08x)", e.offset, e.id, e.crc)) {
			t.Errorf("%v: found at %d; git lists\n%s", e, offset, listing)
		}
	}
}
