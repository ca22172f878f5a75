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

	"timemachine/internal/agent/claude"
)

// expansion is the hidden verb behind the classic hook that answers where mods are off.
func expansion(stdin io.Reader) error {
	e, err := claude.ReadExpansion(stdin)
	if err != nil || e.Name != claude.FallbackCommand {
		return err
	}
	r := request{name: claude.FallbackCommand, text: e.Args, columns: 80, surface: "terminal"}
	if columns, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil {
		const margin = 6
		r.columns = max(columns-margin, 1)
	}
	if e.Headless {
		r.surface = "none"
	}
	if e.Typed {
		r.origin = "composer"
	}

	body, err := r.answer()
	if errors.Is(err, errNeedsHost) {
		body, err = r.decline(body)
	}
	body = cmp.Or(strings.TrimRight(body+explain(err), "\n"), "(no output)")
	_, err = os.Stdout.Write(e.Answer(body))
	return err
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
