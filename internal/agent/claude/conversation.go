package claude

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/timeline"
)

// conversation is the rows of a transcript that have an id. The rest is the host's bookkeeping.
type conversation struct {
	rows []*row
	// calls and results give the row of each, by the call's id.
	calls, results map[string]int
	// damagedAt is how many rows came before the first line that could not be read, or -1.
	damagedAt int
}

// row is a prompt, an attachment or, as a rule, one block of a message. Rows form a tree.
type row struct {
	ID        string  `json:"uuid"`
	Parent    *string `json:"parentUuid"`
	Type, Cwd string
	Time      time.Time `json:"timestamp"`
	Meta      bool      `json:"isMeta"`
	Sidechain bool      `json:"isSidechain"`
	Message   struct {
		ID      string
		Content json.RawMessage
	}

	line   []byte
	blocks []rowBlock
}

type rowBlock struct {
	Type, ID, Name string
	Input          json.RawMessage
	Answers        string `json:"tool_use_id"`

	raw []byte
}

// call returns the id of the call that the block makes or answers, or "".
func (b rowBlock) call() string {
	switch b.Type {
	case "tool_use":
		return b.ID
	case "tool_result":
		return b.Answers
	}
	return ""
}

func readConversation(path string) (*conversation, error) {
	lines, err := adapter.ReadTranscript(path)
	if err != nil {
		return nil, err
	}
	c := &conversation{calls: map[string]int{}, results: map[string]int{}, damagedAt: -1}
	seen := map[string]bool{}
	for _, line := range lines {
		r, ok := readRow(line)
		if !ok && c.damagedAt < 0 {
			c.damagedAt = len(c.rows)
		}
		if !ok || r.ID == "" || r.Sidechain || seen[r.ID] {
			continue
		}
		for _, b := range r.blocks {
			switch b.Type {
			case "tool_use":
				c.calls[b.ID] = len(c.rows)
			case "tool_result":
				c.results[b.Answers] = len(c.rows)
			}
		}
		c.rows, seen[r.ID] = append(c.rows, r), true
	}
	if len(c.rows) == 0 {
		return nil, adapter.ErrNotUnderstood
	}
	return c, nil
}

func readRow(line []byte) (r *row, ok bool) {
	r = &row{line: line}
	if !bytes.Contains(line, []byte(`"uuid"`)) {
		return r, json.Valid(line)
	}
	if json.Unmarshal(line, r) != nil {
		return nil, false
	}
	if r.Type != "user" && r.Type != "assistant" || bytes.HasPrefix(r.Message.Content, []byte(`"`)) {
		return r, true
	}
	var list []json.RawMessage
	if json.Unmarshal(r.Message.Content, &list) != nil {
		return nil, false
	}
	for _, raw := range list {
		b := rowBlock{raw: raw}
		if json.Unmarshal(raw, &b) != nil || b.Type == "" {
			return nil, false
		}
		r.blocks = append(r.blocks, b)
	}
	return r, true
}

// said reports whether the row is the model's or the user's word, and not a command to the host.
func (r *row) said() bool {
	text, _ := adapter.PlainText(r.Message.Content)
	return r.Type == "assistant" || r.Type == "user" && !r.Meta && !strings.HasPrefix(text, "<command-name>") && !strings.HasPrefix(text, "<local-command-")
}

// isPromptOf reports whether the row has the text of the turn's prompt.
func (r *row) isPromptOf(turn *timeline.Turn) bool {
	return r.Type == "user" && slices.ContainsFunc(typed(r.line), func(text string) bool { return timeline.Hash([]byte(text)) == turn.Prompt.Hash })
}

// editObject passes each value of a valid JSON object through edit. The keys
// keep their order, since the host skims a long transcript by how its lines begin.
func editObject(object []byte, edit func(key string, value []byte) []byte) []byte {
	in := json.NewDecoder(bytes.NewReader(object))
	_, _ = in.Token() // the opening brace
	var out []byte
	done := 0
	for in.More() {
		token, _ := in.Token()
		key, _ := token.(string)
		var value json.RawMessage
		if in.Decode(&value) != nil {
			break
		}
		end := int(in.InputOffset())
		out, done = append(append(out, object[done:end-len(value)]...), edit(key, value)...), end
	}
	return append(out, object[done:]...)
}
