package gemini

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

// Each word in capitals stands for something that the model or the user would see. All three calls are equal.
func TestForkEndsAtTheCut(t *testing.T) {
	at := func(second int) time.Time { return time.Unix(1e9+int64(second), 0).UTC() }
	row := func(second int, fields string) string {
		return fmt.Sprintf(`{"id":"%d","timestamp":%q,%s}`, second, at(second).Format(time.RFC3339), fields)
	}
	asks := func(second int, id, result string) string {
		return row(second, `"type":"gemini","toolCalls":[{"id":"`+id+`","name":"glob","args":{}`+result+`}]`)
	}
	transcript := filepath.Join(t.TempDir(), "session.jsonl")
	if err := os.WriteFile(transcript, []byte(strings.Join([]string{
		"\ufeff" + `{"sessionId":"old"}`, row(1, `"type":"user","content":"FIRST"`),
		asks(2, "ASKA", `,"result":"OUTA"`),
		row(4, `"type":"user","content":"SUMMARY"`), `{"$patch":{"removeIds":["1","2"],"x":"COMPACTED"}}`,
		asks(5, "ASKB", `,"result":"OUTB"`), row(7, `"type":"gemini","content":"DONE"`),
		row(8, `"type":"user","content":"SECOND"`), asks(9, "ASKC", ""), `{"torn`,
	}, "\r\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	var steps []*timeline.Step
	for i, second := range []int{3, 6, 10} {
		steps = append(steps, &timeline.Step{N: i + 1, Tool: "glob", InputHash: timeline.Hash([]byte("{}")), Time: at(second), Result: "RECORDED"})
	}
	const compacted = "FIRST ASKA OUTA SUMMARY COMPACTED ASKB OUTB"
	for want, cut := range map[string]adapter.Cut{
		"FIRST":                                  {Later: steps},
		"FIRST ASKA OUTA":                        {Kept: steps[:1], Later: steps[1:], Exact: true},
		compacted:                                {Kept: steps[1:2], Later: steps[2:], Exact: true}, // as in a fork, whose first call has no step
		compacted + " DONE":                      {Kept: steps[:2], Later: steps[2:], Until: &timeline.Turn{Time: at(8)}},
		compacted + " DONE SECOND":               {Kept: steps[:2], Later: steps[2:]},
		compacted + " DONE SECOND ASKC RECORDED": {Kept: steps, Exact: true},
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
