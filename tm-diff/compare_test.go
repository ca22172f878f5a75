package main

import (
	"testing"

	"timemachine/internal/git/object"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
	"timemachine/internal/testkit/testkit"
	"timemachine/internal/ui/logview"
)

func TestASideReportsItsLastTestRun(t *testing.T) {
	path := []timeline.Step{
		{N: 1, Snapshot: object.ID{1}, Test: &timeline.Test{Verdict: timeline.Pass, Passed: new(3), Failed: new(0)}},
		{N: 2, Snapshot: object.ID{2}, Test: &timeline.Test{Verdict: timeline.Fail, Failed: new(1), Failing: []string{"TestA"}}},
		{N: 3, Snapshot: object.ID{3}},
	}
	st := testkit.NewSession(t, t.TempDir(), t.TempDir(), nil).Store
	for tip, want := range []string{
		"  last test: ✓ 3 passed at step 1",
		"  last test: ✗ 1 failed at step 2: TestA",
		"  last test: ✗ 1 failed at step 2 (files changed since): TestA",
	} {
		side := &history.Side{Point: history.Point{Session: &timeline.Session{}, Step: &path[tip]}, Path: path[:tip+1]}
		record, err := newSideRecord(st, side, 0)
		if err != nil {
			t.Fatal(err)
		}
		run := record.Test
		if got := logview.LastTest(run.Step, run.Test, run.Words(), logview.Style{}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
