package history

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"timemachine/internal/base/fail"
	"timemachine/internal/engine/settings"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newStore(t *testing.T) *store.Store {
	home := store.Resolve(t.TempDir())
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", home)
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	root := filepath.Join(home, "project")
	must(t, os.Mkdir(root, 0o755))
	st, err := store.Create(settings.Settings{Home: home, StoreDir: filepath.Join(home, "stores"), MaxFileSize: 1 << 20, Timeout: timeline.IdleLimit}, root)
	must(t, err)
	return st
}

func add(t *testing.T, st *store.Store, id string, steps ...timeline.Step) {
	w, err := timeline.At(st, id).Lock(t.Context())
	must(t, err)
	for i := range steps {
		must(t, w.Append(&steps[i]))
	}
	must(t, w.Close())
}

func open(t *testing.T, st *store.Store, name string) *History {
	h, err := Open(st, name)
	must(t, err)
	return h
}

func TestChoosingASession(t *testing.T) {
	st := newStore(t)
	if _, err := Open(st, ""); !errors.Is(err, store.ErrNone) {
		t.Errorf("with no session: %v", err)
	}
	for _, id := range []string{"abd", "ab", "abc"} {
		add(t, st, id, timeline.Step{Kind: timeline.Tool})
	}
	add(t, st, "idle")
	for name, want := range map[string]string{"": "abc", "ab": "ab", "abd": "abd"} {
		if h := open(t, st, name); h.Session.ID != want || h.Guessed != (name == "") {
			t.Errorf("%q chose %+v", name, h.Session)
		}
	}
	for name, code := range map[string]int{"a": fail.CodeUsage, "idle": fail.CodeFailed, "../sessions/ab": fail.CodeFailed} {
		if _, err := Open(st, name); fail.Code(err) != code {
			t.Errorf("%q: %v", name, err)
		}
	}
}

func TestOnlyAGuessAmongLiveSessionsIsAmbiguous(t *testing.T) {
	st := newStore(t)
	add(t, st, "a", timeline.Step{Kind: timeline.Tool})
	add(t, st, "b", timeline.Step{Kind: timeline.Tool})
	rivals := func(name string) int {
		live, err := open(t, st, name).Ambiguous()
		must(t, err)
		return len(live)
	}
	if rivals("") != 2 || rivals("a") != 0 {
		t.Errorf("guessed: %d, named: %d", rivals(""), rivals("a"))
	}
	w, err := timeline.At(st, "a").Lock(t.Context())
	must(t, err)
	w.State.Ended = true
	must(t, w.Close())
	if rivals("") != 0 {
		t.Error("a session that has ended is a rival")
	}
}

func TestStepNames(t *testing.T) {
	st := newStore(t)
	add(t, st, "other", timeline.Step{Kind: timeline.Tool, Turn: 1})
	add(t, st, "main", []timeline.Step{
		{Kind: timeline.Baseline},
		{Kind: timeline.Tool, Turn: 1}, {Kind: timeline.Tool}, {Kind: timeline.Checkpoint},
		{Kind: timeline.Tool, Turn: 2}, {Kind: timeline.External, SnapshotMS: 1},
		{Kind: timeline.Tool, SnapshotMS: 1}, {Kind: timeline.Tool, SnapshotMS: 1}, {Kind: timeline.Restored},
	}...)
	h := open(t, st, "main")
	for name, want := range map[string]string{
		"0": "main:0", "3": "main:3", "3^": "main:3^", "ot:1^": "other:1^", "other:t1": "other:1",
		"t1": "main:2", "T1^": "main:1^", "t2": "main:7", "t2^": "main:6^", "NOW": "now",
		"9": "exit 1", "t3": "exit 1", "t0": "exit 1", "other:0": "exit 1", "nobody:1": "exit 1",
		"": "exit 2", "-1": "exit 2", "3^^": "exit 2", "now^": "exit 2", ":1": "exit 2", "99999999999999999999": "exit 2",
	} {
		p, err := h.Find(name)
		got := fmt.Sprint("exit ", fail.Code(err))
		if err == nil && p.Step == nil {
			got = p.Name
		} else if err == nil {
			got = p.Step.Ref() + map[bool]string{true: "^"}[p.Before]
		}
		if got != want {
			t.Errorf("%q is %s (%v), want %s", name, got, err, want)
		}
	}
}

func TestResolve(t *testing.T) {
	st := newStore(t)
	add(t, st, "s", timeline.Step{Kind: timeline.Tool, SnapshotError: "the disk was full"})
	now := func(text string) object.ID {
		must(t, os.WriteFile(filepath.Join(st.Root, "file"), []byte(text), 0o644))
		state, err := open(t, st, "s").Resolve(t.Context(), Now)
		must(t, err)
		return state.ID
	}
	a, b := now("a"), now("bb")
	add(t, st, "s", []timeline.Step{
		{Kind: timeline.Baseline, Snapshot: a, Torn: true},
		{Kind: timeline.Tool, Before: a, Snapshot: a, Head: "old"},
		{Kind: timeline.Tool, Before: a, Snapshot: b, Head: "new", SnapshotMS: 1},
		{Kind: timeline.Tool, Snapshot: object.Hash(object.Commit, nil)},
	}...)
	h := open(t, st, "s")
	for name, want := range map[string]string{
		"0": fmt.Sprint(a, true, ""), "0^": fmt.Sprint(a, true, ""), "2": fmt.Sprint(a, true, "old"),
		"3^": fmt.Sprint(a, false, "old"), "3": fmt.Sprint(b, false, "new"),
	} {
		state, err := h.Resolve(t.Context(), name)
		must(t, err)
		if got := fmt.Sprint(state.ID, state.Torn, state.Head); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
	for name, why := range map[string]string{"1": "the disk was full", "4": "damaged or gone"} {
		if _, err := h.Resolve(t.Context(), name); err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestLineageLeavesOutOtherBranchesAndBridgesALostStep(t *testing.T) {
	steps := []timeline.Step{{N: 0}, {N: 1, Parent: new(0)}, {N: 2, Parent: new(1)}, {N: 3, Parent: new(1)}, {N: 5, Parent: new(4)}}
	for n, want := range map[int][]int{0: {0}, 2: {0, 1, 2}, 3: {0, 1, 3}, 5: {0, 1, 3, 5}} {
		var got []int
		for _, step := range Lineage(steps, n) {
			got = append(got, step.N)
		}
		if !slices.Equal(got, want) {
			t.Errorf("step %d follows %v", n, got)
		}
	}
}

func TestFindUsesTheStepsThatWereReadAndSeesLaterOnes(t *testing.T) {
	st := newStore(t)
	add(t, st, "s", timeline.Step{Kind: timeline.Baseline}, timeline.Step{Kind: timeline.Tool, Target: "early"})
	h := open(t, st, "s")
	_, err := h.Steps(h.Session)
	must(t, err)
	add(t, st, "s", timeline.Step{Kind: timeline.Tool, Target: "late"})
	want := func(name, target string) {
		t.Helper()
		p, err := h.Find(name)
		if must(t, err); p.Step.Target != target {
			t.Errorf("step %s is %q", name, p.Step.Target)
		}
		p.Step.Target = "changed by a caller"
	}
	want("2", "late")
	want("1", "early")
	must(t, os.RemoveAll(h.Session.Dir))
	want("1", "early")
}
