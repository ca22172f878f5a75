package revert

import (
	"context"
	"fmt"
	"slices"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
)

// Range is Point for several steps or turns. A restore among them stays: it is no work of its own.
// Nor is a pick, unless it brought in work from outside the range.
func (r Request) Range(ctx context.Context, span history.Range, now *snapshot.Snapshot) (*Outcome, error) {
	v, err := r.read()
	if err != nil {
		return nil, err
	}
	v.named = true
	steps, inside := span.Steps(v.steps), map[string]bool{}
	for _, s := range steps {
		inside[s.Ref()] = true
	}
	steps = slices.DeleteFunc(steps, func(s *timeline.Step) bool {
		if IsPick(s) {
			return s.Restore.Fork == nil && !slices.ContainsFunc(s.Restore.Picks, func(ref string) bool { return !inside[ref] })
		}
		return s.Kind == timeline.Restored || s.Kind == timeline.Baseline
	})
	return v.takeOut(ctx, pointName(span.First)+".."+pointName(span.Last), steps, now)
}

func pointName(p history.Point) string {
	if p.Turn > 0 {
		return fmt.Sprint("t", p.Turn)
	}
	return fmt.Sprint(p.Step.N)
}
