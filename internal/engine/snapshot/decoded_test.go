package snapshot

import (
	"fmt"
	"os"
	"testing"

	"timemachine/internal/git/object"
)

func TestWhatTheProcessRemembersHidesNoLoss(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	check(object.Init(dir))
	db := object.Open(dir)
	empty, err := Load(db, object.ID{})
	check(err)
	// The tree is longer than one uncompressed block.
	files, want := map[string]File{}, File{Mode: object.File, ID: object.Hash(object.Blob, nil), Perm: 0o644}
	for i := range 2500 {
		files[fmt.Sprint("dir/", i)] = want
	}
	made, err := empty.With(files)
	check(err)
	lookUp := func() error {
		s, err := Load(db, made.ID)
		if err != nil {
			return err
		}
		got, err := s.Lookup("dir/999")
		if err == nil && got != want {
			t.Errorf("got %v, want %v", got, want)
		}
		return err
	}
	ids, err := made.Objects([]string{"dir/999"})
	check(err)
	for _, id := range ids {
		check(lookUp())
		path := db.LoosePath(id)
		whole, err := os.ReadFile(path)
		check(err)
		check(os.WriteFile(path, make([]byte, len(whole)), 0o600))
		damaged := lookUp()
		check(os.Remove(path))
		if pruned := lookUp(); !object.IsLoss(damaged) || !object.IsLoss(pruned) {
			t.Errorf("object %s: when damaged, %v; when pruned, %v", id, damaged, pruned)
		}
		check(os.WriteFile(path, whole, 0o600))
	}
}
