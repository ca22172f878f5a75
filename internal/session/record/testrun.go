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
