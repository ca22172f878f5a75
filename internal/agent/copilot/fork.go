package copilot

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/timeline"
)

// writeDelay is how long after a call's hook Copilot CLI may take to save the result.
const writeDelay = 3 * time.Second

// Fork saves a shortened copy of the transcript as a new session.
func (a Adapter) Fork(cut adapter.Cut) (adapter.Forked, error) {
	talk, end, err := readUpTo(cut)
	for errors.Is(err, adapter.ErrCallMissing) && time.Since(cut.Call().Time).Abs() < writeDelay {
		time.Sleep(writeDelay / 30)
		talk, end, err = readUpTo(cut)
	}
	if err != nil {
		return adapter.Forked{}, err
	}
	id := adapter.NewUUID()
	folder := filepath.Join(filepath.Dir(filepath.Dir(cut.Transcript)), id)
	cut.Paths.Also(talk.rows[0].Data.Context.Cwd)
	lines := talk.copy(end, cut.Note)
	for i, line := range lines[:len(lines)-1] { // the note names the original on purpose
		lines[i] = cut.Paths.JSON(bytes.ReplaceAll(line, []byte(talk.rows[0].Data.SessionID), []byte(id)))
	}
	f := a.Start(cut)
	f.Session, f.Resume, f.Typed, f.Written = id, append(f.Resume, "--resume="+id), "/resume "+id, []string{folder}
	workspace := fmt.Appendf(nil, "id: %s\ncwd: %s", id, timeline.EncodeInput(cut.To))
	if err = adapter.WriteCopy(filepath.Join(folder, "workspace.yaml"), workspace); err == nil {
		err = adapter.WriteCopy(filepath.Join(folder, "events.jsonl"), lines...)
	}
	if err != nil {
		f.Discard()
		return adapter.Forked{}, err
	}
	return f, nil
}

// Start denies the edit tools the original folder. The rule holds even if every tool and path is allowed.
func (a Adapter) Start(cut adapter.Cut) adapter.Forked {
	f := adapter.Forked{Resume: []string{a.Profile().Name}}
	for _, original := range cut.Paths.Names() {
		switch {
		case strings.HasPrefix(cut.To, original+"/"), strings.ContainsAny(original, `()[]{},*?\`):
			// The rule would cover the fork too, or be misread.
			f.Notes = []string{"Copilot CLI cannot be told to deny edits to this original folder."}
		default:
			f.Resume = append(f.Resume, "--deny-tool=write("+original+"/**)")
		}
	}
	return f
}

// copy returns the rows before end, less the calls that had not ended by then, and then the note.
func (c *conversation) copy(end int, note string) (lines [][]byte) {
	leftOut := func(call *call) bool { return call != nil && (call.later || call.result == 0 || call.result >= end) }
	var parent any
	add := func(fields map[string]any, id string) {
		fields["parentId"], parent = parent, id
		lines = append(lines, timeline.EncodeInput(fields))
	}
	for i, r := range c.rows[:end] {
		if r.AgentID != "" || leftOut(c.about[i]) {
			continue // the model hears only a subagent's report, which is a call's result
		}
		fields := fieldsOf(c.lines[i])
		if made := c.made[i]; slices.ContainsFunc(made, leftOut) {
			var requests []json.RawMessage
			for j, call := range made {
				if !leftOut(call) {
					requests = append(requests, r.Data.ToolRequests[j])
				}
			}
			if len(requests) == 0 {
				continue
			}
			data := fieldsOf(timeline.EncodeInput(fields["data"]))
			data["toolRequests"], fields["data"] = requests, data
		}
		add(fields, r.ID)
	}
	id := adapter.NewUUID()
	add(map[string]any{
		"type": "user.message", "id": id, "timestamp": time.Now().UTC().Format("2006-01-02T15:04:05.000Z"),
		"data": map[string]string{"content": note, "source": "system"},
	}, id)
	return lines
}

// fieldsOf opens an object that was read before, and leaves its values as they were written.
func fieldsOf(object []byte) map[string]any {
	var raw map[string]json.RawMessage
	_ = json.Unmarshal(object, &raw)
	fields := make(map[string]any, len(raw))
	for name, value := range raw {
		fields[name] = value
	}
	return fields
}

// readUpTo reads the transcript, and returns the number of its rows that come before the cut.
func readUpTo(cut adapter.Cut) (c *conversation, end int, err error) {
	if c, err = readConversation(cut.Transcript); err != nil {
		return nil, 0, err
	}
	for _, step := range cut.Kept {
		call := c.claim(step)
		switch {
		case call != nil && call.result > 0:
			end = max(end, call.result+1)
		case step != cut.Call():
		case call != nil && (!cut.Exact || step.Status == timeline.Interrupted):
			end = max(end, call.request+1) // it has no result, so the model never hears of it
		default:
			return nil, 0, adapter.ErrCallMissing
		}
	}
	limit := len(c.rows)
	for _, step := range cut.Later {
		if call := c.claim(step); call != nil {
			call.later, limit = true, min(limit, call.request)
		}
	}
	// A call that is missing here, or still runs, must not let the copy go past it.
	var until time.Time
	if len(cut.Later) > 0 {
		until = cut.Later[0].Time
	}
	if cut.Until != nil && (until.IsZero() || cut.Until.Time.Before(until)) {
		until = cut.Until.Time
	}
	until = cmp.Or(until, time.Now()).Truncate(time.Millisecond)
	for !cut.Exact && end < limit && c.rows[end].Timestamp.Before(until) {
		end++
	}
	if !slices.ContainsFunc(c.rows[:end], func(r forkRow) bool { return r.Type == "user.message" }) {
		return nil, 0, adapter.ErrNothingSaid
	}
	return c, end, nil
}
