package copilot

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/timeline"
)

func second(n int) time.Time { return time.Unix(int64(1e9+n), 0).UTC() }

// twins has a row a second: one call, two more like it side by side, a subagent, and a compaction.
func twins() string {
	const same = `"arguments":{"command":"date"}`
	var text strings.Builder
	for i, row := range []string{
		`"session.start","data":{"sessionId":"old-id","version":1}`,
		`"user.message","data":{"content":"=prompt /old/a"}`,
		`"assistant.message","data":{"toolRequests":[{"toolCallId":"=a",` + same + `}]}`,
		`"tool.execution_complete","data":{"toolCallId":"=a"}`,
		`"assistant.message","data":{"toolRequests":[{"toolCallId":"=b",` + same + `},{"toolCallId":"=c",` + same + `}]}`,
		`"tool.execution_complete","data":{"toolCallId":"=c"}`,
		`"tool.execution_complete","data":{"toolCallId":"=b"}`,
		`"assistant.message","data":{"toolRequests":[{"toolCallId":"=task","arguments":{}}]}`,
		`"assistant.message","agentId":"sub","data":{"toolRequests":[{"toolCallId":"=sub",` + same + `}]}`,
		`"tool.execution_complete","data":{"toolCallId":"=task"}`,
		`"session.compaction_complete","data":{"summaryContent":"=summary"}`,
		`"user.message","data":{"content":"=next"}`,
	} {
		fmt.Fprintf(&text, `{"id":"r%d","timestamp":%q,"type":%s}`+"\n", i, second(i).Format(time.RFC3339), row)
	}
	return text.String()
}

func TestFork(t *testing.T) {
	step := func(input string, ended int) *timeline.Step {
		return &timeline.Step{InputHash: timeline.Hash([]byte(input)), Time: second(ended), Status: timeline.OK}
	}
	const date = `{"command":"date"}`
	steps := []*timeline.Step{step(date, 3), step(date, 5), step(date, 6), step("{}", 9)}
	for _, c := range []struct {
		name, transcript string
		kept             int
		exact            bool
		want             string
		err              error
	}{
		{"the first of equal calls", twins(), 1, true, "=prompt=a=a", nil},
		{"the parallel twin that ended first", twins(), 2, true, "=prompt=a=a=c=c", nil},
		{"in a subagent", twins(), 3, false, "=prompt=a=a=b=c=c=b", nil},
		{"before a compaction", twins() + `{"torn`, 4, true, "=prompt=a=a=b=c=c=b=task=task", nil},
		{"after a compaction", twins(), 4, false, "=prompt=a=a=b=c=c=b=task=task=summary", nil},
		{"a result that was never saved", strings.Join(strings.SplitAfter(twins(), "\n")[:5], ""), 2, true, "", adapter.ErrCallMissing},
		{"damage", strings.Replace(twins(), `"r1"`, "", 1), 1, true, "", adapter.ErrNotUnderstood},
		{"another version", strings.Replace(twins(), `"version":1`, `"version":2`, 1), 1, true, "", adapter.ErrNotUnderstood},
	} {
		t.Run(c.name, func(t *testing.T) {
			sessions := t.TempDir()
			transcript := filepath.Join(sessions, "old-id", "events.jsonl")
			if err := adapter.WriteCopy(transcript, []byte(c.transcript)); err != nil {
				t.Fatal(err)
			}
			f, err := Adapter{}.Fork(adapter.Cut{
				Transcript: transcript, Kept: steps[:c.kept], Later: steps[c.kept:], Exact: c.exact, Until: &timeline.Turn{Time: second(11)},
				From: "/old", To: "/new", Paths: adapter.NewMover("/old", "/new"), Note: "leave /old alone",
			})
			if left, _ := os.ReadDir(sessions); !errors.Is(err, c.err) || err != nil && len(left) != 1 {
				t.Fatalf("got %v and the sessions %v, want %v", err, left, c.err)
			}
			if err != nil {
				return
			}
			data, _ := os.ReadFile(filepath.Join(sessions, f.Session, "events.jsonl"))
			text := string(data)
			got := strings.Join(regexp.MustCompile(`=\w+`).FindAllString(text, -1), "")
			if got != c.want || strings.Contains(text, "old-id") || !strings.Contains(text, "/new/a") || !strings.Contains(text, "leave /old alone") {
				t.Errorf("got %s, want %s, in:\n%s", got, c.want, text)
			}
		})
	}
}
