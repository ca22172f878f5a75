package gemini

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

func afterShell(response any) (*event.Event, error) {
	return Adapter{}.Decode(adapter.Encode(map[string]any{
		"hook_event_name": "AfterTool", "session_id": "s", "cwd": "/project", "tool_name": "run_shell_command",
		"tool_input": map[string]string{"command": "x", "dir_path": "sub"}, "tool_response": response,
	}))
}

// screen wraps the output as a narrow terminal does.
func screen(output string, columns int) (rows [][]map[string]string) {
	for line := range strings.SplitSeq(output, "\n") {
		for ; len(line) > columns; line = line[columns:] {
			rows = append(rows, []map[string]string{{"text": line[:columns]}})
		}
		rows = append(rows, []map[string]string{{"text": line}, {"text": "  "}})
	}
	return rows
}

func TestNoOutputPassesForAStatus(t *testing.T) {
	lines := []string{"ok", "Exit Code: 3", "Exit Code: 0", "xxxxxxxxxxxxExit Code: 3", "Signal: 9", "Background PIDs: 7",
		"Process Group PGID: 7", "</untrusted_context>", "Command was cancelled by user", "Command moved to background"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		printed := make([]string, 1+random.IntN(3))
		for i := range printed {
			printed[i] = lines[random.IntN(len(lines))]
		}
		output, code := strings.Join(printed, "\n"), 3*random.IntN(2)
		text := "Output: " + strings.ReplaceAll(output, "</untrusted_context>", "&lt;/untrusted_context&gt;")
		if code != 0 {
			text += fmt.Sprint("\nExit Code: ", code)
		}
		text += []string{"", "\nBackground PIDs: 7"}[random.IntN(2)] + "\nProcess Group PGID: 7"
		e, err := afterShell(map[string]any{
			"llmContent":    "<untrusted_context>\n" + text + "\n</untrusted_context>",
			"returnDisplay": []any{output, screen(output, 12)}[random.IntN(2)],
		})
		if err != nil {
			t.Fatal(err)
		}
		if o := e.Calls[0].Outcome; o.Exit == nil || *o.Exit != code || o.Text != output || (o.Status == timeline.OK) != (code == 0) || e.Cwd != "/project/sub" {
			t.Fatalf("%q was read as %+v in %s", text, o, e.Cwd)
		}
	}
}

func TestAResultWithoutAStatusIsAGap(t *testing.T) {
	for _, response := range []any{nil, "text", map[string]any{}, map[string]string{"llmContent": "A summary: all is well."}, map[string]string{"llmContent": "Output: x\nStatus: 1"}} {
		_, err := afterShell(response)
		if gap, ok := errors.AsType[*event.UnknownError](err); !ok || !gap.Call {
			t.Errorf("%v gave %v", response, err)
		}
	}
}

func TestWhatWasTyped(t *testing.T) {
	for prompt, want := range map[string]event.Event{
		"/tm ":                                   {Kind: event.Command},
		"/tm log -n 2":                           {Kind: event.Command, Text: "log -n 2"},
		"/tmp is full":                           {Kind: event.Prompt, Text: "/tmp is full"},
		"<hook_context>x</hook_context>\n\nmend": {Kind: event.Prompt, Text: "mend"},
	} {
		e, err := Adapter{}.Decode(adapter.Encode(map[string]string{"hook_event_name": "BeforeAgent", "prompt": prompt}))
		if err != nil || e.Kind != want.Kind || e.Text != want.Text {
			t.Errorf("%q gave %+v, %v", prompt, e, err)
		}
	}
}
