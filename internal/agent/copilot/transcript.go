package copilot

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/timeline"
)

// Folder is where Copilot CLI keeps its config and its sessions.
func Folder(home string) string {
	return cmp.Or(os.Getenv("COPILOT_HOME"), filepath.Join(home, ".copilot"))
}

// transcriptOf is needed because only the end of a turn names the transcript, and an interrupted turn has none.
func transcriptOf(session string) string {
	return filepath.Join(Folder(os.Getenv("HOME")), "session-state", filepath.Base(session), "events.jsonl")
}

// row is one line of a transcript.
type row struct {
	Type, AgentID string
	Timestamp     time.Time
	Data          struct {
		Content, ToolCallID, ToolName string
		Result                        struct{ Content, DetailedContent string }
		Error                         struct{ Code, Message string }
		Arguments                     json.RawMessage
	}
}

func readRow(line []byte) (r row) {
	_ = json.Unmarshal(line, &r) // a line of another shape holds nothing
	return r
}

// Prompts returns those prompts of the turns that the transcript holds, by hash.
func (Adapter) Prompts(transcript string, turns []timeline.Turn) map[string]string {
	return adapter.FindPrompts(transcript, `"type":"user.message"`, turns, func(line []byte) []string {
		return []string{readRow(line).Data.Content}
	})
}

// Inputs returns the input of every call, since the hooks gave no id to look for, and other names for the tools.
func (Adapter) Inputs(transcript string, _ *timeline.Step) (inputs []json.RawMessage) {
	adapter.Lines(transcript, `"type":"tool.execution_start"`, func(line []byte) bool {
		inputs = append(inputs, readRow(line).Data.Arguments)
		return true
	})
	return inputs
}
