// Package rerun runs a recorded step again and sets the two results side by side.
package rerun

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/base/shell"
	"timemachine/internal/cause/isolate"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/event"
	"timemachine/internal/session/history"
	"timemachine/internal/session/record"
	"timemachine/internal/session/timeline"
)

// Job is a step that can be run again.
type Job struct {
	Store *store.Store
	// Step is the call to repeat, and Session the one that holds it.
	Session *timeline.Session
	Step    *timeline.Step
	// Call has the true input, and Line the true line of a shell step. They may hold secrets.
	Call event.Call
	Line string

	agent event.Replayer
}

// Find looks a step up and recovers its true input. A rerun stands for the step that it repeated.
func Find(h *history.History, name string, agentOf func(*timeline.Step) event.Replayer) (*Job, error) {
	p, err := h.Find(name)
	if err != nil {
		return nil, err
	}
	if p.Step == nil || p.Before || p.Turn > 0 {
		return nil, fail.Usage("%q names a state of the files, not a call", name).Hint("give a step's number; list them with: %s", fail.TM("log").In(h.Session.ID))
	}
	if p.Step.Of != "" {
		if p, err = h.Find(p.Step.Of); err != nil {
			return nil, err
		}
	}
	step := p.Step
	if step.Kind != timeline.Tool {
		return nil, fail.New("step %d is of kind %s, not a call, so there is nothing to run", step.N, step.Kind).Hint("list the steps with: %s", fail.TM("log").In(p.Session.ID))
	}
	if step.Worktree != "" {
		return nil, fail.New("step %d ran in a worktree, which has a timeline of its own", step.N).
			Hint("find its number there with: %s", fail.Command{Dir: step.Worktree, Words: []string{"log"}})
	}
	agent := agentOf(step)
	input, err := agent.Input(p.Session, step)
	if err != nil {
		return nil, err
	}
	j := &Job{Store: h.Store, Session: p.Session, Step: step, Call: agent.Describe(step.Tool, input), agent: agent}
	if j.Call.Action = step.Action; step.Action == timeline.Shell {
		j.Call.Shell = agent.Shell(step)
		if j.Line = j.Call.Command; strings.TrimSpace(j.Line) == "" {
			return nil, fail.New("step %d has no command to run", step.N)
		}
	}
	return j, nil
}

// Acts reports whether the call can change files or anything else.
func (j *Job) Acts() bool {
	if j.Step.Action == timeline.Shell {
		return !shell.OnlyReads(j.Line)
	}
	return j.Step.Action != timeline.Read
}

// Dir is the folder in which the step began.
func (j *Job) Dir() string {
	if filepath.IsAbs(j.Step.Cwd) {
		return j.Step.Cwd
	}
	return filepath.Join(j.Store.Root, j.Step.Cwd)
}

// CheckDir fails if that folder is gone.
func (j *Job) CheckDir() error {
	if !disk.IsFolder(j.Dir()) {
		return fail.New("step %d ran in %s, which is no longer a folder; nothing was run", j.Step.N, j.Dir()).
			Hint("add --isolated to run it against the files as they were")
	}
	return nil
}

// Live runs a shell step in the project as it is now, and records that in a session.
func (j *Job) Live(ctx context.Context, into *timeline.Session) (*Report, error) {
	if err := j.CheckDir(); err != nil {
		return nil, err
	}
	var now event.Outcome
	r := record.Recorder{Store: j.Store, Session: into}
	program, note := shell.Choose(j.Call.Shell)
	j.Call.Shell = program
	step, err := r.Rerun(ctx, j.Step, j.Call, j.Dir(), func() event.Outcome {
		// One pipe for both streams keeps their order, as the host does.
		ran := shell.NewProcess([]string{program, "-c", "exec 2>&1; " + j.Line}).Run(j.Dir(), nil, io.Discard, io.Discard)
		now = record.OutcomeOf(ran)
		return now
	})
	report := j.report(now, step, err)
	if note != "" {
		report.Notes = append(report.Notes, note)
	}
	return report, nil
}

// Isolated runs a Bash step against the files as it found them, and records that in a session.
func (j *Job) Isolated(ctx context.Context, setup *isolate.Setup, found *snapshot.Snapshot, into *timeline.Session) (*Report, error) {
	// What changed earlier must not be mixed up with what the command changes.
	if err := setup.RecordChanges(ctx, into); err != nil {
		return nil, err
	}
	ran, err := setup.Run(ctx, found, j.Step.Cwd, j.Line)
	// Even after Ctrl-C, what reached the project must be on the timeline.
	leaked := setup.RecordChanges(context.WithoutCancel(ctx), into)
	if err != nil {
		return nil, errors.Join(err, leaked)
	}
	now := record.OutcomeOf(shell.Result{Exit: ran.Exit, Output: ran.Output, Took: ran.Took, Interrupted: ran.TimedOut})
	r := record.Recorder{Store: j.Store, Session: into}
	step, err := r.Isolated(j.Step, now)
	report := j.report(now, step, errors.Join(leaked, err))
	report.Guarded, report.Guard = &setup.Guarded, setup.Guard()
	if _, note := shell.Choose(j.Call.Shell); note != "" {
		report.Notes = append(report.Notes, note)
	}
	if ran.TimedOut {
		report.Notes[0] = "the rerun ran out of time; allow more with --timeout"
	}
	if ran.Disturbed && !setup.Guarded {
		report.Notes = append(report.Notes, "the real project changed during the run, perhaps because the command reached out of the copy; the timeline has the change as an external step")
	} else if ran.Disturbed {
		report.Notes = append(report.Notes, "the project changed during the run, so the command may have seen files that are not the step's")
	}
	return report, nil
}

// Ticket goes out with a call that the agent is to make, and comes back with its outcome.
type Ticket struct {
	// Of is the step, by a name that the rerun's own step cannot change.
	Of string `json:"of"`
	// After is the last step of the agent's session before the call.
	After int `json:"after"`
}

// Await has the hooks of the agent's session record its next call with this input as the rerun.
func (j *Job) Await(host *timeline.Session, input json.RawMessage) (Ticket, error) {
	r := record.Recorder{Store: j.Store, Session: host}
	last, err := r.Await(j.Step, j.agent.Describe(j.Step.Tool, input))
	return Ticket{j.Step.Ref(), last}, err
}

// Finish reports on the call that the agent was to make. If it was not made, refusal says why.
func (j *Job) Finish(ctx context.Context, host *timeline.Session, ticket Ticket, now event.Outcome, refusal error) (*Report, error) {
	r := record.Recorder{Store: j.Store, Session: host}
	if err := cmp.Or(r.StopAwaiting(), refusal); err != nil {
		return nil, err
	}
	var step *timeline.Step
	err := host.Backward(func(s *timeline.Step) bool {
		if s.N > ticket.After && s.Of == ticket.Of {
			step = s
		}
		return step == nil && (s.N > ticket.After || s.Kind == timeline.Baseline)
	})
	if step == nil && err == nil {
		// No hook fires for a call that fails the tool's own checks, as an edit whose text is gone does.
		step, err = r.Rerun(ctx, j.Step, j.Call, j.Dir(), func() event.Outcome { return now })
	}
	return j.report(now, step, err), nil
}
