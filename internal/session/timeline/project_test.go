package timeline

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/store"
)

func TestSessionsReadAsOneHistoryWhateverTheirFilesTimes(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		st := &store.Store{Dir: t.TempDir()}
		var want, order []string
		for n, owner := range rapid.SliceOfN(rapid.IntRange(0, 4), 0, 20).Draw(r, "owners") {
			s := At(st, fmt.Sprint("s", owner))
			step := Step{Session: s.ID, N: n, Kind: Tool, Time: time.Unix(int64(n), 0)}
			line, _ := json.Marshal(step)
			_ = os.MkdirAll(s.Dir, 0o700)
			if _, err := disk.AppendLine(s.path(stepsName), line); err != nil {
				r.Fatal(err)
			}
			_ = os.Chtimes(s.path(stepsName), time.Time{}, time.Unix(int64(1000-n), 0))
			want = slices.Insert(want, 0, step.Ref())
			order = slices.Insert(slices.DeleteFunc(order, func(id string) bool { return id == s.ID }), 0, s.ID)
		}
		sessions, err := Sessions(st)
		if err != nil || !slices.EqualFunc(sessions, order, func(s *Session, id string) bool { return s.ID == id }) {
			r.Fatalf("got the sessions %v (%v), want %v", sessions, err, order)
		}
		limit := rapid.IntRange(1, 21).Draw(r, "limit")
		var got []string
		err = Backward(sessions, func(s *Step) bool { got = append(got, s.Ref()); return len(got) < limit })
		if want = want[:min(limit, len(want))]; err != nil || !slices.Equal(got, want) {
			r.Fatalf("got %v (%v), want %v", got, err, want)
		}
	})
}
