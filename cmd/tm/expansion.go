package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strconv"
	"strings"
)

// fallbackName is the command that answers through a classic hook where mods are off.
const fallbackName = "time-machine:tm"

// expansion is the hidden verb behind that hook. It blocks the prompt, giving
// the answer as its reason, so that the model is neither called nor told.
func expansion(stdin io.Reader) error {
	var e struct {
		Name  string `json:"command_name"`
		Args  string `json:"command_args"`
		Type  string `json:"expansion_type"`
		Agent string `json:"agent_id"`
	}
	if json.NewDecoder(stdin).Decode(&e) != nil {
		return errors.New("the hook's event was not JSON")
	}
	if e.Name != fallbackName {
		return nil
	}
	r := request{name: fallbackName, text: e.Args, columns: 80, surface: "terminal"}
	if columns, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil {
		const margin = 6
		r.columns = max(columns-margin, 1)
	}
	if strings.HasPrefix(os.Getenv("CLAUDE_CODE_ENTRYPOINT"), "sdk") {
		r.surface = "none"
	}
	if e.Type == "slash_command" && e.Agent == "" {
		r.origin = "composer"
	}

	body, err := r.answer()
	if errors.Is(err, errNeedsHost) {
		body, err = r.decline(body)
	}
	body = cmp.Or(strings.TrimRight(body+explain(err), "\n"), "(no output)")
	if !r.headless() {
		// The host draws a reason in yellow, except where it says otherwise.
		body = "\x1b[39m" + strings.ReplaceAll(body, "\n", "\n\x1b[39m")
	}
	return printJSON(map[string]any{
		"decision": "block", "reason": body,
		"hookSpecificOutput": map[string]any{"hookEventName": "UserPromptExpansion", "suppressOriginalPrompt": true},
	})
}

// decline tells a verb that the call it asked for cannot be made: only a mod can.
func (r request) decline(call string) (string, error) {
	var asked struct{ Ticket json.RawMessage }
	if err := json.Unmarshal([]byte(call), &asked); err != nil {
		return "", err
	}
	reply, err := json.Marshal(map[string]any{"ticket": asked.Ticket, "failed": `mods are off; add --isolated, or run "tm rerun" in a terminal`})
	if err != nil {
		return "", err
	}
	r.reply = bytes.NewReader(reply)
	return r.answer()
}
