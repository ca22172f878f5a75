package prove

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"timemachine/internal/base/fail"
	"timemachine/internal/cause/carry"
	"timemachine/internal/cause/outline"
	"timemachine/internal/cause/why"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/session/history"
	"timemachine/internal/session/testrun"
	"timemachine/internal/session/timeline"
	"timemachine/internal/undo/revert"
)

// OfRun is the case of a recorded command that went wrong. The paths of also are carried back whole.
func OfRun(h *history.History, a *why.Answer, also []string) (*Case, error) {
	c, err := newCase(h, a.Failing, a.Bad)
	if err != nil {
		return nil, err
	}
	if c.startFrom(a.Since); a.Given {
		c.Good = a.Good
	}
	c.Suspects = a.Suspects
	wanted := carry.Wanted{Whole: also}
	if a.Symptom == why.TestsFailed {
		wanted.Tests, wanted.Files = a.Tests, a.Failing.Test.Files
		if !a.Failing.Test.Broken || testrun.Panicked(a.Failing.Test, a.Failing.Result) {
			c.Tests, wanted.Lines = a.Tests, map[string][]int{}
			for _, at := range a.Failing.Test.Locations {
				wanted.Lines[at.Path] = append(wanted.Lines[at.Path], at.Line)
			}
		}
	}
	return c, c.planCarrying(wanted, a.Good)
}

// OfCommand is the case of a command that fails, in the folder cwd, on a state that it should
// not have failed on. It should pass on good or, if that is nil, when the session began.
func OfCommand(h *history.History, good, bad *history.State, command, cwd string, also []string) (*Case, error) {
	last := bad.Step
	if last == nil {
		steps, err := h.Steps(h.Session)
		if err != nil {
			return nil, err
		} else if len(steps) == 0 {
			return nil, fail.New("session %s has no steps", h.Session.ID).Hint("list the others with: %s", fail.TM("sessions"))
		}
		last = &steps[len(steps)-1]
	}
	c, err := newCase(h, last, bad.Snapshot)
	if err != nil {
		return nil, err
	}
	if bad.Before && len(c.Steps) > 1 {
		c.Steps = c.Steps[:len(c.Steps)-1]
	}
	c.startFrom(&c.Steps[0])
	first := c.oldest()
	if good != nil {
		if c.Good, first = good.Snapshot, good.Snapshot; good.Step != nil {
			c.startFrom(good.Step)
		}
	}
	changes, _, err := snapshot.Compare(first, c.Bad)
	if err != nil {
		return nil, err
	}
	// A script that was written to show the symptom is in no earlier state.
	words := strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\n;&|()<>'\"", r) })
	for _, change := range changes {
		script := change.New.Mode == object.Executable || path.Ext(change.Path) == ".sh" || outline.LanguageOf(change.Path).IsCode()
		if script && change.Old.IsZero() && slices.ContainsFunc(words, func(word string) bool { return path.Join(cwd, word) == change.Path }) {
			also = append(also, change.Path)
		}
	}
	return c, c.planCarrying(carry.Wanted{Whole: also}, first)
}

func (c *Case) startFrom(step *timeline.Step) {
	if c.Since = step.N; step.Session != c.Steps[0].Session {
		c.SinceSession = step.Session
	}
}

// oldest is the first state of the session that is still stored.
func (c *Case) oldest() *snapshot.Snapshot {
	for i := range c.Steps {
		if state, err := snapshot.Load(c.DB, c.Steps[i].Snapshot); err == nil && !c.Steps[i].Snapshot.IsZero() {
			return state
		}
	}
	return c.Bad
}

// planCarrying works out what of the check the good state, or the session's first, lacks.
func (c *Case) planCarrying(wanted carry.Wanted, good *snapshot.Snapshot) error {
	set, err := carry.Plan(c.DB, c.Bad, wanted)
	if err != nil {
		return err
	}
	states := []*snapshot.Snapshot{good}
	if c.Good == nil {
		states = append(states, c.oldest())
	}
	for _, state := range states {
		paths, err := set.Paths(state)
		if err != nil {
			return err
		}
		c.Carry = append(c.Carry, paths...)
	}
	slices.Sort(c.Carry)
	c.Carry, c.CarryTo = slices.Compact(c.Carry), set.Onto
	c.NewTest, err = set.IsNew(good)
	return err
}

func newCase(h *history.History, last *timeline.Step, bad *snapshot.Snapshot) (*Case, error) {
	steps, err := h.Steps(timeline.At(h.Store, last.Session))
	c := &Case{DB: h.Store.DB, Steps: why.Lineage(steps, last.N), Bad: bad}
	c.Earlier = func() ([]timeline.Step, error) {
		trail, err := why.Trail(h, last)
		return slices.DeleteFunc(trail, func(s timeline.Step) bool { return s.Session == last.Session }), err
	}
	c.Revert = func(ctx context.Context, step *timeline.Step) (*snapshot.Snapshot, error) {
		session := timeline.At(h.Store, step.Session)
		o, err := revert.Request{Store: h.Store, Session: session}.Point(ctx, history.Point{Session: session, Step: step}, bad)
		if _, conflict := errors.AsType[*revert.ConflictError](err); conflict {
			return nil, errConflict
		} else if err != nil || o.RemovedBy != nil { // that revert may have come after the bad state
			return nil, err
		}
		return o.Replay.Base, nil
	}
	return c, err
}
