package report

import (
	"context"
	"slices"

	"timemachine/internal/cause/outline"
	"timemachine/internal/cause/why"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/session/timeline"
)

// rankFailures finds the suspects of as many failing runs as the limits allow:
// first the last one and those that broke a passing streak, then their repeats.
func (b *builder) rankFailures(ctx context.Context) {
	urgent, failing, last := map[int]bool{}, map[string]bool{}, 0
	for i := range b.steps {
		if step := &b.steps[i]; step.Test != nil {
			failed := why.Failed(step)
			urgent[step.N], failing[step.Target] = !failing[step.Target], failed
			if failed {
				last = step.N
			}
		}
	}
	urgent[last] = true
	spent, overhead := 0, 0
	for done, i := range b.latestFirst(why.Failed, func(s *timeline.Step) bool { return urgent[s.N] }) {
		if done >= b.limits.rankings || spent >= b.limits.rankingWork {
			b.shown[i].Unranked = "left out to keep this page quick"
			continue
		}
		answer, err := why.Explain(ctx, b.history, why.Question{Run: b.steps[i].Ref(), OneSession: true})
		if err == nil {
			if overhead == 0 {
				overhead = b.rankingOverhead(answer.Bad)
			}
			spent += overhead + workPerChangedByte*b.changedBytes(answer)
			b.shown[i].Why, err = b.ranking(answer)
		}
		if err != nil {
			b.shown[i].Unranked = err.Error()
		}
	}
}

// rankingOverhead is the most work that any ranking in this project does beside
// reading the changes: it goes through the steps and the paths, and reads the code around the tests.
func (b *builder) rankingOverhead(files *snapshot.Snapshot) int {
	entries, code := len(b.steps), 0
	_ = files.Walk(nil, func(path string, f snapshot.File) error { // what cannot be listed was not read either
		if entries++; code < maxRankedContext && outline.LanguageOf(path).IsCode() {
			code += b.size(f)
		}
		return nil
	})
	return entries*workPerEntry + min(code, maxRankedContext)
}

func (b *builder) changedBytes(a *why.Answer) (total int) {
	for _, s := range a.Suspects {
		if s.Hunk != "" { // it was read
			total += b.size(s.Old) + b.size(s.New)
		}
	}
	return total
}

func (b *builder) size(f snapshot.File) int {
	if f.IsZero() {
		return 0
	}
	size, _ := b.history.Store.DB.Size(f.ID) // a lost file costs nothing to read
	return int(size)
}

func (b *builder) ranking(a *why.Answer) (*Why, error) {
	w := &Why{Since: a.Since.N, Passed: a.Passed, Displaced: a.Displaced, Changed: a.Changed, Suspects: []Suspect{}, FixedBy: latest(a.FixedBy), FixKnown: a.FixKnown}
	if a.Fixed != nil {
		w.FixedRun = a.Fixed.N
	}
	for _, s := range head(a.Suspects, why.MaxSuspects) {
		s, err := why.Masked(b.files, s)
		if err != nil {
			return nil, err
		}
		w.Suspects = append(w.Suspects, Suspect{
			Path: s.Path, Line: s.Line, Steps: latest(s.Steps), StepsTotal: len(s.Steps), Evidence: s.Evidence, Hunk: s.Hunk,
		})
	}
	return w, nil
}

// lastTest is nil if no run came to a verdict.
func (b *builder) lastTest() (*LastTest, error) {
	for i := range slices.Backward(b.steps) {
		if run := &b.steps[i]; run.Test != nil && run.Test.Verdict != timeline.NoVerdict && !run.Isolated {
			caveats, err := why.Qualify(b.history.Store, b.steps, run, nil)
			return &LastTest{run.N, run.Test.Verdict, caveats.Words()}, err
		}
	}
	return nil, nil
}

func latest(steps []int) []int { return append([]int{}, steps[max(0, len(steps)-maxBlamed):]...) }
