package restore

import (
	"context"
	"fmt"

	"timemachine/internal/base/fail"
	"timemachine/internal/session/timeline"
	"timemachine/internal/undo/apply"
	"timemachine/internal/undo/plan"
)

// Undo takes back the unfinished restore, or else the session's last one: the
// paths that it touched, and no others. It is a restore itself, so a second Undo redoes.
func Undo(ctx context.Context, o Options) (*Result, error) {
	j, err := begin(ctx, o)
	if err != nil {
		return nil, err
	}
	defer j.ledger.Close()
	if j.unusable != nil {
		return nil, j.refuseUnusable()
	}
	undone, step := j.cutOff, timeline.Step{Target: "undo the unfinished restore", Restore: &timeline.Restore{Verb: VerbTakeBack}}
	if undone == nil {
		last, err := lastRestore(j.Session)
		if err != nil {
			return nil, err
		}
		if last == nil {
			return nil, fail.New("%w in session %s", ErrNoUndo, j.Session.ID)
		}
		if undone, err = apply.ReadJournal(j.Session.JournalFile(last.Restore.Journal)); err != nil {
			return nil, fail.New("cannot tell what step %d touched: %w", last.N, err).Hint("put back all the files as it found them with: %s", fail.TM("restore", last.Ref()+"^"))
		}
		undone.Step = *last
		step.Target, step.Restore.To = fmt.Sprintf("undo the %s at step %d", noun(last.Restore.Verb), last.N), last.Ref()+"^"
		if len(j.Paths) == 0 {
			if err := j.rejoin(&step, last); err != nil {
				return nil, err
			}
		}
	}
	base, err := j.loadBase(undone.Step.Restore.Safety)
	if err != nil {
		return nil, err
	}
	if j.cutOff == nil {
		if err := j.checkPaths(base); err != nil {
			return nil, err
		}
	}
	j.goal = plan.Replay{Files: undone.Files, Folders: undone.Folders, Base: base, Strict: j.cutOff != nil}.Inverse()
	j.since, j.head = undone.Step.Time, undone.Step.Head
	j.word(step, undone.Step.Restore.Safety)
	return j.run(ctx)
}

func lastRestore(session *timeline.Session) (last *timeline.Step, err error) {
	err = session.Backward(func(step *timeline.Step) bool {
		if step.Restore != nil && step.Restore.Journal != "" {
			last = step
		}
		return last == nil
	})
	return last, err
}

// noun is what the step of a verb is called when it is taken back.
func noun(verb string) string {
	switch verb {
	case VerbUndo:
		return VerbRevert
	case VerbTakeBack:
		return "undo"
	case VerbRecover:
		return "recovery"
	case VerbBranch:
		return "change of branch"
	}
	return verb
}

// rejoin sends step back to the branch that undone left, if it left one.
func (j *job) rejoin(step, undone *timeline.Step) error {
	return j.Session.Backward(func(earlier *timeline.Step) bool {
		if earlier.N == undone.N-1 && earlier.Branch != undone.Branch {
			step.Branch, step.Parent = earlier.Branch, &earlier.N
			step.Target += " and return to branch " + earlier.Branch
		}
		return earlier.N != undone.N-1
	})
}
