package rerun

import (
	"context"
	"errors"

	"timemachine/internal/base/shell"
	"timemachine/internal/cause/isolate"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/session/record"
	"timemachine/internal/session/timeline"
)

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
	if ran.TimedOut {
		report.Notes[0] = "the rerun ran out of time; allow more with --timeout"
	}
	if ran.Disturbed && setup.Mode == isolate.Copy {
		report.Notes = append(report.Notes, "the real project changed during the run, perhaps because the command reached out of the copy; the timeline has the change as an external step")
	} else if ran.Disturbed {
		report.Notes = append(report.Notes, "the project changed during the run, so the command may have seen files that are not the step's")
	}
	return report, nil
}
