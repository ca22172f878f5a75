package event

import (
	"encoding/json"

	"timemachine/internal/session/timeline"
)

// Replayer is what a rerun must know of the agent that made a call.
type Replayer interface {
	// Input and Result recover what a step keeps only in part.
	Input(*timeline.Session, *timeline.Step) (json.RawMessage, error)
	Result(*timeline.Session, *timeline.Step) (Outcome, bool)
	Describe(tool string, input json.RawMessage) Call
	// Output takes out of a command's result what the agent added, and Forms puts it in.
	Output(Outcome) Output
	Forms(output string, exit int) []string
	Timed(tool string) bool
	// Shell names the shell that ran a step's line.
	Shell(*timeline.Step) string
}
