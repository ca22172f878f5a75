package gemini

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/base/disk"
	"timemachine/internal/session/timeline"
)

const unguarded = "Gemini CLI's file tools refuse the original folder, unless it is in includeDirectories. Its shell commands can still change it."

type object = map[string]any

// Start gives the command for a fork that has no conversation.
func (Adapter) Start(cut adapter.Cut) adapter.Forked {
	if cut.Here() {
		return adapter.Forked{Resume: []string{"gemini"}, Typed: "/clear"}
	}
	return adapter.Forked{Resume: []string{"gemini"}, Notes: []string{unguarded}}
}

// Fork saves the rows up to the cut as a session of the fork's folder. With --session-file, Gemini CLI
// would pick the id itself, and another at each start.
func (a Adapter) Fork(cut adapter.Cut) (f adapter.Forked, err error) {
	lines, err := adapter.ReadTranscript(cut.Transcript)
	if err != nil {
		return f, err
	}
	rows, replies := readChat(lines)
	if len(rows) == 0 || rows[0].SessionID == "" {
		return f, adapter.ErrNotUnderstood
	}
	found := match(replies, slices.Concat(cut.Kept, cut.Later))
	if call := cut.Call(); call != nil && found[call] == nil {
		return f, adapter.ErrCallMissing
	}
	end, last := endOf(cut, rows, found)
	// The call that started a subagent has no step, and no result, while that runs.
	if n := len(replies) - 1; last == nil && n >= 0 && replies[n].delegates() && replies[n].calls[0].Result == nil {
		end = min(end, replies[n].first)
	}
	switch {
	case slices.ContainsFunc(rows[:end], func(e entry) bool { return e.damaged }):
		return f, adapter.ErrNotUnderstood
	case !slices.ContainsFunc(rows[:end], isPrompt):
		return f, adapter.ErrNothingSaid
	}
	kept := slices.Clone(lines[:end])
	if last != nil {
		kept = append(kept, last.upTo(cut.Call(), lines[last.last])...)
		if f.Notes = last.nearest(cut.Call()); f.Notes != nil {
			cut.Note += " The files also hold the unfinished work of a subagent, which is no longer running."
		}
	}
	f.Session, f.Notes = adapter.NewUUID(), append(f.Notes, a.Start(cut).Notes...)
	f.Resume = []string{"gemini", "--resume", f.Session}
	for i, line := range kept {
		kept[i] = cut.Paths.JSON(bytes.ReplaceAll(line, []byte(`:"`+rows[0].SessionID+`"`), []byte(`:"`+f.Session+`"`)))
	}
	now := time.Now().UTC()
	stamp := now.Format("2006-01-02T15:04:05.000Z")
	kept = append(kept,
		timeline.EncodeInput(object{"id": adapter.NewUUID(), "timestamp": stamp, "type": "user", "content": []object{{"text": cut.Note}}}),
		timeline.EncodeInput(object{"$set": object{"sessionId": f.Session, "projectHash": timeline.Hash([]byte(cut.To)), "startTime": stamp, "lastUpdated": stamp}}))
	chats, err := chatsFolder(cut, &f)
	if err == nil {
		path := filepath.Join(chats, "session-"+now.Format("2006-01-02T15-04")+"-"+f.Session[:8]+".jsonl")
		f.Written, err = append(f.Written, path), adapter.WriteCopy(path, kept...)
	}
	if err != nil {
		f.Discard()
	}
	return f, err
}

func isPrompt(e entry) bool {
	parts := texts(e.Content)
	return e.Type == "user" && len(parts) > 0 && !strings.HasPrefix(parts[0], "<session_context>")
}

// endOf counts the rows that are kept whole. If the cut is in a reply, that follows them.
func endOf(cut adapter.Cut, rows []entry, found map[*timeline.Step]*reply) (end int, last *reply) {
	for _, step := range cut.Kept {
		if r := found[step]; r != nil && (last == nil || r.first > last.first) {
			last = r
		}
	}
	from := 0
	if last != nil {
		if from = last.last + 1; cut.Exact || slices.ContainsFunc(cut.Later, func(s *timeline.Step) bool { return found[s] == last }) {
			return last.first, last
		}
	}
	end = len(rows)
	if rows[end-1].damaged {
		end-- // it is still being written
	}
	for _, step := range cut.Later {
		if r := found[step]; r != nil && r.first >= from {
			end = min(end, r.first)
		}
	}
	for i := from; i < end; i++ {
		if at := rows[i].Timestamp; cut.Until != nil && !at.Before(cut.Until.Time.Truncate(time.Millisecond)) || !cut.Time.IsZero() && at.After(cut.Time) {
			return i, nil
		}
	}
	return end, nil
}

// upTo returns the reply's row without the calls after the step, or none if no call is left.
// Gemini CLI makes the message that answers them from the results in that row.
func (r *reply) upTo(step *timeline.Step, line []byte) [][]byte {
	decoded, _ := timeline.DecodeInput(line)
	row, _ := decoded.(object)
	all, _ := row["toolCalls"].([]any)
	var calls []any
	dropped := map[any]bool{}
	for i, item := range all {
		c := r.calls[i]
		if c.step == nil || c.step.N > step.N {
			dropped[c.ID] = true
			continue
		}
		if fields, ok := item.(object); ok && fields["result"] == nil {
			// No result is written until all of the reply's calls have ended.
			fields["status"], fields["result"] = "success", fmt.Sprintf("The call ended as %q. Only the beginning of its result was kept:\n%s", c.step.Status, c.step.Result)
		}
		calls = append(calls, item)
	}
	if len(calls) == 0 {
		return nil
	}
	row["toolCalls"] = calls
	if parts, ok := row["content"].([]any); ok {
		row["content"] = slices.DeleteFunc(parts, func(part any) bool {
			fields, _ := part.(object)
			call, _ := fields["functionCall"].(object)
			id, _ := call["id"].(string)
			return call != nil && dropped[id]
		})
	}
	return [][]byte{timeline.EncodeInput(row)}
}

// made reports whether the step is one of the reply's own calls.
func (r *reply) made(step *timeline.Step) bool {
	return slices.ContainsFunc(r.calls, func(c *call) bool { return c.step == step })
}

func (r *reply) nearest(step *timeline.Step) []string {
	if r.made(step) || !r.delegates() {
		return nil
	}
	return []string{fmt.Sprintf("Step %d ran in a subagent, which cannot be continued. The main conversation ends at the nearest point, before the call that started it.", step.N)}
}

// chatsFolder is where Gemini CLI looks for the sessions of the fork's folder. It keeps a folder for
// each project, named in projects.json, and adopts one that it does not know by the marker in it.
func chatsFolder(cut adapter.Cut, f *adapter.Forked) (string, error) {
	const marker = ".project_root"
	chats := filepath.Dir(cut.Transcript)
	if cut.Here() {
		return chats, nil
	}
	if !disk.Exists(filepath.Join(chats, "..", marker)) {
		return "", adapter.ErrNotUnderstood
	}
	all := filepath.Join(chats, "..", "..")
	var registry struct{ Projects map[string]string }
	data, _ := os.ReadFile(filepath.Join(all, "..", "projects.json")) // Gemini CLI too does without it
	_ = json.Unmarshal(data, &registry)
	if name := registry.Projects[cut.To]; filepath.IsLocal(name) {
		if owner, err := os.ReadFile(filepath.Join(all, name, marker)); err != nil || string(bytes.TrimSpace(owner)) == cut.To {
			return filepath.Join(all, name, "chats"), nil
		}
	}
	entries, _ := os.ReadDir(all) // what cannot be listed cannot be written to, below
	for _, entry := range entries {
		if owner, _ := os.ReadFile(filepath.Join(all, entry.Name(), marker)); string(bytes.TrimSpace(owner)) == cut.To {
			return filepath.Join(all, entry.Name(), "chats"), nil
		}
	}
	folder := filepath.Join(all, "fork-"+f.Session)
	f.Written = append(f.Written, folder)
	return filepath.Join(folder, "chats"), adapter.WriteCopy(filepath.Join(folder, marker), []byte(cut.To))
}
