package why

import (
	"slices"
	"strings"

	"timemachine/internal/base/fail"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
)

// choose sets the run that is asked about, what is wrong with it, and its session's steps.
func (a *Answer) choose(h *history.History, q Question) (err error) {
	if q.Test != "" && q.Expect != "" {
		return fail.Usage("--test and --expect ask about different things").Hint("give one of them")
	}
	if q.Run == "" {
		if a.steps, err = h.Steps(h.Session); err != nil {
			return err
		}
		a.Failing = a.latest(q)
		// A fork that has run no tests yet fails as its original did.
		for session := h.Session; a.Failing == nil && q.Among == nil && !slices.ContainsFunc(a.steps, func(s timeline.Step) bool { return s.Test != nil }); {
			if session, a.steps = h.Inherited(session); session == nil {
				break
			}
			if a.Failing = a.latest(q); a.Failing != nil && h.Tell != nil {
				h.Tell("this fork has run no tests yet, so these are steps of session %s, from before the fork", timeline.ShortID(session.ID))
			}
		}
		if a.Failing == nil {
			return nothingFailed(h.Session, q)
		}
		return a.diagnose(q)
	}
	point, err := h.Find(q.Run)
	if err != nil {
		return err
	} else if point.Step == nil || point.Before || point.Turn > 0 {
		return fail.Usage("%q does not name a run", q.Run).Hint("give a step's number, or none for the last failure")
	}
	a.Failing = point.Step
	if a.steps, err = h.Steps(point.Session); err != nil {
		return err
	}
	return a.diagnose(q)
}

// latest finds the run that a question without a step is about, or nil.
func (a *Answer) latest(q Question) *timeline.Step {
	last := func(fits func(*timeline.Step) bool) *timeline.Step {
		for i := range slices.Backward(a.steps) {
			if step := &a.steps[i]; (q.Among == nil || q.Among[step.N]) && fits(step) {
				return step
			}
		}
		return nil
	}
	// A grep that finds nothing has not failed.
	works := func(s *timeline.Step) bool { return isCommand(s) && len(a.known.work(s).programs) > 0 }
	switch {
	case q.Test != "":
		return last(func(s *timeline.Step) bool { return Failed(s) && len(named(s.Test.Failing, q.Test)) > 0 })
	case q.Expect != "":
		return last(func(s *timeline.Step) bool { return works(s) && s.Test == nil })
	}
	if run := last(Failed); run != nil {
		if fixed, _ := firstAfter(a.steps, run, func(s *timeline.Step) bool { return a.known.clears(s, run) }); fixed == nil {
			return run
		}
	}
	if run := last(func(s *timeline.Step) bool { return Failed(s) || a.known.fails(s) && works(s) }); run != nil {
		return run
	}
	changed, previous := map[int]bool{}, map[[2]string]*timeline.Step{}
	for i := range a.steps {
		if step := &a.steps[i]; step.Test == nil && works(step) {
			key := [2]string{Command(step), step.Cwd}
			before := previous[key]
			changed[step.N], previous[key] = before != nil && before.Snapshot != step.Before && printsOtherwise(before, step), step
		}
	}
	return last(func(s *timeline.Step) bool { return changed[s.N] })
}

func nothingFailed(in *timeline.Session, q Question) error {
	session := in.ID
	how, next := "record one with", fail.TM("run", "--", "COMMAND").In(session)
	if in.Pulled() { // nothing is recorded there
		how, next = "see its steps with", fail.TM("log").In(session)
	}
	switch {
	case q.Test != "":
		return fail.New("no test called %q failed in session %s", q.Test, session).Hint("list the failures with: %s", fail.TM("log", "--failed").In(session))
	case q.Among != nil:
		return fail.New("no failing test run is among the steps given, nor another failure").Hint("include one, or name it: %s", fail.TM("why", "N").In(session))
	case q.Expect != "":
		return fail.New("no program was run in session %s", session).Hint("%s: %s", how, next)
	}
	return fail.New("no failing test run in session %s, and no other command failed", session).Hint("%s: %s", how, next)
}

// named returns the test of that name or, if there is none, those whose names hold it.
func named(tests []string, name string) []string {
	if slices.Contains(tests, name) {
		return []string{name}
	}
	return slices.DeleteFunc(slices.Clone(tests), func(test string) bool { return !strings.Contains(strings.ToLower(test), strings.ToLower(name)) })
}

// diagnose says what is wrong with the chosen run.
func (a *Answer) diagnose(q Question) error {
	run := a.Failing
	list, show := fail.TM("log", "--failed").In(run.Session), fail.TM("show", run.Ref())
	switch {
	case Failed(run) && q.Expect == "":
		if a.Symptom, a.Tests = TestsFailed, run.Test.Failing; q.Test == "" {
			return nil
		}
		if a.Tests = named(a.Tests, q.Test); len(a.Tests) > 0 {
			return nil
		}
		fallthrough
	case q.Test != "":
		return fail.New("step %d names no failing test called %q", run.N, q.Test).Hint("see what failed with: %s", show)
	case !isCommand(run) && run.Status == timeline.OK && !run.Isolated:
		return fail.New("step %d is not a test run or another command", run.N).Hint("list the failures with: %s", list)
	case !isCommand(run):
		return fail.New("step %d is not a command that ran to its end on the project's files", run.N).Hint("see what happened with: %s", show)
	case q.Expect != "" && strings.Contains(Printed(run), q.Expect):
		return fail.New("step %d did print %q", run.N, q.Expect).Hint("see its output with: %s", show)
	case q.Expect == "" && a.known.fails(run):
		a.Symptom = StatusFailed
	case q.Expect == "" && run.Test != nil:
		return fail.New("no test failed in step %d", run.N).Hint("list the failures with: %s", list)
	case q.Expect == "" && q.Good == "" && len(a.known.work(run).programs) == 0:
		return fail.New("step %d did not fail, and ran no program whose output could be compared", run.N).Hint("list the failures with: %s", list)
	default:
		a.Symptom, a.Expect = OutputChanged, q.Expect
	}
	return nil
}

// isWell reports whether step is a run of the failing command that lacked the symptom.
func (a *Answer) isWell(step *timeline.Step) bool {
	switch run := a.Failing; {
	case a.Symptom == TestsFailed:
		return a.known.clears(step, a.asked)
	case !a.known.repeats(step, run, a.Symptom == OutputChanged) || a.known.fails(step):
		return false
	case a.Symptom == StatusFailed:
		return true
	case a.Expect != "":
		return strings.Contains(Printed(step), a.Expect)
	case a.Passed:
		return !printsOtherwise(step, a.Since)
	default:
		return printsOtherwise(step, run)
	}
}
