package object

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
)

func TestPiecesMakeOneStreamAndAreReused(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	entry := func(n int) Entry {
		return Entry{fmt.Sprint("file_", n), File, Hash(Blob, fmt.Append(nil, random.Int()))}
	}
	var entries []Entry
	for i := range 10_000 {
		entries = append(entries, entry(i))
	}
	var cache pieceCache
	for round := range 12 {
		switch i := random.IntN(len(entries)); round % 3 {
		case 0:
			entries[i].ID = entry(0).ID
		case 1:
			entries = slices.Delete(entries, i, i+1)
		case 2:
			entries = append(entries, entry(-round))
		}
		data, before := EncodeTree(entries), cache.size
		head := header(Tree, int64(len(data)))
		var pieced, whole bytes.Buffer
		cache.deflate(&pieced, head, data)
		z, err := zlib.NewReader(bytes.NewReader(pieced.Bytes()))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := io.ReadAll(z); err != nil || !bytes.Equal(got, append(head, data...)) {
			t.Fatalf("round %d reads back otherwise: %v", round, err)
		}
		if fresh := cache.size - before; round > 0 && fresh > len(data)/5 {
			t.Errorf("round %d compressed %d of %d bytes again", round, fresh, len(data))
		}
		if err := deflateBytes(&whole, head, data); err != nil || pieced.Len() > whole.Len()*103/100 {
			t.Errorf("%d bytes in pieces, %d in one: %v", pieced.Len(), whole.Len(), err)
		}
	}
}

func TestDamageToATreeThatThisProcessWroteIsFound(t *testing.T) {
	dir := t.TempDir() + "/shadow.git"
	if err := Init(dir); err != nil {
		t.Fatal(err)
	}
	db := Open(dir)
	defer db.Close()
	var entries []Entry
	for i := range 3000 {
		entries = append(entries, Entry{fmt.Sprint(i), File, Hash(Blob, fmt.Append(nil, i))})
	}
	batch := db.NewBatch()
	defer batch.Abort()
	id, err := batch.Put(Tree, EncodeTree(entries))
	if err != nil || !looseCopy(db.LoosePath(id)).isAsWritten(id) {
		t.Fatalf("the tree is not remembered: %v", err)
	}
	file, err := os.ReadFile(db.LoosePath(id))
	if err != nil {
		t.Fatal(err)
	}
	file[len(file)/2]++
	if err := os.WriteFile(db.LoosePath(id), file, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := db.Verify(id); !IsLoss(err) {
		t.Errorf("got %v, want damage", err)
	}
}
