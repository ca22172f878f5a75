package health

import (
	"slices"
	"testing"
	"time"

	"timemachine/internal/base/fail"
	"timemachine/internal/engine/settings"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

// These states are fleeting, or take damage, so a script cannot easily hold them.
func TestSessionStates(t *testing.T) {
	now := time.Now()
	for name, c := range map[string]struct {
		state  timeline.State
		locked bool
		want   []string
	}{
		"just started":        {state: timeline.State{Active: now}},
		"ended with nothing":  {state: timeline.State{Active: now, Ended: true}, want: []string{"no_snapshot"}},
		"first one running":   {state: timeline.State{Active: now, Overrun: true, SnapshotError: "late"}, locked: true, want: []string{"snapshot_running"}},
		"first one killed":    {state: timeline.State{Active: now, Overrun: true, SnapshotError: "late"}, want: []string{"snapshot_failed"}},
		"its objects deleted": {state: timeline.State{Active: now, Snapshot: object.ID{1}}, want: []string{"damaged"}},
	} {
		t.Run(name, func(t *testing.T) {
			s, root := settings.Settings{StoreDir: t.TempDir(), AutoSnapshot: true}, store.Resolve(t.TempDir())
			st, err := store.Create(s, root)
			must(t, err)
			w, err := timeline.At(st, "s1").Lock(t.Context())
			must(t, err)
			*w.State = c.state
			must(t, w.Close())
			if c.locked {
				lock, err := st.Lock(t.Context())
				must(t, err)
				defer lock.Close()
			}
			report, err := Check(Project{
				Missed:   func(*timeline.State) string { return "" },
				Settings: s, Root: root,
				Session: func(*store.Store) (*timeline.Session, error) { return nil, nil },
				Spell:   fail.Command.String,
			})
			must(t, err)
			var got []string
			for _, reason := range report.Reasons {
				if got = append(got, reason.Code); len(reason.Hints) == 0 {
					t.Errorf("%s does not say what to do", reason.Code)
				}
			}
			if !slices.Equal(got, c.want) || report.Protected != (c.want == nil) || report.Session != "s1" {
				t.Errorf("got %+v, want the reasons %v", report, c.want)
			}
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
