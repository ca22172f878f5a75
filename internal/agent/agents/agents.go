// Package agents lists the coding agents that can be recorded, and says which of them started this process.
package agents

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/agent/claude"
	"timemachine/internal/agent/generic"
	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

// Claude is the name of the one agent whose steps have no host.
const Claude = "claude"

// Title names the host of a step or a session for people.
func Title(host string) string {
	if a, ok := Find(cmp.Or(host, Claude)); ok {
		return a.Profile().Title
	}
	return host
}

// Payload is what a hook was sent.
type Payload struct {
	// Event is never nil, if only to say in which project to report an error.
	Event   *event.Event
	Adapter adapter.Adapter
	// Named says that the agent is one that --agent names, and not Claude Code.
	Named bool
	// Borrowed says that such an agent sent it to a hook of Claude Code's.
	Borrowed bool
}

// Read decodes one payload of the named agent. With no name, it is Claude Code's or the neutral
// event. Errors never quote the payload, which may hold secrets.
func Read(r io.Reader, name string) (Payload, error) {
	p := Payload{Adapter: claude.Adapter{}}
	data, err := readAll(r)
	own, known := Find(cmp.Or(name, Claude))
	switch {
	case !known:
		p.Adapter, err = generic.Adapter{}, &event.UnknownError{Agent: name, Call: true}
	case name != "" && name != Claude:
		p.Adapter, p.Named = own, true
	case err == nil:
		for _, a := range adapters {
			if b, ok := a.(adapter.Borrower); ok && b.Sent(data) {
				p.Adapter, p.Named, p.Borrowed = a, true, true
			}
		}
	}
	if err == nil {
		err = p.decode(data)
	}
	if p.Event == nil {
		p.Event = &event.Event{Root: p.Adapter.Caller().Root, Cwd: adapter.Field(data, "cwd")}
		if !p.Named && known {
			p.Event.Cwd = ""
		}
	}
	if e := p.Event; p.Named {
		e.Host, e.Session, e.Parent = p.Adapter.Profile().Name, timeline.FitID(e.Session), timeline.FitID(e.Parent)
	}
	return p, err
}

func readAll(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, event.MaxSize+1))
	if err != nil {
		return nil, fmt.Errorf("read the event: %w", err)
	}
	if len(data) > event.MaxSize {
		return nil, fmt.Errorf("an event was larger than %d MiB and was not recorded", event.MaxSize>>20)
	}
	return bytes.TrimPrefix(data, []byte("\ufeff")), nil
}

func (p *Payload) decode(data []byte) (err error) {
	if p.Event, err = p.Adapter.Decode(data); p.Event == nil && err == nil && !p.Named {
		p.Event, err = generic.Adapter{}.Decode(data)
		if p.Event != nil {
			p.Adapter = generic.Adapter{}
		}
	}
	switch e := p.Event; {
	case err != nil:
		return err
	case e == nil && !json.Valid(data):
		return fmt.Errorf("an event of %d bytes was not JSON and was not recorded", len(data))
	case e == nil && p.Named:
		return errors.New("an event of an unknown form was not recorded")
	case e == nil:
		return errors.New("an event had no hook_event_name or phase and was not recorded")
	case !p.Named || e.Kind == event.Ignored:
		return nil
	default:
		return complete(e)
	}
}

// complete refuses an event that would make a step of no session or of no tool.
func complete(e *event.Event) error {
	isCall := e.Kind == event.CallStart || e.Kind == event.CallEnd
	switch {
	case e.Session == "" && e.Kind != event.Command:
		return adapter.Changed(e.Name, "session", isCall)
	case isCall && (len(e.Calls) != 1 || e.Calls[0].Tool == ""):
		return adapter.Changed(e.Name, "tool", true)
	}
	return nil
}
