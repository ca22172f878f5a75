package revert

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"timemachine/internal/engine/capture"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/session/ledger"
	"timemachine/internal/session/timeline"
	"timemachine/internal/testkit/short"
	"timemachine/internal/undo/restore"
)

type project struct {
	*testing.T
	restore.Options
}

func (p project) check(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

// state reads the project, and backdates it so that no restore waits for a file to be still.
func (p project) state() map[string]string {
	state, old := map[string]string{}, unix.Timespec{Sec: 1}
	p.check(filepath.Walk(p.Store.Root, func(path string, info fs.FileInfo, err error) error {
		p.check(err)
		link, _ := os.Readlink(path)
		var data []byte
		if info.Mode().IsRegular() {
			data, err = os.ReadFile(path)
		}
		state[path[len(p.Store.Root):]] = fmt.Sprintf("%v %s%s", info.Mode(), link, data)
		return errors.Join(err, unix.UtimesNanoAt(unix.AT_FDCWD, path, []unix.Timespec{old, old}, unix.AT_SYMLINK_NOFOLLOW))
	}))
	return state
}

// mutate tries one change among few names. Many fail, since the names collide.
func (p project) mutate(r *rand.Rand) {
	pick := func() string {
		return filepath.Join(p.Store.Root, []string{"a", "b", "c", "a/a", "a/b", "b/a", "a/a/c"}[r.IntN(7)])
	}
	switch path := pick(); r.IntN(9) {
	case 0:
		_ = os.RemoveAll(path)
	case 1:
		_ = os.MkdirAll(path, 0o755)
	case 2:
		_ = os.Symlink(fmt.Sprint("missing/", r.Int()), path)
	case 3:
		_ = os.Chmod(path, []fs.FileMode{0o700, 0o755}[r.IntN(2)])
	case 4, 5:
		_ = os.Rename(path, pick())
	default:
		_ = os.MkdirAll(filepath.Dir(path), 0o755)
		_ = os.WriteFile(path, fmt.Append(nil, r.Int()), 0o644)
	}
}

func (p project) record(step timeline.Step) {
	l, err := ledger.Open(p.Context(), p.Store, p.Session)
	p.check(err)
	defer l.Close()
	taken, err := l.Capture(p.Context(), capture.Options{Thorough: true})
	p.check(err)
	p.check(l.Add(&step, taken, func(string) bool { return true }))
}

func (p project) undo() error {
	_, err := restore.Derive(p.Context(), p.Options, func(now *snapshot.Snapshot) (restore.Derived, error) {
		o, err := Request{Store: p.Store, Session: p.Session}.Latest(p.Context(), now)
		if err != nil {
			return restore.Derived{}, err
		}
		o.Step.Restore = &timeline.Restore{Verb: "undo"}
		for _, step := range o.Steps {
			o.Step.Restore.Reverts = append(o.Step.Restore.Reverts, step.Ref())
		}
		return o.Derived, nil
	})
	return err
}

// Undo walks back through random turns exactly, around the user's own file, and each undo can be taken back.
func TestUndoWalksBack(t *testing.T) {
	for seed := range short.Cases[uint64](12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			p, r := newProject(t), rand.New(rand.NewPCG(seed, 2))
			st := p.Store
			var states []map[string]string
			for turn := 1; turn <= 4; turn++ {
				states = append(states, p.state())
				p.check(os.WriteFile(st.Root+"/turn", fmt.Append(nil, turn), 0o644))
				for range 3 {
					for range 4 {
						p.mutate(r)
					}
					p.record(timeline.Step{Kind: timeline.Tool, Tool: "Bash", Turn: turn})
				}
			}
			p.check(os.WriteFile(st.Root+"/mine", []byte("mine"), 0o644))
			for i := len(states) - 1; i >= 0; i-- {
				before := p.state()
				states[i]["/mine"] = before["/mine"]
				for _, act := range []struct {
					run  func() error
					want map[string]string
				}{
					{p.undo, states[i]},
					{func() error { _, err := restore.Undo(t.Context(), p.Options); return err }, before},
					{p.undo, states[i]},
				} {
					p.check(act.run())
					if got := p.state(); !maps.Equal(got, act.want) {
						t.Fatalf("turn %d:\n got %q\nwant %q", i+1, got, act.want)
					}
				}
			}
			if err := p.undo(); !errors.Is(err, ErrNothing) {
				t.Errorf("past the first turn: %v", err)
			}
		})
	}
}
