package record

import (
	"timemachine/internal/session/event"
	"timemachine/internal/session/testrun"
	"timemachine/internal/session/timeline"
)

// readTest returns what a step's command reported, if it ran tests. It takes the
// line apart from the step, whose own copy may be cut.
func (r *Recorder) readTest(step *timeline.Step, line string, o event.Outcome) *timeline.Test {
	if step.Action != timeline.Shell || step.Worktree != "" || o.Status == timeline.Denied {
		return nil
	}
	return testrun.Read(testrun.Run{
		Command: line, Cwd: step.Cwd, Root: r.Store.Root,
		Output: o.Text, OutputFile: o.OutputFile, Exit: o.Exit, Began: step.Time,
		Background: o.Status == timeline.Background, Interrupted: o.Status == timeline.Interrupted,
	})
}

// amend gives a background command's step its exit status and verdict, once the host says that it has ended.
func (r *Recorder) amend(e *event.Event) error {
	task := e.Task
	if task == nil || task.CallID == "" && task.ID == "" {
		return nil
	}
	var step *timeline.Step
	err := r.Session.Backward(func(s *timeline.Step) bool {
		if task.CallID != "" && s.CallID == task.CallID || task.CallID == "" && s.Task == task.ID {
			step = s
		}
		return step == nil
	})
	if err != nil || step == nil || step.Action != timeline.Shell || step.Status != timeline.Background || step.Exit != nil {
		return err
	}
	ended := event.Outcome{OutputFile: task.OutputFile, Exit: task.Exit}
	if task.Exit == nil {
		ended.Status = timeline.Interrupted
	}
	return r.Session.Amend(timeline.Amendment{N: step.N, Exit: task.Exit, Test: r.readTest(step, step.Command, ended)})
}
