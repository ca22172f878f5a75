package opencode

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/timeline"
)

func messageID(n int) string { return fmt.Sprintf("msg_%012dORIGINAL", n) }

// exported has a message every ten milliseconds: two calls side by side, a subagent, a compaction and a second prompt.
func exported(t *testing.T) (c conversation) {
	t.Helper()
	tool := func(tool, id string, end int) string {
		return fmt.Sprintf(`"type":"tool","tool":%q,"callID":%q,"state":{"status":"completed","time":{"end":%d,"compacted":45},`+
			`"metadata":{"sessionId":"ses_000000000001ORIGINAL"}}`, tool, id, end)
	}
	var messages []string
	for i, m := range [][]string{
		{"user", `"type":"text","text":"=prompt /old/a"`},
		{"assistant", tool("task", "=slow", 28), tool("task", "=fast", 24), `"type":"patch","hash":"=snapshot"`},
		{"assistant", tool("task", "=task", 38)},
		{"user", `"type":"compaction","tail_start_id":"` + messageID(2) + `"`},
		{"assistant", `"type":"text","text":"=summary"`},
		{"user", `"type":"text","text":"=next"`},
	} {
		for j, part := range m[1:] {
			m[j+1] = fmt.Sprintf(`{"id":"prt_%012dORIGINAL","messageID":%q,%s}`, i*10+j, messageID(i), part)
		}
		messages = append(messages, fmt.Sprintf(`{"info":{"id":%q,"role":%q,"time":{"created":%d}},"parts":[%s]}`, messageID(i), m[0], 10+i*10, strings.Join(m[1:], ",")))
	}
	err := json.Unmarshal([]byte(`{"info":{"id":"ses_ORIGINAL"},"messages":[`+strings.Join(messages, ",")+`]}`), &c)
	if err != nil || !c.understood("ses_ORIGINAL") {
		t.Fatal("the export is not understood", err)
	}
	return c
}

func TestFork(t *testing.T) {
	step := func(message int, call string, ended int64) *timeline.Step {
		return &timeline.Step{MessageID: messageID(message), CallID: call, Time: time.UnixMilli(ended)}
	}
	steps := []*timeline.Step{step(1, "=fast", 23), step(1, "=slow", 27), step(2, "=task", 37)}
	for _, c := range []struct {
		name          string
		kept          int
		exact, pruned bool
		want          string
	}{
		{"before the first call", 0, false, false, "=prompt"},
		{"the parallel call that ended first", 1, true, false, "=prompt=fast"},
		{"in a subagent", 2, false, false, "=prompt=slow=fast"},
		{"before a compaction", 3, true, false, "=prompt=slow=fast=task"},
		{"after a compaction", 3, false, true, "=prompt=slow=fast=task=summary"},
	} {
		talk := exported(t)
		cut := adapter.Cut{
			Session: "ses_ORIGINAL", Kept: steps[:c.kept], Later: steps[c.kept:], Exact: c.exact, Until: &timeline.Turn{Time: time.UnixMilli(61)},
			From: "/old", To: "/new", Paths: adapter.NewMover("/old", "/new"), Note: "leave /old alone",
		}
		if err := talk.shorten(cut); err != nil {
			t.Fatalf("%s: %v", c.name, err)
		}
		_, data := talk.copy(cut)
		text := string(data)
		got := strings.Join(regexp.MustCompile(`=\w+`).FindAllString(text, -1), "")
		if got != c.want || strings.Contains(text, "compacted") != c.pruned || strings.Contains(text, "ORIGINAL") ||
			!strings.Contains(text, "/new/a") || !strings.Contains(text, "leave /old alone") {
			t.Errorf("%s: got %s, want %s, in:\n%s", c.name, got, c.want, text)
		}
		var copied conversation
		if json.Unmarshal(data, &copied) != nil || !slices.IsSortedFunc(copied.Messages, func(a, b message) int { return strings.Compare(idOf(a.Info), idOf(b.Info)) }) {
			t.Errorf("%s: the ids are out of order in:\n%s", c.name, text)
		}
	}
	talk := exported(t)
	if err := talk.shorten(adapter.Cut{Kept: []*timeline.Step{step(2, "=fast", 37)}, Exact: true}); !errors.Is(err, adapter.ErrCallMissing) {
		t.Errorf("a call that the export lacks gives %v", err)
	}
	if _, err := (Adapter{}).Fork(adapter.Cut{Transcript: t.TempDir() + "/gone.db"}); !errors.Is(err, adapter.ErrNoTranscript) {
		t.Errorf("a database that is gone gives %v", err)
	}
}
