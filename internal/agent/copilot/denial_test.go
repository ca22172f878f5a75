package copilot

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"timemachine/internal/session/timeline"
)

func TestOnlyTheRefusedCallIsDenied(t *testing.T) {
	start := func(id, command string) string {
		return `{"type":"tool.execution_start","timestamp":"2026-01-01T00:00:04Z","data":{"toolCallId":"` + id + `","arguments":{"command":"` + command + `"}}}` + "\n"
	}
	const refusal = `{"type":"tool.execution_complete","timestamp":"2026-01-01T00:00:06Z","data":{"toolCallId":"1","error":{"code":"denied","message":"no"}}}` + "\n"
	open := &timeline.Step{Time: time.Date(2026, 1, 1, 0, 0, 5, 0, time.UTC), InputHash: timeline.Hash([]byte(`{"command":"rm x"}`))}
	for rows, want := range map[string]bool{
		start("1", "rm x") + start("2", "make") + refusal: true,
		start("1", "make") + start("2", "rm x") + refusal: false,
		start("2", "rm x") + start("1", "rm x") + refusal: false,
		start("1", "rm x"): false,
	} {
		file := filepath.Join(t.TempDir(), "events.jsonl")
		if err := os.WriteFile(file, []byte(rows), 0o600); err != nil {
			t.Fatal(err)
		}
		if o, denied := denial(file, open); denied != want {
			t.Errorf("%s gave %+v, %v", rows, o, denied)
		}
	}
}
