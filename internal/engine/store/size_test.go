package store

import (
	"os"
	"testing"

	"timemachine/internal/engine/settings"
)

func TestMeasuresOnlyWhenTheEstimateIsPastTheLimit(t *testing.T) {
	st := &Store{Dir: t.TempDir(), Settings: settings.Settings{MaxStoreSize: 4 << 20}}
	expect := func(when string, cleanUp, tight bool) {
		t.Helper()
		gotCleanUp := NeedsCleanUp(st)
		if _, gotTight := Tight(st); gotCleanUp != cleanUp || gotTight != tight {
			t.Fatalf("%s: clean-up %v, tight %v; want %v, %v", when, gotCleanUp, gotTight, cleanUp, tight)
		}
	}
	expect("empty", false, false)
	Charge(st, 9<<20)
	expect("an estimate that was too high", false, false)
	if err := os.WriteFile(st.Path("objects"), make([]byte, 5<<20), 0o600); err != nil {
		t.Fatal(err)
	}
	Charge(st, 1)
	expect("no walk while the estimate fits", false, false)
	Charge(st, 5<<20)
	expect("past the limit", true, true)
	Charge(st, 1)
	expect("a small step later", false, true)
	Charge(st, 1<<20)
	expect("after more growth", true, true)
	if err := os.WriteFile(st.CacheFile(meterName), []byte("1 \x00"), 0o600); err != nil {
		t.Fatal(err)
	}
	expect("a torn meter", true, true)
	st.Settings.MaxStoreSize = 8 << 20
	expect("a higher limit", false, false)
}
