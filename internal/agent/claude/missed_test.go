package claude

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"timemachine/internal/session/timeline"
)

func TestMissedNamesOnlyCallsThatRanUntold(t *testing.T) {
	hooked := time.Now().Add(-time.Minute).UTC()
	for name, c := range map[string]struct {
		tool, result, file string
		ended              time.Duration
		open, want         bool
	}{
		"a command":               {tool: "Bash", result: `"content":"ok"`, ended: time.Second, want: true},
		"a command that failed":   {tool: "Bash", result: `"is_error":true,"content":"Exit code 2"`, ended: time.Second, want: true},
		"a subagent's edit":       {tool: "Edit", result: `"content":"ok"`, ended: time.Second, file: "s/subagents/agent-a.jsonl", want: true},
		"before the last event":   {tool: "Bash", result: `"content":"ok"`, ended: -time.Second},
		"a read":                  {tool: "Read", result: `"content":"ok"`, ended: time.Second},
		"cancelled before it ran": {tool: "Bash", result: `"is_error":true,"content":"The user doesn't want to proceed"`, ended: time.Second},
		"one that is open":        {tool: "Bash", result: `"content":"ok"`, ended: time.Second, open: true},
	} {
		dir := t.TempDir()
		state := &timeline.State{Hooked: hooked, Transcript: filepath.Join(dir, "s.jsonl")}
		if c.open {
			state.Open = []timeline.Call{{Step: timeline.Step{CallID: "id"}}}
		}
		file := state.Transcript
		if c.file != "" {
			file = filepath.Join(dir, c.file)
		}
		const row = `{"type":%q,"timestamp":%q,"message":{"content":[{%s}]}}` + "\n"
		text := fmt.Sprintf(row, "assistant", hooked.Add(-time.Hour).Format(time.RFC3339Nano), `"type":"tool_use","id":"id","name":"`+c.tool+`"`) +
			fmt.Sprintf(row, "user", hooked.Add(c.ended).Format(time.RFC3339Nano), `"type":"tool_result","tool_use_id":"id",`+c.result) + "{torn\n"
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if gap := (Adapter{}).Missed(state); (gap != "") != c.want || c.want && !strings.Contains(gap, c.tool) {
			t.Errorf("%s: the gap is %q", name, gap)
		}
	}
}
