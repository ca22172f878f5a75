package codex

import (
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

// The rows are one second apart. Each word in capitals stands for something that the model or the user would see.
func TestForkEndsAtTheCut(t *testing.T) {
	at := func(row int) time.Time { return time.Unix(1e9+int64(row), 0).UTC() }
	said := func(fields string) string { return `"type":"response_item","payload":{` + fields + `}` }
	told := func(fields string) string { return `"type":"event_msg","payload":{` + fields + `}` }
	ask := func(id string) string {
		return said(`"type":"custom_tool_call","call_id":"` + id + `","input":"run(\"` + id + `\") ASK` + strings.ToUpper(id) + `"`)
	}
	answer := func(id string) string {
		return said(`"type":"custom_tool_call_output","call_id":"` + id + `","output":"OUT` + strings.ToUpper(id) + `"`)
	}
	item := func(id string, began int) string {
		return told(fmt.Sprintf(`"type":"item_completed","started_at_ms":%d,"item":{"id":"exec-%s"}`, at(began).UnixMilli()+1, id))
	}
	count := told(`"type":"token_count"`)
	var text strings.Builder
	for i, row := range []string{
		0: `"type":"session_meta","payload":{"id":"old"}`,
		1: told(`"type":"task_started","turn_id":"t"`), told(`"type":"item_completed","item":{"type":"UserMessage","text":"FIRST"}`),
		3: said(`"type":"reasoning","text":"THINKA"`), ask("a"), said(`"type":"reasoning","text":"THINKB"`), ask("b"),
		7: item("b", 6), item("a", 6), answer("a"), answer("b"), count,
		12: said(`"type":"message","role":"assistant","text":"DONE"`), told(`"type":"task_complete"`),
		14: told(`"type":"task_started","turn_id":"u"`), told(`"type":"item_completed","item":{"type":"UserMessage","text":"SECOND"}`),
		16: ask("c"), item("c", 16),
	} {
		fmt.Fprintf(&text, "{\"timestamp\":%q,%s}\r\n", at(i).Format(time.RFC3339), row)
	}
	transcript := filepath.Join(t.TempDir(), "rollout.jsonl")
	if err := os.WriteFile(transcript, []byte("\ufeff"+text.String()+`{"torn`), 0o600); err != nil {
		t.Fatal(err)
	}
	var steps []*timeline.Step
	for i, id := range []string{"b", "a", "c"} {
		step := &timeline.Step{N: i + 1, CallID: "exec-" + id, Time: at([]int{7, 8, 17}[i]), Status: timeline.OK, Target: "TOLD"}
		step.Command = id
		steps = append(steps, step)
	}
	for want, cut := range map[string]adapter.Cut{
		"FIRST THINKA THINKB ASKB OUTB":                       {Kept: steps[:1], Later: steps[1:], Exact: true},
		"FIRST THINKA ASKA THINKB ASKB OUTA OUTB":             {Kept: steps[:2], Later: steps[2:], Exact: true},
		"FIRST THINKA ASKA THINKB ASKB OUTA OUTB DONE":        {Kept: steps[:2], Later: steps[2:], Until: &timeline.Turn{Time: at(15)}},
		"FIRST THINKA ASKA THINKB ASKB OUTA OUTB DONE SECOND": {Kept: steps[:2], Later: steps[2:]},
		"FIRST": {Later: steps},
		"FIRST THINKA ASKA THINKB ASKB OUTA OUTB DONE SECOND TOLD": {Kept: steps, Exact: true},
	} {
		cut.Transcript, cut.Paths = transcript, adapter.NewMover("", "")
		f, err := Adapter{}.Fork(cut)
		if err != nil {
			t.Fatalf("%s: %v", want, err)
		}
		data, _ := os.ReadFile(f.Written[0])
		if got := strings.Join(regexp.MustCompile(`[A-Z]{4,}`).FindAllString(string(data), -1), " "); got != want {
			t.Errorf("the copy has %s, want %s", got, want)
		}
	}
}
