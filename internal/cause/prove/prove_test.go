package prove

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"timemachine/internal/cause/suspect"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
	"timemachine/internal/testkit/short"
)

// world is a session whose check is simulated from the words in its files.
type world struct {
	*testing.T
	db    *object.DB
	now   *snapshot.Snapshot
	steps []timeline.Step
	runs  int
}

func newWorld(t *testing.T, files ...string) *world {
	w := &world{T: t, db: object.Open(short.TempDir(t))}
	w.ok(object.Init(w.db.Dir()))
	empty, err := snapshot.Load(w.db, object.ID{})
	w.ok(err)
	w.now = w.with(empty, append(files, "readme", "hello\n")...)
	w.steps = []timeline.Step{{Kind: timeline.Baseline, Snapshot: w.now.ID}}
	return w
}

func (w *world) ok(err error) {
	if w.Helper(); err != nil {
		w.Fatal(err)
	}
}

func (w *world) with(s *snapshot.Snapshot, pairs ...string) *snapshot.Snapshot {
	files := map[string]snapshot.File{}
	for pair := range slices.Chunk(pairs, 2) {
		f, err := withText(w.db, snapshot.File{Mode: object.File, Perm: 0o644}, []byte(pair[1]))
		w.ok(err)
		files[pair[0]] = f
	}
	s, err := s.With(files)
	w.ok(err)
	return s
}

func (w *world) step(before, after *snapshot.Snapshot) int {
	w.steps = append(w.steps, timeline.Step{N: len(w.steps), Kind: timeline.Tool, Before: before.ID, Snapshot: after.ID})
	w.now = after
	return len(w.steps) - 1
}

func (w *world) edit(pairs ...string) int { return w.step(w.now, w.with(w.now, pairs...)) }

func (w *world) text(s *snapshot.Snapshot) (all string) {
	w.ok(s.Walk(nil, func(_ string, f snapshot.File) error {
		_, data, err := w.db.Read(f.ID)
		all += string(data)
		return err
	}))
	return all
}

// ranked suspects whole files, the first most.
func ranked(paths ...string) (suspects []suspect.Suspect) {
	for i, path := range paths {
		suspects = append(suspects, suspected(suspect.Lead{Path: path, First: 1, Last: math.MaxInt, Score: float64(10 - i)}))
	}
	return suspects
}

func suspected(leads ...suspect.Lead) (s suspect.Suspect) {
	for _, l := range leads {
		s.Path, s.Score, s.Leads = l.Path, max(s.Score, l.Score), leads
	}
	return s
}

func byWords(text string) Verdict {
	switch {
	case strings.Contains(text, "UNFINISHED"):
		return Skip
	case strings.Contains(text, "BUG"):
		return Fail
	}
	return Pass
}

func (w *world) find(c Case, lab Lab) *Findings {
	w.Helper()
	c.DB, c.Steps, c.Bad, w.runs = w.db, w.steps, w.now, 0
	found, err := Prove(w.Context(), &c, lab)
	w.ok(err)
	return found
}

func (w *world) judging(judge func(string) Outcome) func(context.Context, *snapshot.Snapshot) (Outcome, error) {
	return func(_ context.Context, s *snapshot.Snapshot) (Outcome, error) {
		w.runs++
		return judge(w.text(s)), nil
	}
}

func told(found *Findings) string {
	text, _ := json.Marshal(found)
	return string(text)
}

func (w *world) prove(c Case, cache *Cache, judge func(string) Verdict) (*Proof, *Unproven) {
	w.Helper()
	found := w.find(c, Lab{Cache: cache, Check: w.judging(func(text string) Outcome { return Outcome{Verdict: judge(text)} })})
	if len(found.Proofs) == 0 {
		return nil, found.Unproven[0]
	}
	return found.Proofs[0], nil
}

func (w *world) want(step int, c Case, judge func(string) Verdict) *Proof {
	w.Helper()
	proof, unproven := w.prove(c, nil, judge)
	if proof == nil || proof.Step != step || proof.Runs != w.runs {
		w.Fatalf("got %+v, %v after %d runs; want step %d", proof, unproven, w.runs, step)
	}
	return proof
}

func TestBisectKeepsItsBoundWhateverTheRanking(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for n := 2; n < 140; n++ {
		for first := 1; first < n; first++ {
			weights, probes := make([]float64, n), 0
			for i := range weights {
				weights[i] = math.Pow(random.Float64(), 40)
			}
			lo, hi := bisect(weights, 1, func(i int) Verdict {
				probes++
				return map[bool]Verdict{true: Fail, false: Pass}[i >= first]
			})
			if lo != first-1 || hi != first || float64(probes+3) > math.Log2(float64(n))+4 {
				t.Fatalf("%d states, %d fails first: got %d to %d in %d probes", n, first, lo, hi, probes)
			}
		}
	}
}

func TestAGoodRankingSavesRuns(t *testing.T) {
	w := newWorld(t)
	for i := 1; i < 32; i++ {
		w.edit(fmt.Sprint("f", i), map[bool]string{true: "BUG"}[i == 11])
	}
	if blind, led := w.want(11, Case{}, byWords), w.want(11, Case{Suspects: ranked("f11")}, byWords); led.SearchRuns >= blind.SearchRuns {
		t.Errorf("%d runs with the ranking, %d without", led.SearchRuns, blind.SearchRuns)
	}
}

// Histories of faults, repairs, half-finished states, restores and overlapping calls.
func TestRandomHistoriesNameTheStepThatWroteTheLastingFault(t *testing.T) {
	for seed := range uint64(40) {
		random, w := rand.New(rand.NewPCG(seed, 2)), newWorld(t)
		states, wrote, skips := []*snapshot.Snapshot{w.now}, map[string][]int{}, false
		failingSince := 0
		for i := 0; i < 12 || byWords(w.text(w.now)) != Fail; i++ {
			before, mark := w.text(w.now), fmt.Sprintf("<%d>", i)
			switch kind := random.IntN(9); {
			case kind < 2 && !strings.Contains(before, "BUG"):
				if kind == 0 { // a second call closes while the one with the fault is still open
					both := w.with(w.now, "code", "BUG"+mark, "other", mark)
					clean := w.with(w.now, "other", mark)
					w.step(w.with(w.now, "code", "BUG"+mark), both)
					w.now = clean
				}
				w.edit("code", "BUG"+mark)
			case kind == 2:
				w.edit("code", mark)
			case kind == 3:
				w.edit("half", "UNFINISHED")
				skips = true
			case kind == 4:
				w.step(w.now, states[random.IntN(len(states))])
			case kind < 7:
				w.edit("half", mark)
			default:
				w.edit(fmt.Sprint("f", i), mark)
			}
			if bug := faultIn(w.text(w.now)); bug != faultIn(before) {
				wrote[bug] = append(wrote[bug], len(w.steps)-1)
			}
			if faultIn(before) == "" {
				failingSince = len(w.steps) - 1
			}
			states = append(states, w.now)
		}
		proof, unproven := w.prove(Case{Suspects: ranked("half", "f3")}, nil, byWords)
		// A restore can trade one fault for another with no pass in between.
		culprits := append(wrote[faultIn(w.text(w.now))], failingSince)
		switch {
		case proof == nil && !skips:
			t.Errorf("seed %d: unproven though every state builds: %v", seed, unproven)
		case proof == nil:
		case !strings.Contains(proof.Patch, "+BUG") || !slices.Equal(proof.Files, []string{"code"}):
			t.Errorf("seed %d: the patch is not the fault: %+v", seed, proof)
		case !slices.Contains(culprits, proof.Step):
			t.Errorf("seed %d: got %+v, want one of %v", seed, proof, culprits)
		}
	}
}

func faultIn(text string) string {
	_, rest, _ := strings.Cut(text, "BUG")
	mark, _, _ := strings.Cut(rest, ">")
	return mark
}

func TestARepairedFaultIsNotTheCause(t *testing.T) {
	for repairAfter := range 8 {
		w := newWorld(t)
		w.edit("a", "BUG")
		for i := range 8 {
			if w.edit("notes", fmt.Sprint(i)); i == repairAfter {
				w.edit("a", "fine")
			}
		}
		w.want(w.edit("b", "BUG"), Case{Suspects: ranked("a")}, byWords)
	}
}

func TestTwoFaultsInOneCheckAreTwoProofs(t *testing.T) {
	w := newWorld(t)
	w.edit("a", "BUG")
	w.edit("b", "BUG")
	found := w.find(Case{}, Lab{Check: w.judging(func(text string) Outcome { return Outcome{Verdict: byWords(text)} })})
	if p := found.Proofs; len(p) != 2 || p[0].Step != 1 || p[1].Step != 2 || p[0].Without != StillBad || p[1].Without != StillBad {
		t.Errorf("got %s", told(found))
	}
}

func TestAFlakyCheckProvesNothing(t *testing.T) {
	w := newWorld(t)
	for i := range 6 {
		w.edit(fmt.Sprint("f", i), "x")
	}
	for period := 1; period < 4; period++ {
		for phase := range 2 * period {
			if proof, _ := w.prove(Case{}, nil, func(string) Verdict { return []Verdict{Pass, Fail}[(w.runs+phase)/period%2] }); proof != nil {
				t.Errorf("a check that flips every %d runs from %d proved step %d", period, phase, proof.Step)
			}
		}
	}
}

func TestSkippedStatesAreResolvedOrNamedTogether(t *testing.T) {
	w := newWorld(t)
	w.edit("a", "UNFINISHED")
	w.edit("b", "BUG")
	w.edit("a", "done")
	w.want(2, Case{}, byWords)

	w = newWorld(t)
	w.edit("c", "fine")
	w.edit("a", "UNFINISHED")
	w.edit("a", "BUG")
	if proof := w.want(3, Case{}, byWords); !slices.Equal(proof.Steps, []int{2, 3}) {
		t.Errorf("got %+v", proof)
	}
}

func TestAStepWithoutASnapshotIsNotPassedOver(t *testing.T) {
	w := newWorld(t)
	w.edit("a", "BUG")
	w.steps[1].Snapshot, w.steps[1].SnapshotError = object.ID{}, "disk full"
	w.edit("b", "fine")
	if proof, unproven := w.prove(Case{}, nil, byWords); proof != nil || !slices.Equal(unproven.Range, []int{1}) {
		t.Errorf("got %+v, %+v", proof, unproven)
	}
}

func TestALaterTestIsCarriedBack(t *testing.T) {
	tested := func(text string) Verdict {
		return map[bool]Verdict{true: byWords(text), false: Pass}[strings.Contains(text, "TEST")]
	}
	for since := range 3 { // from 1 on, the last pass already had the fault
		w := newWorld(t)
		w.edit("a", "BUG")
		w.edit("b", "fine")
		w.edit("a_test.go", "TEST")
		w.want(1, Case{Since: since, Carry: []string{"a_test.go"}, NewTest: true}, tested)
	}
	w := newWorld(t, "a", "BUG")
	w.edit("a_test.go", "TEST")
	if proof, unproven := w.prove(Case{Carry: []string{"a_test.go"}, NewTest: true}, nil, tested); proof != nil || !strings.Contains(unproven.Reason, "no earlier state") {
		t.Errorf("got %+v, %+v", proof, unproven)
	}
}

func TestNarrowingKeepsJustTheHunksThatFailTogether(t *testing.T) {
	w := newWorld(t, "a", "1\n2\n3\n4\n5\n", "b", "1\n2\n3\n")
	w.edit("a", "x\n2\nLEFT\n4\nx\n", "b", "x\n2\nRIGHT\n", "c", "x\n", "d", "x\n")
	proof := w.want(1, Case{}, func(text string) Verdict {
		return map[bool]Verdict{true: Fail, false: Pass}[strings.Contains(text, "LEFT") && strings.Contains(text, "RIGHT")]
	})
	if !proof.Minimal || !slices.Equal(proof.Files, []string{"a", "b"}) || strings.Contains(proof.Patch, "+x") {
		t.Errorf("got %+v", proof)
	}
}

func TestShrinkIsBounded(t *testing.T) {
	tries := 0
	kept, minimal := shrink(make([]int, 5000), func([]int) bool { tries++; return false })
	if len(kept) != 5000 || minimal || tries != maxNarrowing {
		t.Errorf("kept %d after %d tries, minimal %v", len(kept), tries, minimal)
	}
}

func TestTheCacheSavesRunsButNeverTheRepeats(t *testing.T) {
	w, st := newWorld(t), &store.Store{Dir: t.TempDir()}
	w.edit("a", "fine")
	w.edit("b", "BUG")
	w.edit("c", "fine")
	if _, unproven := w.prove(Case{}, OpenCache(st, "check"), byWords); unproven != nil {
		t.Fatal(unproven)
	}
	if proof, _ := w.prove(Case{}, OpenCache(st, "check"), byWords); proof == nil || proof.Runs < leastRepeats || proof.Cached == 0 {
		t.Fatalf("got %+v", proof)
	}
	if proof, _ := w.prove(Case{}, OpenCache(st, "another"), byWords); proof.Cached > 0 {
		t.Errorf("another check shared %d results", proof.Cached)
	}
	if proof, _ := w.prove(Case{}, OpenCache(st, "check"), func(string) Verdict { return Pass }); proof != nil {
		t.Errorf("stale results proved step %d", proof.Step)
	}
	if proof, _ := w.prove(Case{}, OpenCache(st, "check"), byWords); proof.Cached > 0 {
		t.Errorf("%d results outlived their contradiction", proof.Cached)
	}
}

func TestOnlyTheSameFailureIsAHit(t *testing.T) {
	failed := func(broken bool, message string, names ...string) *timeline.Test {
		return &timeline.Test{Verdict: timeline.Fail, Broken: broken, Message: message, Failing: names}
	}
	asserts, compiles := failed(false, "got 1", "TestA"), failed(true, "# shop\n./a.go:3:2: undefined: tax")
	for i, c := range []struct {
		recorded, run *timeline.Test
		want          Verdict
	}{
		{asserts, failed(false, "got 2", "TestB", "TestA"), Fail},
		{asserts, failed(false, "got 1", "TestB"), Skip},
		{asserts, compiles, Skip},
		{asserts, nil, Skip},
		{asserts, &timeline.Test{Verdict: timeline.NoVerdict}, Skip},
		{asserts, &timeline.Test{Verdict: timeline.Pass}, Pass},
		{compiles, failed(true, "# shop\n./a.go:9:2: undefined: tax"), Fail},
		{compiles, failed(true, "# shop\n./a.go:3:2: undefined: rate"), Skip},
		{compiles, asserts, Skip},
	} {
		if got := JudgeTests(c.recorded, c.run); got.Verdict != c.want {
			t.Errorf("case %d %s, want: %s", i, got, c.want)
		}
	}
}
