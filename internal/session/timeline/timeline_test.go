package timeline

import (
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newSession(t testing.TB) *Session { return At(&store.Store{Dir: t.TempDir()}, "s") }

func snap(name string) object.ID { return object.Hash(object.Commit, []byte(name)) }

func add(t testing.TB, s *Session, steps ...Step) {
	t.Helper()
	w, err := s.Lock(t.Context())
	must(t, err)
	for i := range steps {
		must(t, w.Append(&steps[i]))
	}
	must(t, w.Close())
}

func numbers(steps []Step, err error) []int {
	if err != nil {
		return nil
	}
	var ns []int
	for _, step := range steps {
		ns = append(ns, step.N)
	}
	return ns
}

func TestConcurrentWritersNeverShareANumber(t *testing.T) {
	s := newSession(t)
	var writers sync.WaitGroup
	var want []int
	for i := range 40 {
		want = append(want, i+1)
		writers.Go(func() { add(t, s, Step{Kind: Tool}) })
	}
	writers.Wait()
	if got := numbers(s.Steps()); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestALateBaselineComesFirstAndLendsItsFilesUnlessTorn(t *testing.T) {
	for _, torn := range []bool{false, true} {
		s := newSession(t)
		add(t, s, Step{Kind: Tool}, Step{Kind: Tool, SnapshotError: "full"},
			Step{Kind: Baseline, Snapshot: snap("a"), Torn: torn}, Step{Kind: Tool, Snapshot: snap("b")})
		steps, err := s.Steps()
		if !slices.Equal(numbers(steps, err), []int{0, 1, 2, 3}) || (steps[1].Snapshot == snap("a")) == torn || !steps[2].Snapshot.IsZero() {
			t.Fatalf("torn %v: got %+v (%v)", torn, steps, err)
		}
		for n := 1; n < 6; n++ {
			if tail, err := s.Tail(n, nil); !reflect.DeepEqual(tail, steps[max(0, len(steps)-n):]) {
				t.Errorf("Tail(%d) = %+v (%v)", n, tail, err)
			}
		}
		if got := numbers(s.Tail(9, func(s *Step) bool { return s.N%2 == 1 })); !slices.Equal(got, []int{1, 3}) {
			t.Errorf("the odd steps are %v", got)
		}
	}
}

func TestAPowerLossAtAnyByteLosesNoWholeStepAndReusesNoNumber(t *testing.T) {
	s := newSession(t)
	add(t, s, Step{Kind: Tool}, Step{Kind: Tool})
	whole, err := os.ReadFile(s.path(stepsName))
	must(t, err)
	state, err := os.ReadFile(s.path(stateName))
	must(t, err)
	for size := range whole {
		must(t, os.WriteFile(s.path(stepsName), whole[:size], 0o600))
		must(t, os.WriteFile(s.path(stateName), state, 0o600))
		add(t, s, Step{Kind: Tool})
		want := append([]int{1, 2}[:strings.Count(string(whole[:size]), "}")], 3)
		if got := numbers(s.Steps()); !slices.Equal(got, want) {
			t.Fatalf("cut at %d: got %v, want %v", size, got, want)
		}
	}
}

func TestTheStateIsRebuiltFromTheSteps(t *testing.T) {
	s := newSession(t)
	add(t, s, Step{Kind: Baseline, Snapshot: snap("a"), SnapshotMS: 1})
	stale, err := os.ReadFile(s.path(stateName))
	must(t, err)
	add(t, s, Step{Kind: Tool, CallID: "c", Turn: 4, Branch: "try", Before: snap("a"), Snapshot: snap("b"), SnapshotMS: 2})
	want, err := s.State()
	must(t, err)
	if want.Last != 1 || want.Turn != 4 || want.Branch != "try" || want.Baseline != snap("a") || want.Settled != snap("b") || !want.HasClosed("c") {
		t.Fatalf("the state is %+v", want)
	}
	altered := strings.Replace(string(stale), `"last":0`, `"last":7`, 1)
	for _, saved := range []string{"", "garbage", string(stale), string(stale[:len(stale)/2]), altered} {
		must(t, os.WriteFile(s.path(stateName), []byte(saved), 0o600))
		if got, err := s.State(); !reflect.DeepEqual(got, want) {
			t.Errorf("from %q: got %+v (%v)", saved, got, err)
		}
	}
}

func TestTheStateRemembersOnlyRecentCalls(t *testing.T) {
	var state State
	for i := range 2 * maxClosed {
		state.absorb(&Step{Kind: Tool, CallID: "toolu_" + strconv.Itoa(i)})
	}
	for i := range 3 * maxClosed {
		if got := state.HasClosed("toolu_" + strconv.Itoa(i)); got != (i/maxClosed == 1) {
			t.Fatalf("call %d: closed is %v", i, got)
		}
	}
}

func TestLive(t *testing.T) {
	now := time.Now()
	if !(&State{Active: now}).Live() || (&State{Active: now, Ended: true}).Live() || (&State{Active: now.Add(-IdleLimit)}).Live() {
		t.Error("only a recent session that has not ended is live")
	}
}

func TestTurnsJoinAPromptWithItsLastReply(t *testing.T) {
	s := newSession(t)
	w, err := s.Lock(t.Context())
	must(t, err)
	defer w.Close()
	for _, turn := range []Turn{{N: 1, Prompt: Text{Len: 1}}, {N: 2, Prompt: Text{Len: 2}}, {N: 2, Reply: Text{Len: 3}}, {N: 2, Reply: Text{Len: 4}}} {
		must(t, w.AddTurn(turn))
	}
	if got, err := s.Turns(2); !reflect.DeepEqual(got, map[int]Turn{2: {N: 2, Prompt: Text{Len: 2}, Reply: Text{Len: 4}}}) {
		t.Errorf("got %+v (%v)", got, err)
	}
}

func TestNamesThatAreNotUTF8SurviveJSON(t *testing.T) {
	data, err := json.Marshal(NewFile("new\xff", "R", "old\xfe"))
	must(t, err)
	var file File
	must(t, json.Unmarshal(data, &file))
	if file.Name() != "new\xff" || file.OldName() != "old\xfe" {
		t.Errorf("%s gave %+v", data, file)
	}
}

func TestCheckID(t *testing.T) {
	for _, id := range []string{"", ".", "..", "a/b", "a..b", "-a", "a.lock", "a b", "é", "a:1", strings.Repeat("a", maxIDLen+1)} {
		if CheckID(id) == nil {
			t.Errorf("%q was accepted", id)
		}
	}
	for _, id := range []string{"6670438a-4939-4e14-bb4f-8060ba0dfa70", "v1.2_RC"} {
		must(t, CheckID(id))
	}
}

// A step costs the same however long the timeline is.
func BenchmarkAppend(b *testing.B) {
	for _, length := range []int{10, 20_000} {
		b.Run("after="+strconv.Itoa(length), func(b *testing.B) {
			s := newSession(b)
			add(b, s, slices.Repeat([]Step{{Kind: Tool}}, length)...)
			for b.Loop() {
				add(b, s, Step{Kind: Tool})
			}
		})
	}
}
