package codex

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

// recorded returns what the real Codex sent or wrote in one case.
func recorded(t *testing.T, name string) (all []map[string]any) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name+".json"))
	if err = errors.Join(err, json.Unmarshal(data, &all)); err != nil {
		t.Fatal(err)
	}
	return all
}

func transcript(t *testing.T, rows ...string) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "rollout.jsonl")
	if err := os.WriteFile(name, []byte(strings.Join(rows, "\n")+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

func decode(payload map[string]any) (*event.Event, error) {
	return Adapter{}.Decode(timeline.EncodeInput(payload))
}

func TestTheLastCallOfEachRecordedCase(t *testing.T) {
	rows := transcript(t, string(timeline.EncodeInput(recorded(t, "shell-fail-transcript-row")[0])))
	for name, want := range map[string]string{
		"shell-fail":     `Bash shell [] error "out\nerr\n" exit 3 in /bin/bash`,
		"parallel":       `Bash shell [] ` + string(statusUnknown) + ` "1\n"`, // not in the transcript
		"background":     `Bash shell []  ""`,
		"edit":           `apply_patch edit [b.txt] ok "Success. Updated the following files:\nM b.txt\n"`,
		"write":          `apply_patch edit [b.txt] ok "Success. Updated the following files:\nA b.txt\n"`,
		"edit-fail":      `apply_patch edit [b.txt]  ""`,
		"patch-in-shell": `apply_patch edit [h.txt] ok "Success. Updated the following files:\nA h.txt\n" for exec-1ffced61-9ea5-46da-975b-30ac402c0441`,
		"mcp":            `mcp__tm__ping other [] ok "pong"`,
		"subagent":       `Bash shell [] ` + string(statusUnknown) + ` "" by 01a2bf7d-e073-7af3-a419-89fda68adc53`,
		"interrupt":      `Bash shell []  ""`,
		"session":        "",
	} {
		var got string
		for _, payload := range recorded(t, name) {
			if name == "shell-fail" {
				payload["transcript_path"] = rows
			}
			e, err := decode(payload)
			if err != nil || e.Kind == event.Ignored {
				t.Fatalf("%s: %+v, %v", name, e, err)
			}
			for _, c := range e.Calls {
				got = fmt.Sprintf("%s %s %v %s %q", c.Tool, c.Action, c.Paths, c.Outcome.Status, c.Outcome.Text)
				if c.Outcome.Exit != nil {
					got += fmt.Sprintf(" exit %d in %s", *c.Outcome.Exit, c.Shell)
				}
				if c.Replaces != "" {
					got += " for " + c.Replaces
				}
				if e.Subagent != "" {
					got += " by " + e.Subagent
				}
			}
		}
		if got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}

func TestAChangedPayloadIsAGap(t *testing.T) {
	for field, value := range map[string]any{
		"hook_event_name": "AfterTool", "tool_name": "", "tool_use_id": 7, "tool_input": map[string]any{"patch": "x"}, "tool_response": "Done",
	} {
		payload := recorded(t, "edit")[1]
		payload[field] = value
		_, err := decode(payload)
		if gap, ok := errors.AsType[*event.UnknownError](err); !ok || !gap.Call {
			t.Errorf("with another %s: %v", field, err)
		}
	}
}

func TestCallsThatNoHookEnds(t *testing.T) {
	began := time.Date(2026, 1, 1, 0, 0, 5, 0, time.UTC)
	at := func(second int, payload string) string {
		return fmt.Sprintf(`{"timestamp":"2026-01-01T00:00:%02dZ","payload":%s}`, second, payload)
	}
	const (
		refused = `{"output":[{"type":"input_text","text":"Script error:\napply_patch verification failed: Failed to find expected lines in /p/a.txt"}]}`
		running = `{"output":"Process running with session ID 7"}`
		item    = `{"type":"item_completed","item":{"id":"1",%s}}`
	)
	shell := timeline.Step{Tool: shellTool, Doing: timeline.Doing{Action: timeline.Shell}}
	blocked := at(4, `{"call_id":"c","input":"text(await tools.exec_command({\"cmd\":\"rm x\"}))"}`) + "\n" +
		at(6, `{"call_id":"c","output":"Script error:\nCommand blocked by PreToolUse hook: no"}`)
	command := func(line string) timeline.Step {
		return timeline.Step{Tool: shellTool, Doing: timeline.Doing{Action: timeline.Shell, Command: line}}
	}
	patch := func(path string) timeline.Step {
		return timeline.Step{Tool: patchTool, Doing: timeline.Doing{Action: timeline.Edit, Paths: []string{path}}}
	}
	for name, c := range map[string]struct {
		step timeline.Step
		row  string
		over bool
		want timeline.Status
	}{
		"one that a hook blocked":      {command("rm x"), blocked, false, timeline.Denied},
		"one beside the blocked one":   {command("make"), blocked, false, ""},
		"a patch that failed":          {patch("a.txt"), at(6, refused), false, timeline.Error},
		"its second try":               {patch("a.txt"), at(4, refused), false, ""},
		"a patch beside it":            {patch("b.txt"), at(6, refused), false, ""},
		"a command beside it":          {shell, at(6, refused), true, ""},
		"a command that runs":          {shell, at(6, running), false, ""},
		"one that outlives the turn":   {shell, at(6, running), true, timeline.Background},
		"one that ended unwatched":     {shell, at(6, fmt.Sprintf(item, `"exit_code":4`)), false, timeline.Error},
		"one that was declined":        {shell, at(6, fmt.Sprintf(item, `"status":"declined","exit_code":-1`)), false, timeline.Denied},
		"an exit status in a new form": {shell, at(6, fmt.Sprintf(item, `"status":"completed","exit_code":"4"`)), false, ""},
	} {
		c.step.CallID, c.step.Time = "1", began
		if o, ended := unheard(transcript(t, c.row), &c.step, c.over); o.Status != c.want || ended != (c.want != "") {
			t.Errorf("%s: %+v, %v", name, o, ended)
		}
	}
}
