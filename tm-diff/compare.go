package main

import (
	"context"

	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/cli"
)

type compareCommand struct {
	A     string `arg:"" name:"side" placeholder:"A" complete:"side" help:"A branch, session:ID or session:ID/BRANCH."`
	B     string `arg:"" name:"other-side" placeholder:"B" complete:"side" help:"The other one."`
	Patch bool   `help:"Show the changed lines instead of counting them."`
}

func (*compareCommand) TakesRest() string { return cli.RestPaths }

func (*compareCommand) Help() string {
	return `Shows the fork, the steps only on each side, each side's last test run, and the
files that differ from A to B. Paths after -- narrow the files.

Examples:
	tm compare main retry                        two branches
	tm compare main session:1406 --patch -- src  against another session`
}

// sideRecord is one side of the answer.
type sideRecord struct {
	Name    string `json:"name"`
	Session string `json:"session"`
	Branch  string `json:"branch"`
	Tip     int    `json:"tip"`
	// Fork is the side's step at which the two part; nil if they have nothing in common.
	Fork  *int            `json:"fork,omitempty"`
	Steps []timeline.Step `json:"steps"`
	Test  *testRecord     `json:"test,omitempty"`
}

type testRecord struct {
	Step int `json:"step"`
	*timeline.Test
	// Stale says that the side's files have changed since the run.
	Stale bool `json:"stale,omitempty"`
}

func newSideRecord(s *history.Side, fork int) sideRecord {
	r := sideRecord{Name: s.Name, Session: s.Session.ID, Branch: s.Step.Branch, Tip: s.Step.N, Steps: s.Path[fork+1:]}
	if fork >= 0 {
		r.Fork = &s.Path[fork].N
	}
	if run := s.LastTest(); run != nil {
		r.Test = &testRecord{run.N, run.Test, run.Snapshot != s.Step.Snapshot}
	}
	return r
}

func openSide(h *history.History, name string) (*history.Side, *history.State, error) {
	side, err := history.FindSide(h, name)
	if err != nil {
		return nil, nil, err
	}
	files, err := h.Files(context.Background(), side.Point)
	return side, files, err
}

func (c *compareCommand) Run(env *cli.Env) error {
	h, err := env.Open()
	if err != nil {
		return err
	}
	paths, err := env.Paths(h.Store, env.Rest)
	if err != nil {
		return err
	}
	a, from, err := openSide(h, c.A)
	if err != nil {
		return err
	}
	b, to, err := openSide(h, c.B)
	if err != nil {
		return err
	}
	diff, err := newComparison(env, h.Store.DB, from, to, paths)
	if err != nil {
		return err
	}
	i, j := history.Parting(a, b)
	left, right := newSideRecord(a, i), newSideRecord(b, j)
	if !env.JSON {
		return c.print(env, left, right, diff)
	}
	files, err := diff.record(c.Patch)
	if err != nil {
		return err
	}
	return env.PrintJSON(struct {
		A sideRecord `json:"a"`
		B sideRecord `json:"b"`
		*record
	}{left, right, files})
}
