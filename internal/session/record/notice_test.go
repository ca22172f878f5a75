package record

import (
	"os"
	"strings"
	"testing"
	"time"

	"timemachine/internal/engine/settings"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/event"
	"timemachine/internal/session/ledger"
	"timemachine/internal/session/notice"
	"timemachine/internal/session/timeline"
)

func TestAnOffsetFromAnOldStateStillTellsWhatIsNew(t *testing.T) {
	for name, meanwhile := range map[string]func(*store.Store) error{
		"kept":      func(*store.Store) error { return nil },
		"deleted":   func(st *store.Store) error { return notice.Forget(st, nil) },
		"rewritten": func(st *store.Store) error { return notice.Forget(st, []string{"s"}) },
	} {
		t.Run(name, func(t *testing.T) {
			check := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			st, err := store.Create(settings.Settings{StoreDir: t.TempDir()}, store.Resolve(t.TempDir()))
			check(err)
			var told string
			r := Recorder{Store: st, Session: timeline.At(st, "s"), Tell: func(note string) { told += note }}
			check(notice.Post(st, "other", []snapshot.Name{"heard.txt"}, false))
			list, err := os.Stat(st.Path("notices.jsonl"))
			check(err)
			check(ledger.Write(st, r.Session, func(b *ledger.Book) error {
				b.State.Told = new(list.Size())
				return r.beginTurn(b, timeline.Turn{N: 1, Time: time.Now()}, &work{})
			}))
			check(meanwhile(st))
			check(notice.Post(st, "s", []snapshot.Name{"new.txt"}, false))
			check(r.Handle(t.Context(), &event.Event{Kind: event.Prompt, Cwd: st.Root}))
			if !strings.Contains(told, "new.txt") || strings.Contains(told, "heard.txt") || strings.Contains(told, "forgotten") {
				t.Errorf("the note is %q", told)
			}
		})
	}
}
