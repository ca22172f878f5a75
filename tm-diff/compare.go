package main

import (
	"cmp"
	"context"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/words"
	"timemachine/internal/cause/why"
	"timemachine/internal/engine/capture"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/history"
	"timemachine/internal/session/standing"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/cli"
	"timemachine/internal/ui/logview"
)

type compareCommand struct {
	A     string `arg:"" name:"side" placeholder:"A" complete:"side" help:"A branch, session:ID, session:ID/BRANCH, or the folder of a fork or its original."`
	B     string `arg:"" optional:"" name:"other-side" placeholder:"B" complete:"side" help:"The other one. Without it, this session is set beside A."`
	Patch bool   `help:"Show the changed lines instead of counting them."`
}

func (*compareCommand) TakesRest() string { return cli.RestPaths }

func (*compareCommand) Help() string {
	return `Shows the fork, the steps only on each side, each side's last test run, and the
files that differ from A to B. Paths after -- narrow the files.

Examples:
	tm compare main retry                        two branches
	tm compare ../app-fork                       this session and a fork
	tm compare main session:1406 --patch -- src  against another session`
}

// sideRecord is one side of the answer.
type sideRecord struct {
	Name    string `json:"name"`
	Session string `json:"session"`
	Branch  string `json:"branch"`
	Tip     int    `json:"tip"`
	// Dir is the side's project, if that is another.
	Dir string `json:"dir,omitempty"`
	// Fork is the side's step at which the two part; nil if they have nothing in common.
	Fork  *int            `json:"fork,omitempty"`
	Steps []timeline.Step `json:"steps"`
	Test  *testRecord     `json:"test,omitempty"`
}

type testRecord struct {
	Step int `json:"step"`
	// Session is the step's, if that ran before the side was forked from it.
	Session string `json:"session,omitempty"`
	*timeline.Test
	// Caveats are as of the side's last step.
	why.Caveats
}

func newSideRecord(st *store.Store, s *history.Side, fork int) (sideRecord, error) {
	r := sideRecord{Name: s.Name, Session: s.Session.ID, Branch: s.Step.Branch, Tip: s.Step.N, Steps: s.Path[fork+1:]}
	if fork >= 0 {
		r.Fork = &s.Path[fork].N
	}
	if err := standing.Fill(st, r.Steps); err != nil {
		return r, err
	}
	run, path := s.LastTest()
	if run == nil {
		return r, nil
	}
	caveats, err := why.Qualify(st, path, run, s.Step)
	if r.Test = (&testRecord{Step: run.N, Test: run.Test, Caveats: caveats}); run.Session != s.Step.Session {
		r.Test.Session = run.Session
	}
	return r, err
}

func openSide(h *history.History, name string) (*history.Side, *history.State, error) {
	side, err := history.FindSide(h, name)
	if err != nil {
		return nil, nil, err
	}
	h.Store.DB.Borrow(side.History.Store.DB)
	files, err := side.History.Files(context.Background(), side.Point)
	return side, files, err
}

// warnUnrecorded says when a folder holds other files than its side, since a pick would take those.
func warnUnrecorded(env *cli.Env, side *history.Side, files *history.State) {
	st := side.History.Store
	if !disk.IsFolder(st.Root) {
		return
	}
	taken, err := capture.Now(context.Background(), st)
	if err != nil {
		return // what was recorded can still be compared
	}
	now, err := snapshot.Load(st.DB, taken.Snapshot)
	if err != nil {
		return
	}
	if changes, _, err := snapshot.Compare(files.Snapshot, now); err == nil && len(changes) > 0 {
		env.Warnf("this leaves out later changes to %s in %s; to record them, run tm snap there", words.Count(len(changes), "file"), st.Root)
	}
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
	if c.B == "" {
		c.A, c.B = history.SessionPrefix+history.Brief(h.Store, h.Session.ID), c.A
	}
	a, from, err := openSide(h, c.A)
	if err != nil {
		return err
	}
	b, to, err := openSide(h, c.B)
	if err != nil {
		return err
	}
	diff, err := newComparison(env, h.Store.DB, from, to, h.Store.Spellings(paths, nil, from.Snapshot, to.Snapshot))
	if err != nil {
		return err
	}
	i, j := history.Parting(a, b)
	left, errLeft := newSideRecord(a.History.Store, a, i)
	right, errRight := newSideRecord(b.History.Store, b, j)
	if err := cmp.Or(errLeft, errRight); err != nil {
		return err
	}
	for r, st := range map[*sideRecord]*store.Store{&left: a.History.Store, &right: b.History.Store} {
		if st.Dir != h.Store.Dir {
			if r.Dir = st.Root; !disk.IsFolder(st.Root) {
				env.Warnf("%s was moved or deleted; this is what was last recorded there", st.Root)
			}
		}
	}
	if left.Dir != right.Dir {
		warnUnrecorded(env, a, from)
		warnUnrecorded(env, b, to)
	}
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

// maxStepsShown bounds each side's list on a screen; a pipe gets every step.
const maxStepsShown = 15

func (c *compareCommand) print(env *cli.Env, a, b sideRecord, diff *comparison) error {
	env.Page()
	switch {
	case a.Fork == nil:
		env.Printf("no fork: the two never had the same files\n")
	case a.Session == b.Session && a.Dir == b.Dir:
		env.Printf("fork: step %d\n", *a.Fork)
	default:
		env.Printf("fork: the files were the same at %s:%d and %s:%d\n", timeline.ShortID(a.Session), *a.Fork, timeline.ShortID(b.Session), *b.Fork)
	}
	a.print(env)
	b.print(env)
	if len(diff.changes) == 0 {
		env.Printf("\nno differences in the files\n")
		return nil
	}
	env.Printf("\n%s\n", env.Paint.Bold(words.Escape("files, from "+a.Name+" to "+b.Name)))
	return (&diffCommand{Stat: !c.Patch}).print(env, diff)
}

func (s sideRecord) print(env *cli.Env) {
	env.Printf("\n%s: %s of its own\n", env.Paint.Bold(words.Escape(s.Name)), words.Count(len(s.Steps), "step"))
	style := logview.Style{Paint: env.Paint, Columns: env.FitWidth()}
	steps := s.Steps
	if hidden := len(steps) - maxStepsShown; env.Tree && hidden > 0 {
		env.Printf("  %s\n", env.Paint.Dim("… "+words.Count(hidden, "earlier step")))
		steps = steps[hidden:]
	}
	for _, line := range logview.List(steps, style) {
		env.Printf("%s\n", line)
	}
	run := cmp.Or(s.Test, &testRecord{})
	caveats := run.Words()
	if run.Session != "" {
		caveats = append([]string{"in session " + timeline.ShortID(run.Session) + ", before the fork"}, caveats...)
	}
	env.Printf("%s\n", logview.LastTest(run.Step, run.Test, caveats, style))
}
