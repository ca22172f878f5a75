package claude

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/timeline"
)

// maxLookBack bounds the search for a call whose result is new, which only an unusually long batch puts far away.
const maxLookBack = 200

// Missed words the gap if the session's transcripts have calls that can change files, ended after its
// last event, and that no event told of. That happens when the host unloads the mod that had taken
// the hooks, and when they are switched off. It is "" if there are none.
func (Adapter) Missed(state *timeline.State) string {
	if state.Hooked.IsZero() || state.Ended || state.Transcript == "" {
		return ""
	}
	dir := filepath.Join(strings.TrimSuffix(state.Transcript, ".jsonl"), "subagents")
	tools := missedIn(state.Transcript, state)
	subagents, _ := os.ReadDir(dir) // most sessions have none
	for _, entry := range subagents {
		if strings.HasSuffix(entry.Name(), ".jsonl") {
			tools = append(tools, missedIn(filepath.Join(dir, entry.Name()), state)...)
		}
	}
	if len(tools) == 0 {
		return ""
	}
	calls := "a call"
	if len(tools) > 1 {
		calls = strconv.Itoa(len(tools)) + " calls"
	}
	return fmt.Sprintf("Claude Code made %s without running Time Machine's hooks, such as %.40q after step %d; a mod may have crashed, or hooks were switched off",
		calls, tools[0], state.Last)
}

// missedIn lists their tools, latest first.
func missedIn(transcript string, state *timeline.State) (tools []string) {
	if !adapter.WrittenSince(transcript, state.Hooked) {
		return nil
	}
	untold, older := map[string]bool{}, 0
	adapter.Backward(transcript, func(line []byte) bool {
		var r row
		if json.Unmarshal(line, &r) != nil || r.Time.IsZero() || r.Type != "user" && r.Type != "assistant" {
			return true
		}
		var blocks []struct {
			rowBlock
			Content json.RawMessage
			Failed  bool `json:"is_error"`
		}
		_ = json.Unmarshal(r.Message.Content, &blocks) // a prompt is a string
		isNew := r.Time.After(state.Hooked)
		for _, b := range blocks {
			switch {
			case b.Failed && batchOutcome(b.Content).Exit == nil: // it may never have begun, and then has no event of its own
			case b.Type == "tool_result" && isNew && !state.HasClosed(b.Answers) &&
				!slices.ContainsFunc(state.Open, func(c timeline.Call) bool { return c.Step.CallID == b.Answers }):
				untold[b.Answers] = true
			case b.Type == "tool_use" && untold[b.ID]:
				delete(untold, b.ID)
				if c := (Adapter{}).Describe(b.Name, b.Input); c.Action != timeline.Read && !c.Harmless {
					tools = append(tools, b.Name)
				}
			}
		}
		if !isNew {
			older++
		}
		return isNew || len(untold) > 0 && older < maxLookBack
	})
	return tools
}
