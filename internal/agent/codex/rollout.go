package codex

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"time"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/timeline"
)

// entry is one line of a whole transcript, with what a fork must know of it.
type entry struct {
	Timestamp time.Time
	Ordinal   *int
	Type      string
	Payload   struct {
		Type, ID, Role   string
		CallID           string `json:"call_id"`
		TurnID           string `json:"turn_id"`
		Input, Arguments string
		Began            int64 `json:"started_at_ms"`
		Item             struct{ ID, Type string }
		// Base is where a session that Codex itself has forked keeps its beginning.
		Base *struct {
			Thread string `json:"thread_id"`
			End    int    `json:"end_ordinal_exclusive"`
		} `json:"history_base"`
	}
	line []byte
}

// maxBases ends a loop of transcripts that begin in each other.
const maxBases = 100

// readRollout returns a transcript's rows, with those that it only points to. A damaged row has no Type.
func readRollout(path string, depth int) ([]entry, error) {
	lines, err := adapter.ReadTranscript(path)
	if err != nil {
		return nil, err
	}
	rows := make([]entry, len(lines))
	for i, line := range lines {
		_ = json.Unmarshal(line, &rows[i]) // a field of another shape is left empty
		rows[i].line = line
	}
	if len(rows) == 0 || rows[0].Type != "session_meta" || rows[0].Payload.ID == "" || depth > maxBases {
		return nil, adapter.ErrNotUnderstood
	}
	base := rows[0].Payload.Base
	if base == nil {
		return rows, nil
	}
	earlier, err := readRollout(findRollout(path, base.Thread), depth+1)
	if err != nil {
		return nil, err
	}
	earlier = slices.DeleteFunc(earlier[1:], func(r entry) bool { return r.Ordinal != nil && *r.Ordinal >= base.End })
	for i := range earlier {
		earlier[i].line = withThread(earlier[i].line, base.Thread, rows[0].Payload.ID)
	}
	return slices.Insert(rows, 1, earlier...), nil
}

// sessionsFolder holds the folders YEAR/MONTH/DAY, one of which holds the transcript.
func sessionsFolder(transcript string) string {
	return filepath.Join(transcript, "..", "..", "..", "..")
}

func findRollout(beside, thread string) string {
	home := filepath.Dir(sessionsFolder(beside))
	for _, folder := range []string{"sessions/*/*/*", "archived_sessions"} {
		if found, _ := fs.Glob(os.DirFS(home), folder+"/rollout-*-"+thread+".jsonl"); len(found) > 0 { // a bad pattern finds nothing
			return filepath.Join(home, found[0])
		}
	}
	return ""
}

// withThread changes the fields that are a thread's id, and leaves the id in any longer text.
func withThread(line []byte, old, fresh string) []byte {
	return bytes.ReplaceAll(line, []byte(`:"`+old+`"`), []byte(`:"`+fresh+`"`))
}

// request is one call as the model made it: a tool's, or a script that may call many.
type request struct {
	// call and output are rows. Output is past the last row while there is none.
	call, output int
	// reply numbers the model's replies. The calls of one may run side by side.
	reply       int
	text        string
	kept, later []*timeline.Step
}

// rollout joins a transcript's rows to steps. A call inside a script has an id that the script's rows lack.
type rollout struct {
	rows     []entry
	requests []*request
	byID     map[string]*request
	items    map[string]*entry
}

func index(rows []entry) *rollout {
	r := &rollout{rows: rows, byID: map[string]*request{}, items: map[string]*entry{}}
	reply := 0
	for i := range rows {
		switch p := &rows[i].Payload; {
		case p.Type == "item_completed":
			r.items[p.Item.ID] = &rows[i]
		case p.Type == "token_count" || p.Type == "task_started":
			reply++
		case rows[i].Type != "response_item" || p.CallID == "":
		case strings.HasSuffix(p.Type, "_call"):
			r.byID[p.CallID] = &request{call: i, output: len(rows), reply: reply, text: p.Input + p.Arguments}
			r.requests = append(r.requests, r.byID[p.CallID])
		case r.byID[p.CallID] != nil:
			r.byID[p.CallID].output = min(r.byID[p.CallID].output, i)
		}
	}
	return r
}

// begunBy returns the requests that had been made by then.
func (r *rollout) begunBy(t time.Time) []*request {
	return r.requests[:sort.Search(len(r.requests), func(i int) bool { return r.rows[r.requests[i].call].Timestamp.After(t) })]
}

// openAt returns the requests that were waiting for their output, the first to get it first.
func (r *rollout) openAt(t time.Time) (open []*request) {
	begun := r.begunBy(t)
	for _, q := range slices.Backward(begun) {
		if q.reply != begun[len(begun)-1].reply {
			break
		}
		if q.output == len(r.rows) || !r.rows[q.output].Timestamp.Before(t.Truncate(time.Millisecond)) {
			open = append(open, q)
		}
	}
	slices.SortFunc(open, func(a, b *request) int { return cmp.Or(a.output-b.output, a.call-b.call) })
	return open
}

// requestOf finds the request that made a step, or nil.
func (r *rollout) requestOf(step *timeline.Step) *request {
	if q := r.byID[step.CallID]; q != nil {
		return q
	}
	at := step.Time
	if item := r.items[step.CallID]; item != nil && item.Payload.Began > 0 {
		at = time.UnixMilli(item.Payload.Began)
	} else if step.Status != timeline.OK {
		// A call that was refused or never ended has no item, and its step is written some time after its request's output.
		for _, q := range slices.Backward(r.begunBy(at)) {
			if len(q.kept)+len(q.later) == 0 && q.output < len(r.rows) && r.rows[q.output].Timestamp.Before(at) && mentions(q.text, step) {
				return q
			}
		}
	}
	open := r.openAt(at)
	if i := slices.IndexFunc(open, func(q *request) bool { return mentions(q.text, step) }); i >= 0 {
		return open[i]
	}
	if len(open) > 0 {
		return open[0] // a script may put its command together
	}
	// A script may also go on after its output.
	if begun := r.begunBy(at); len(begun) > 0 && (r.items[step.CallID] != nil || mentions(begun[len(begun)-1].text, step)) {
		return begun[len(begun)-1]
	}
	return nil
}

// mentions reports whether a script spells out the step's call.
func mentions(script string, step *timeline.Step) bool {
	if step.Command != "" {
		quoted := timeline.EncodeInput(step.Command)
		return strings.Contains(script, string(quoted)) || strings.Contains(script, "'"+step.Command+"'") || strings.Contains(script, "`"+step.Command+"`")
	}
	return strings.Contains(script, step.Tool) && (len(step.Paths) == 0 || strings.Contains(script, filepath.Base(step.Paths[0])))
}
