package object

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"testing"
)

// wantTruthOrRefusal allows a damaged store to say no, and nothing else.
func wantTruthOrRefusal(t *testing.T, db *DB, id ID, want []byte) {
	t.Helper()
	_, _ = db.Size(id)
	_, data, err := db.Read(id)
	if err == nil && !bytes.Equal(data, want) || err != nil && !errors.Is(err, ErrCorrupt) && !errors.Is(err, ErrMissing) {
		t.Fatalf("%s reads as %q, %v", id, data, err)
	}
}

func FuzzPack(f *testing.F) {
	var objects map[ID][]byte
	for _, byOffset := range []string{"true", "false"} {
		db := newDB(f)
		objects = history(f, db, 3, 300)
		git(f, db, "", "-c", "repack.useDeltaBaseOffset="+byOffset, "repack", "-qadf")
		path := glob(f, db, packDir+"/*.idx")[0]
		idx, err := os.ReadFile(path)
		check(f, err)
		pack, err := os.ReadFile(strings.TrimSuffix(path, "idx") + "pack")
		check(f, err)
		f.Add(pack, idx)
		for i := 0; i < len(idx); i += 13 {
			badPack, badIdx := bytes.Clone(pack), bytes.Clone(idx)
			badPack[i%len(pack)] ^= 0xa0
			badIdx[i] ^= 0xa0
			f.Add(badPack, idx)
			f.Add(pack, badIdx)
		}
	}
	db := newDB(f)
	f.Fuzz(func(t *testing.T, pack, idx []byte) {
		base := db.path(packDir + "/pack-x")
		check(t, errors.Join(os.WriteFile(base+".pack", pack, 0o600), os.WriteFile(base+".idx", idx, 0o600)))
		for id, data := range objects {
			wantTruthOrRefusal(t, db, id, data)
		}
		check(t, errors.Join(db.Close(), os.Remove(base+".pack"), os.Remove(base+".idx")))
	})
}

func TestDeltaCycleEnds(t *testing.T) {
	db := newDB(t)
	w, err := db.newPackWriter()
	check(t, err)
	id := ID{1}
	check(t, w.add(id, bytes.NewReader(appendStored(append(appendEntryHeader(nil, idDelta, 2), id[:]...), []byte{0, 0}))))
	check(t, w.finish())
	if err := db.Verify(id); !errors.Is(err, ErrCorrupt) || !strings.Contains(err.Error(), "cycle") {
		t.Errorf("a delta of itself: %v", err)
	}
}

func FuzzLoose(f *testing.F) {
	f.Add([]byte("blob 1\x00a"))
	f.Add([]byte("blob 4611686018427387903\x00a"))
	db := newDB(f)
	id := store(f, db, asLoose, []byte("a"))
	f.Fuzz(func(t *testing.T, raw []byte) {
		for _, file := range [][]byte{raw, appendStored(nil, raw)} {
			rewrite(t, db.path(looseName(id)), func([]byte) []byte { return file })
			wantTruthOrRefusal(t, db, id, []byte("a"))
		}
	})
}

func FuzzDelta(f *testing.F) {
	f.Add([]byte("abcd"), []byte{4, 3, 0x91, 1, 2, 1, 'x'})
	f.Add([]byte("abcd"), []byte{4, 0xff, 0xff, 0xff, 0x7f, 0x90, 4})
	f.Fuzz(func(t *testing.T, base, delta []byte) {
		_, size, _, _ := cutDeltaSizes(delta)
		if result, err := applyDelta(base, delta); err == nil && len(result) != size {
			t.Errorf("%d bytes where the delta states %d", len(result), size)
		}
	})
}

func FuzzDecode(f *testing.F) {
	f.Add(EncodeTree([]Entry{{"a", Dir, ID{1}}, {"a.go", File, ID{2}}}))
	f.Add(EncodeCommit(CommitData{ID{1}, ID{2}, "m"}))
	f.Fuzz(func(t *testing.T, data []byte) {
		if entries, err := DecodeTree(data); err == nil && !bytes.Equal(EncodeTree(entries), data) {
			t.Errorf("%q encodes differently once decoded", data)
		}
		if c, err := DecodeCommit(data); err == nil && !bytes.HasSuffix(data, []byte(c.Message)) {
			t.Errorf("%q has the message %q", data, c.Message)
		}
	})
}
