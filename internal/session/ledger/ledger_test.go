package ledger

import (
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"timemachine/internal/engine/settings"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/timeline"
)

// A child has a copy of the lock's descriptor between its fork and its exec. While the
// store looks busy, a restore that was cut off does not count as unfinished.
func TestCloseFreesALockThatAChildShares(t *testing.T) {
	st, err := store.Create(settings.Settings{Home: t.TempDir(), StoreDir: t.TempDir(), Timeout: time.Minute}, store.Resolve(t.TempDir()))
	if err != nil {
		t.Fatal(err)
	}
	l, err := Open(t.Context(), st, timeline.At(st, "s"))
	if err != nil {
		t.Fatal(err)
	}
	shared, err := unix.Dup(int(l.lock.Fd()))
	if err != nil {
		t.Fatal(err)
	}
	defer unix.Close(shared)
	if err := l.Close(); err != nil || st.Busy() {
		t.Errorf("after Close the store is busy: %v, %v", st.Busy(), err)
	}
}
