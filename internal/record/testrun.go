package record

import (
	"encoding/json"

	"timemachine/internal/event"
	"timemachine/internal/testrun"
	"timemachine/internal/timeline"
)

// readTest returns what a step's command reported, if it ran tests. It takes the
// input apart from the step, whose own copy may be cut.
func (r *Recorder) readTest(step *timeline.Step, input json.RawMessage, o event.Outcome) *timeline.Test {
	var fields struct{ Command string }
	if step.Tool != event.Bash || step.Worktree != "" || o.Status == timeline.Denied || json.Unmarshal(input, &fields) != nil {
		return nil
	}
	return testrun.Read(testrun.Run{
		Command: fields.Command, Cwd: step.Cwd, Root: r.Store.Root,
		Output: o.Text, OutputFile: o.OutputFile, Exit: o.Exit,
		Background: o.Status == timeline.Background, Interrupted: o.Status == timeline.Interrupted,
	})
}
