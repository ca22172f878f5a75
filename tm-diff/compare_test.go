package main

import (
	"testing"

	"timemachine/internal/compare"
	"timemachine/internal/history"
	"timemachine/internal/object"
	"timemachine/internal/timeline"
)

func TestASideReportsItsLastTestRun(t *testing.T) {
	path := []timeline.Step{
		{N: 1, Snapshot: object.ID{1}, Test: &timeline.Test{Verdict: "pass"}},
		{N: 2, Snapshot: object.ID{2}, Test: &timeline.Test{Verdict: "fail", Failed: new(1), Failing: []string{"TestA"}}},
		{N: 3, Snapshot: object.ID{3}},
	}
	for tip, want := range []string{
		"  last test: pass at step 1",
		"  last test: fail at step 2, 1 failed: TestA",
		"  last test: fail at step 2 (files changed since), 1 failed: TestA",
	} {
		side := &compare.Side{Point: history.Point{Session: &timeline.Session{}, Step: &path[tip]}, Path: path[:tip+1]}
		if got := newSideRecord(side, 0).Test.describe(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
