package codex

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/timeline"
)

const unguarded = "Codex has no rule that denies one folder. Only its sandbox keeps it out of the original, and not under danger-full-access or in a temporary folder."

// Start gives the command for a fork that has no conversation.
func (Adapter) Start(cut adapter.Cut) adapter.Forked {
	if cut.Here() {
		return adapter.Forked{Resume: []string{"codex"}, Typed: "/new"}
	}
	return adapter.Forked{Resume: []string{"codex"}, Notes: []string{unguarded}}
}

// Fork saves the rows up to the cut as a session of their own, beside the original.
func (a Adapter) Fork(cut adapter.Cut) (adapter.Forked, error) {
	rows, err := readRollout(cut.Transcript, 0)
	if err != nil {
		return adapter.Forked{}, err
	}
	r := index(rows)
	if err := r.assign(cut); err != nil {
		return adapter.Forked{}, err
	}
	kept, untold := r.shorten(cut)
	switch {
	case slices.ContainsFunc(kept, func(e entry) bool { return e.Type == "" }):
		return adapter.Forked{}, adapter.ErrNotUnderstood
	case !slices.ContainsFunc(kept, isPrompt):
		return adapter.Forked{}, adapter.ErrNothingSaid
	}
	id, now := adapter.NewUUID(), time.Now()
	f := adapter.Forked{Session: id, Resume: []string{"codex", "resume", id}, Typed: "/resume " + id}
	if len(untold) > 0 {
		f.Notes = append(f.Notes, fmt.Sprintf("Step %d is part of a script that had not ended, and Codex keeps a script only as a whole. "+
			"The conversation ends at the nearest point, before that script. The model is told which of its calls have run.", untold[len(untold)-1].N))
		cut.Note += " The files also hold the effects of these calls of yours, which are not shown above:"
		for _, step := range untold {
			cut.Note += "\n- " + step.Tool + ": " + cut.Paths.Text(step.Target)
		}
	}
	f.Notes = append(f.Notes, a.Start(cut).Notes...)
	f.Written = []string{filepath.Join(filepath.Dir(cut.Transcript), "rollout-"+now.Format("2006-01-02T15-04-05")+"-"+id+".jsonl")}
	return f, adapter.WriteCopy(f.Written[0], rewrite(kept, cut, id, now)...)
}

func isPrompt(e entry) bool {
	return e.Payload.Item.Type == "UserMessage" || e.Payload.Type == "user_message"
}

// assign gives each request its steps.
func (r *rollout) assign(cut adapter.Cut) error {
	for i, step := range slices.Concat(cut.Kept, cut.Later) {
		switch q := r.requestOf(step); {
		case q == nil && step == cut.Call():
			return adapter.ErrCallMissing
		case q == nil:
		case i < len(cut.Kept):
			q.kept = append(q.kept, step)
		default:
			q.later = append(q.later, step)
		}
	}
	return nil
}

// end counts the rows up to the cut, and returns the last reply that has a call to keep.
func (r *rollout) end(cut adapter.Cut) (end, reply int) {
	reply = -1
	for _, q := range r.requests {
		if len(q.kept) > 0 && len(q.later) == 0 && q.output < len(r.rows) {
			end, reply = max(end, q.output+1), q.reply
		} else if len(q.kept) > 0 {
			end, reply = max(end, q.call), q.reply
		}
	}
	if cut.Exact {
		// The model hears the end of a long command from a later request, which only waits for it.
		if open := r.openAt(cut.Call().Time); len(open) > 0 && open[0].reply > reply && len(open[0].later) == 0 && open[0].output < len(r.rows) {
			return open[0].output + 1, open[0].reply
		}
		return end, reply
	}
	for i := end; i < len(r.rows); i++ {
		e := r.rows[i]
		q := r.byID[e.Payload.CallID]
		if q != nil && len(q.later) > 0 || cut.Until != nil && !e.Timestamp.Before(cut.Until.Time.Truncate(time.Millisecond)) ||
			!cut.Time.IsZero() && e.Timestamp.After(cut.Time) {
			break
		}
		// What leads up to the next prompt is left out with it.
		if isPrompt(e) || q != nil || e.Payload.Role == "assistant" || e.Type == "compacted" || e.Payload.Type == "task_complete" || e.Payload.Type == "turn_aborted" {
			end = i + 1
		}
	}
	return end, reply
}

// shorten returns the rows to keep, and the steps before the cut of which those rows say nothing.
func (r *rollout) shorten(cut adapter.Cut) (kept []entry, untold []*timeline.Step) {
	end, reply := r.end(cut)
	dropped := map[string]bool{}
	for _, q := range r.requests {
		// A request of an earlier reply stays although its command ended later, since the model went on from its output.
		if q.output >= end || len(q.later) > 0 && q.reply >= reply {
			dropped[r.rows[q.call].Payload.CallID] = true
			untold = append(untold, q.kept...)
		}
	}
	for _, step := range slices.Concat(cut.Later, untold) {
		dropped[step.CallID] = true
	}
	delete(dropped, "")
	follows := false // whether the next item is the model's: the API refuses reasoning that leads to none
	for _, e := range slices.Backward(r.rows[:end]) {
		if dropped[e.Payload.CallID] || dropped[e.Payload.Item.ID] || e.Payload.Type == "reasoning" && !follows {
			continue
		}
		if e.Type == "response_item" {
			follows = e.Payload.Role == "assistant" || e.Payload.Type == "reasoning" || strings.HasSuffix(e.Payload.Type, "_call")
		}
		kept = append(kept, e)
	}
	slices.Reverse(kept)
	return kept, untold
}

type object = map[string]any

// rewrite makes the rows those of the session id in the fork's folder, with no turn left open.
func rewrite(kept []entry, cut adapter.Cut, id string, now time.Time) (lines [][]byte) {
	stamp := now.UTC().Format("2006-01-02T15:04:05.000Z")
	add := func(row object) {
		if kept[0].Ordinal != nil {
			row["ordinal"] = len(lines)
		}
		lines = append(lines, timeline.EncodeInput(row))
	}
	var openTurn string
	for i, e := range kept {
		switch e.Payload.Type {
		case "task_started":
			openTurn = e.Payload.TurnID
		case "task_complete", "turn_aborted":
			openTurn = ""
		}
		var fields map[string]json.RawMessage
		_ = json.Unmarshal(cut.Paths.JSON(withThread(e.line, kept[0].Payload.ID, id)), &fields) // it has been read as an object
		row := object{}
		for name, value := range fields {
			row[name] = value
		}
		if i == 0 {
			var meta map[string]json.RawMessage
			_ = json.Unmarshal(fields["payload"], &meta) // and so has this
			maps.DeleteFunc(meta, func(name string, _ json.RawMessage) bool {
				return name == "history_base" || strings.HasPrefix(name, "forked_from")
			})
			meta["id"], meta["timestamp"] = timeline.EncodeInput(id), timeline.EncodeInput(stamp)
			row["payload"] = meta
		}
		add(row)
	}
	add(object{"timestamp": stamp, "type": "response_item", "payload": object{
		"type": "message", "role": "developer", "content": []object{{"type": "input_text", "text": cut.Note}},
	}})
	if openTurn != "" {
		add(object{"timestamp": stamp, "type": "event_msg", "payload": object{"type": "task_complete", "turn_id": openTurn, "last_agent_message": nil}})
	}
	return lines
}
