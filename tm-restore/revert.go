package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"timemachine/internal/base/fail"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/session/history"
	"timemachine/internal/session/standing"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/cli"
	"timemachine/internal/ui/logview"
	"timemachine/internal/undo/restore"
	"timemachine/internal/undo/revert"
)

type revertCommand struct {
	Step    string   `arg:"" placeholder:"N" complete:"step,turn" help:"The step, such as 3 or ID:3, a turn, such as t2, or a range, such as 3..7 or t2..t4."`
	Yes     bool     `short:"y" help:"Change the files; without it, only show what would change."`
	Exclude []string `placeholder:"PATH" sep:"none" help:"Leave this file or folder as it is; may be repeated."`
}

func (*revertCommand) TakesRest() string { return cli.RestPaths }

func (*revertCommand) Help() string {
	return `Later work is kept, in the same file too. Paths after -- limit the revert.

Examples:
	tm revert 3           show what would change
	tm revert t2 --yes    take out what the agent did in turn 2
	tm revert 3..7 --yes  take out steps 3 to 7, both included`
}

func (c *revertCommand) Run(env *cli.Env) error { return c.run(env, restore.VerbRevert) }

// run serves revert and pick, which name their steps alike.
func (c *revertCommand) run(env *cli.Env, verb string) error {
	h, o, out, err := openAny(env, c.Yes, c.Exclude)
	if err != nil {
		return err
	}
	if out.words = []string{verb}; history.IsRange(c.Step) {
		return c.several(verb, h, o, out)
	}
	point, err := out.find(h, c.Step, &o)
	if err != nil {
		return mistakenPath(env, verb, c.Step, err)
	}
	out.words = []string{verb, qualified(point.Session, point.Name)}
	if err := out.checkRevertible(point); err != nil {
		return err
	}
	r := revert.Request{Store: o.Store, Session: point.Session, Selection: o.Selection, Pick: out.picks()}
	return out.revert(o, point.Session, func(ctx context.Context, now *snapshot.Snapshot) (*revert.Outcome, error) {
		return r.Point(ctx, point, now)
	})
}

func (c *revertCommand) several(verb string, h *history.History, o restore.Options, out *report) error {
	span, err := h.FindRange(c.Step)
	if err != nil {
		return mistakenPath(out.env, verb, c.Step, err)
	}
	if err := out.settle(h, span.First, &o); err != nil {
		return err
	}
	out.words = []string{verb, qualified(span.First.Session, span.Name())}
	r := revert.Request{Store: o.Store, Session: span.First.Session, Selection: o.Selection, Pick: out.picks()}
	return out.revert(o, r.Session, func(ctx context.Context, now *snapshot.Snapshot) (*revert.Outcome, error) {
		return r.Range(ctx, span, now)
	})
}

// qualified names a pulled session in the step itself, since --session in an offered command is the one that records.
func qualified(session *timeline.Session, name string) string {
	if session == nil || !session.Pulled() || strings.Contains(name, ":") {
		return name
	}
	return session.ID + ":" + name
}

// spelled words N, tN and a range of either.
func spelled(name string) string {
	noun, number := "step", name
	first, last, several := strings.Cut(name, "..")
	if name[0] == 't' && (!several || last[0] == 't') {
		noun, number, first, last = "turn", name[1:], first[1:], strings.TrimPrefix(last, "t")
	}
	if several {
		return noun + "s " + first + " to " + last
	}
	return noun + " " + number
}

func (r *report) checkRevertible(p history.Point) error {
	switch {
	case p.Step == nil, p.Before, p.Step.Kind == timeline.Baseline:
		return fail.Usage("%q is a state of the files, not a change to %s", p.Name, r.either("take out", "bring back")).Hint("name a step such as 3 or a turn such as t2; list them with: %s", r.suggest("log"))
	case p.Step.Kind == timeline.Restored && !revert.IsPick(p.Step):
		return fail.Usage("step %s is itself a way of going back", p.Name).
			Hint("take back the last one with: %s", r.suggest("restore", "--undo")).
			Hint("or return to the files as it found them with: %s", r.suggest("restore", p.Name+"^"))
	}
	return nil
}

type undoCommand struct {
	Yes     bool     `short:"y" help:"Change the files; without it, only show what would change."`
	Exclude []string `placeholder:"PATH" sep:"none" help:"Leave this file or folder as it is; may be repeated."`
}

func (*undoCommand) Help() string {
	return `Your own edits are kept. Each undo goes one turn, or one pick, further back.

Examples:
	tm undo                  show what would change
	tm undo --yes            do it
	tm restore --undo --yes  take the undo back`
}

func (c *undoCommand) Run(env *cli.Env) error {
	h, o, out, err := open(env, c.Yes, c.Exclude)
	if err != nil {
		return err
	}
	if h.Vacant != nil {
		return h.Vacant
	}
	if err := h.FollowWork(func(step *timeline.Step) bool { return revert.PickStands(o.Store, step) }); err != nil {
		return err
	}
	o.Session, out.session, out.settled = h.Session, h.Session.ID, h.Session.ID != out.session
	out.words = []string{restore.VerbUndo}
	return out.revert(o, o.Session, revert.Request{Store: o.Store, Session: o.Session, Selection: o.Selection}.Latest)
}

// revert previews or applies what takeOut makes of the present files. The steps are those of source.
func (r *report) revert(o restore.Options, source *timeline.Session, takeOut func(context.Context, *snapshot.Snapshot) (*revert.Outcome, error)) error {
	if err := r.requireSession(); err != nil {
		return err
	}
	ctx, stop := interruptible()
	defer stop()
	var outcome *revert.Outcome
	var cause error
	var what string
	result, err := restore.Derive(ctx, o, func(now *snapshot.Snapshot) (restore.Derived, error) {
		if outcome, cause = takeOut(ctx, now); outcome == nil || outcome.Name == "" {
			return restore.Derived{}, cause
		}
		if what = spelled(outcome.Name); r.fork != nil {
			what = "from " + outcome.Name
		} else if source.ID != o.Session.ID {
			what += " of session " + history.Brief(o.Store, source.ID)
		}
		if step := standing.Find(o.Store, source.ID+":"+outcome.Name); r.fork == nil && !r.picks() && step != nil && revert.IsPick(step) {
			what = "the pick at " + what
		}
		did := &timeline.Restore{Verb: r.words[0]}
		for _, step := range outcome.Steps {
			did.Reverts = append(did.Reverts, step.Ref())
		}
		if r.picks() {
			did.Picks, did.Reverts = did.Reverts, nil
		}
		if r.fork != nil {
			did.Fork = &r.fork.PickedFork
		}
		outcome.Step = timeline.Step{Target: r.either("revert ", "pick ") + what, Restore: did}
		return outcome.Derived, cause
	})
	switch conflict, ok := errors.AsType[*revert.ConflictError](cause); {
	case ok:
		return r.conflicts(what, source.ID+":"+outcome.Name, conflict)
	case errors.Is(cause, revert.ErrNothing):
		nothing := fail.New("%w", cause)
		for _, line := range append(logview.HeadLines(outcome.Moves, o.Store.Head()), r.backgroundLines(outcome)...) {
			nothing = nothing.Hint("%s", line)
		}
		return nothing.Hint("see what was done with: %s", r.suggest("log"))
	case result == nil:
		return r.explain(nil, err)
	}
	r.annotate(result, outcome, source)
	if err := r.show(result, err); err != nil || !outcome.Leaves() && len(result.Kept) == 0 || !result.Empty() || r.fork != nil {
		return err
	}
	if r.words[0] == restore.VerbUndo && !r.env.JSON {
		stop := fail.New("%s cannot be taken out", what)
		if outcome.Earlier != "" {
			stop = stop.Hint("to take out the one before it, see: %s", r.suggest("revert", outcome.Earlier))
		}
		return stop
	}
	return fail.Status(fail.CodeFailed)
}

func (r *report) annotate(result *restore.Result, outcome *revert.Outcome, source *timeline.Session) {
	r.outcome = outcome
	for _, step := range outcome.Steps {
		if step.Approximate {
			result.Approximate = append(result.Approximate, step.Ref())
		}
		if !r.picks() && (step.Kind == timeline.External || step.Kind == timeline.Checkpoint) {
			work := restore.Work{Owner: restore.User, Steps: []string{step.Ref()}}
			if step.Source != "" {
				work.Owner, work.Session = restore.OtherSession, step.Source
			}
			for _, f := range result.Files {
				// In a range, the other files are other steps'.
				if len(outcome.Steps) == 1 || step.FilesTotal > len(step.Files) || slices.ContainsFunc(step.Files, func(own timeline.File) bool {
					return own.Name() == string(f.Path) || own.OldName() == string(f.Path)
				}) {
					work.Paths = append(work.Paths, string(f.Path))
				}
			}
			if len(work.Paths) > 0 {
				result.Dropped = append(result.Dropped, work)
			}
		}
	}
	name := func(n int) string { return r.brief(source.ID + ":" + strconv.Itoa(n)) }
	for _, n := range outcome.Unknown {
		r.env.Warnf("step %s has no snapshot, so whatever it changed %s; see: %s", name(n), r.either("stays", "is left out"), r.suggest("show", name(n)))
	}
	if outcome.Present && result.Empty() && len(result.Obstacles) == 0 {
		r.remark = "Those changes are already in the files."
	}
	if by := outcome.RemovedBy; by != nil && len(outcome.Steps) == 0 {
		r.remark = fmt.Sprintf("Step %s already took it out.", r.brief(by.Ref()))
	}
}
