package object

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"testing"
)

func TestRefsBesidePackRefs(t *testing.T) {
	db := newDB(t)
	first, second := store(t, db, asLoose, []byte("1")), store(t, db, asLoose, []byte("2"))
	check(t, db.SetRef("refs/tm/s2/x", first))
	packing := make(chan error, 1)
	go func() {
		var err error
		for range 10 {
			err = errors.Join(err, gitCommand(db, "pack-refs", "--all").Run())
		}
		packing <- err
	}()
	want := map[string]ID{}
	for i := 0; len(packing) == 0 || i == 0; i++ {
		name := fmt.Sprintf("refs/tm/s/%d/x", i)
		check(t, db.SetRef(name, first))
		want[name] = first
		if got, err := db.Refs("refs/tm/s/"); err != nil || !maps.Equal(got, want) {
			t.Errorf("listed %d of %d refs, %v", len(got), len(want), err)
		}
	}
	check(t, <-packing)

	git(t, db, "", "pack-refs", "--all")
	const name = "refs/tm/s/0/x"
	check(t, db.SetRef(name, second))
	if got, err := db.Refs(name); err != nil || got[name] != second || git(t, db, "", "rev-parse", name) != second.String() {
		t.Errorf("the loose ref does not win: %v, %v", got, err)
	}
	fsck(t, db)
}

func TestRefNamesAgreeWithGit(t *testing.T) {
	db := newDB(t)
	for _, tail := range randomNames(150, 3, "a", "b", "é", "/", ".", ".lock", "@", "{", " ", "~", `\`, "\n", "-") {
		name := "refs/tm/" + tail
		if ours, gits := checkRefName(name), gitCommand(db, "check-ref-format", name).Run(); (ours == nil) != (gits == nil) {
			t.Errorf("%q: we say %v, git says %v", name, ours, gits)
		}
	}
	if db.SetRef("refs/../config", ID{1}) == nil || db.SetRef("HEAD", ID{1}) == nil || db.SetRef("refs/x", ID{}) == nil {
		t.Error("SetRef accepted a bad name or id")
	}
}

func TestBlankRefsAreDropped(t *testing.T) {
	db := newDB(t)
	history(t, db, 1, 10)
	check(t, os.WriteFile(db.path("refs/tm/s/empty"), nil, 0o600))
	check(t, os.WriteFile(db.path("refs/tm/s/zeroed"), make([]byte, 41), 0o600))
	_, err := db.DropDamaged()
	check(t, err)
	if refs, err := db.Refs(""); err != nil || len(refs) != 1 {
		t.Errorf("refs are %v, %v", refs, err)
	}
	fsck(t, db)
}
