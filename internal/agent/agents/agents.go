// Package agents lists the coding agents that can be recorded, and says which of them started this process.
package agents

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/event"
)

// Adapter speaks for one agent.
type Adapter = adapter.Adapter

// Caller returns what is known of the agent that started this process, if one did.
func Caller() event.Caller {
	for _, adapter := range adapters {
		if caller := adapter.Caller(); caller != (event.Caller{}) {
			return caller
		}
	}
	return event.Caller{}
}

// InShell reports whether an agent seems to have run this program. A person in a
// terminal that the agent opened has the same variables, but also a keyboard.
func InShell() bool { return Caller().Name != "" && !term.IsTerminal(int(os.Stdin.Fd())) }

// Read decodes one payload. There is always an event, if only to say in which
// project to report the error. Errors never quote the payload, which may hold secrets.
func Read(r io.Reader) (*event.Event, Adapter, error) {
	unread := &event.Event{Root: Caller().Root}
	data, err := io.ReadAll(io.LimitReader(r, event.MaxSize+1))
	if err != nil {
		return unread, nil, fmt.Errorf("read the event: %w", err)
	}
	if len(data) > event.MaxSize {
		return unread, nil, fmt.Errorf("an event was larger than %d MiB and was not recorded", event.MaxSize>>20)
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	for _, adapter := range unnamed {
		if e, err := adapter.Decode(data); e != nil || err != nil {
			return cmp.Or(e, unread), adapter, err
		}
	}
	if !json.Valid(data) {
		return unread, nil, fmt.Errorf("an event of %d bytes was not JSON and was not recorded", len(data))
	}
	return unread, nil, errors.New("an event had no hook_event_name or phase and was not recorded")
}
