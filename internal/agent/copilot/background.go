package copilot

import (
	"cmp"
	"strings"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

// taskID names a background command, whose shell is numbered by the subagent that began it.
func taskID(subagent, shell string) string { return strings.TrimPrefix(subagent+"/"+shell, "/") }

// ended returns what became of a background command, or nil while it runs. During a turn no hook
// hears of that. Copilot CLI then reads the rest of the output for the model, which the transcript shows.
func ended(transcript, task string) *event.Task {
	end, reads := event.Task{ID: task}, map[string]bool{}
	var output strings.Builder
	adapter.Lines(transcript, "shellId", func(line []byte) bool {
		r := readRow(line)
		switch r.Type {
		case "tool.execution_start":
			reads[r.Data.ToolCallID] = r.Data.ToolName == readShell
		case "tool.execution_complete":
			// A hook may have added to the content.
			o, shell, known := shellOutcome(r.Data.Result.Content)
			if !known {
				o, shell, known = shellOutcome(r.Data.Result.DetailedContent)
			}
			if !known || taskID(r.AgentID, shell) != task {
				break
			}
			if read := reads[r.Data.ToolCallID]; read {
				// Each read has only what is new.
				output.WriteString(o.Text + "\n")
				end.Exit, end.Output, end.OutputFile = o.Exit, output.String(), cmp.Or(o.OutputFile, end.OutputFile)
			} else if o.Status == timeline.Background {
				// A shell's name may be used again.
				output.Reset()
				output.WriteString(o.Text + "\n")
				end = event.Task{ID: task}
			}
		}
		return true
	})
	if end.Exit == nil {
		return nil
	}
	return &end
}
