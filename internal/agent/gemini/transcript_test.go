package gemini

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"timemachine/internal/session/timeline"
)

func TestOnlyTheBlockedCallIsDenied(t *testing.T) {
	const (
		blocked = `{"name":"t","args":{"a":1},"status":"error","timestamp":"2026-01-01T00:00:06Z","resultDisplay":"Tool execution blocked: no"}`
		earlier = `{"name":"t","args":{"a":1},"status":"error","timestamp":"2026-01-01T00:00:04Z","resultDisplay":"Tool execution blocked: no"}`
		twin    = `{"name":"t","args":{"a":1},"status":"scheduled"}`
		other   = `{"name":"t","args":{"a":2},"status":"scheduled"}`
	)
	open := &timeline.Step{Tool: "t", Time: time.Date(2026, 1, 1, 0, 0, 5, 0, time.UTC), InputHash: timeline.Hash([]byte(`{"a":1}`))}
	for calls, want := range map[string]bool{blocked + "," + other: true, twin + "," + blocked: false, earlier: false, other: false} {
		file := filepath.Join(t.TempDir(), "chat.jsonl")
		if err := os.WriteFile(file, []byte(`{"timestamp":"2026-01-01T00:00:03Z","toolCalls":[`+calls+"]}\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		if o, denied := denial(file, open); denied != want {
			t.Errorf("%s gave %+v, %v", calls, o, denied)
		}
	}
}
