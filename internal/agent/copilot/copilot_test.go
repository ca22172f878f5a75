package copilot

import (
	"errors"
	"testing"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

func TestOnlyTheLastLineGivesTheStatus(t *testing.T) {
	const alike = "<shellId: 3 completed with exit code 0>"
	for last, want := range map[string]timeline.Status{
		"<shellId: 3 completed with exit code 0>":                                      timeline.OK,
		"<shellId: 3 completed with exit code -1>":                                     timeline.Error,
		"<command with shellId: 3 is still running after 30 seconds. It will go on. >": timeline.Background,
		"<shellId: 3 ended in a new way>":                                              "",
		"":                                                                             "",
	} {
		e, err := Adapter{}.Decode(adapter.Encode(map[string]any{
			"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": map[string]string{"command": "x"},
			"tool_result": result{Type: "success", Text: alike + "\n" + last},
		}))
		if gap, ok := errors.AsType[*event.UnknownError](err); want == "" && ok && gap.Call {
			continue
		}
		if err != nil || e.Calls[0].Outcome.Status != want || e.Calls[0].Outcome.Text != alike {
			t.Errorf("%q gave %+v, %v", last, e, err)
		}
	}
}

func TestWhatWasTyped(t *testing.T) {
	skill := func(name, arguments string) string {
		return "The user explicitly invoked the \"/" + name + "\" skill. Follow its instructions now.\n\n<skill-context name=\"" + name + "\">\nBody\n" + arguments + "\n</skill-context>"
	}
	for _, c := range []struct {
		prompt, parent string
		kind           event.Kind
		text           string
	}{
		{skill("tm", "\n\nARGUMENTS: log -n 2"), "", event.Command, "log -n 2"},
		{skill("tm", ""), "", event.Command, ""},
		{skill("mend", "\n\nARGUMENTS: all"), "", event.Prompt, "/mend all"},
		{"/tm log", "", event.Command, "log"},
		{"/tm restore 0 --yes", "main", event.Prompt, ""},
	} {
		e, err := Adapter{}.Decode(adapter.Encode(map[string]string{"hook_event_name": "UserPromptSubmit", "prompt": c.prompt, "parent_agent_id": c.parent}))
		if err != nil || e.Kind != c.kind || e.Text != c.text {
			t.Errorf("%q gave %+v, %v", c.prompt, e, err)
		}
	}
}
