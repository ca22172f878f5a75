package event

import (
	"bytes"
	"testing"
)

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		`{"hook_event_name":"PostToolUse","tool_name":"Bash","tool_response":{"stdout":"x","interrupted":true}}`,
		`{"hook_event_name":"PostToolUseFailure","tool_name":"Bash","error":"Exit code 2\nno"}`,
		`{"hook_event_name":"PostToolBatch","tool_name":"Read","tool_response":[{"type":"text","text":"x"}]}`,
		`{"hook_event_name":"UserPromptSubmit","prompt":"<task-notification><summary>exit code 1</summary>"}`,
		`{"event":"after","session":"s","tool":"shell","output":"x","exit":1}`, "\xef\xbb\xbf[]",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		e, err := Read(bytes.NewReader(data))
		if (e == nil) == (err == nil) {
			t.Fatalf("read %+v with error %v", e, err)
		}
		if err != nil {
			return
		}
		e.Outcome()
		e.BatchOutcome()
		e.IsModQuestion()
		if task, ok := e.TaskEnd(); ok && task.Exit != nil && *task.Exit < 0 {
			t.Fatalf("exit status %d", *task.Exit)
		}
	})
}
