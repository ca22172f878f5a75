package agents

import (
	"bytes"
	"testing"

	"timemachine/internal/session/event"
)

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		`{"hook_event_name":"PostToolUse","tool_name":"Bash","tool_response":{"stdout":"x","interrupted":true}}`,
		`{"hook_event_name":"PostToolUseFailure","tool_name":"Bash","error":"Exit code 2\nno"}`,
		`{"hook_event_name":"PostToolBatch","tool_name":"Read","tool_response":[{"type":"text","text":"x"}]}`,
		`{"hook_event_name":"UserPromptSubmit","prompt":"<task-notification><summary>exit code 1</summary>"}`,
		`{"phase":"after","agent":"a","root":"/p","session":"s","tool":"shell","output":"x","exit":1}`, "\xef\xbb\xbf[]",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := Read(bytes.NewReader(data), "")
		e := p.Event
		if one := e.Kind == event.CallStart || e.Kind == event.CallEnd; err == nil && one && (len(e.Calls) != 1 || e.Calls[0].Action == "") {
			t.Fatalf("a call's event has the calls %+v", e.Calls)
		}
		if task := e.Task; task != nil && task.Exit != nil && *task.Exit < 0 {
			t.Fatalf("exit status %d", *task.Exit)
		}
	})
}
