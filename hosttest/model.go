//go:build host

package hosttest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// Input is the input of a tool call.
type Input map[string]any

// Call is one tool call that the model makes.
type Call struct {
	Tool  string
	Input Input
}

// Reply is one message of the model. Its calls may run side by side.
type Reply []Call

// Use is a Reply with one call.
func Use(tool string, input Input) Reply { return Reply{{tool, input}} }

// Bash is a Reply that runs one command.
func Bash(command string) Reply { return Use("Bash", Input{"command": command}) }

// Think is a signed block of reasoning, to put before the calls of a Reply.
func Think(text string) Call { return Call{Input: Input{"thinking": text}} }

// Done is what the model says when its script has run out, or it has none.
const Done = "The scripted model has finished."

// Model stands in for the Messages API.
type Model struct {
	mu        sync.Mutex
	scripts   map[string][]Reply
	requests  []string
	times     []time.Time
	meanwhile map[int]func()
}

// On scripts the replies to a prompt, of the user or to a subagent.
func (m *Model) On(prompt string, replies ...Reply) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.scripts[prompt] = replies
}

// Meanwhile does something while the agent waits for the answer to its nth request.
func (m *Model) Meanwhile(n int, do func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.meanwhile[n] = do
}

// Requests returns the body of every request so far.
func (m *Model) Requests() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// Times returns when each request came.
func (m *Model) Times() []time.Time {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.times)
}

// Heard reports whether the text was in any request. It must be text that JSON
// does not escape.
func (m *Model) Heard(text string) bool {
	return slices.ContainsFunc(m.Requests(), func(body string) bool { return strings.Contains(body, text) })
}

type message struct {
	Role    string
	Content json.RawMessage // a string or a list of blocks
}

func (m message) texts() []string {
	var text string
	if json.Unmarshal(m.Content, &text) == nil {
		return []string{text}
	}
	var blocks []struct{ Text string }
	_ = json.Unmarshal(m.Content, &blocks) // any other shape holds no prompt
	var texts []string
	for _, block := range blocks {
		texts = append(texts, block.Text)
	}
	return texts
}

// next finds the latest scripted prompt and counts the replies since. Counting
// requests would not do, because subagents send theirs in between.
func (m *Model) next(conversation []message) Reply {
	replied := 0
	for _, msg := range slices.Backward(conversation) {
		if msg.Role == "assistant" {
			replied++
			continue
		}
		for _, text := range msg.texts() {
			if script, ok := m.scripts[strings.TrimSpace(text)]; ok {
				if replied < len(script) {
					return script[replied]
				}
				return nil
			}
		}
	}
	return nil
}

// ServeHTTP answers one request with the next reply of its conversation.
func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Model    string
		Messages []message
	}
	body, err := io.ReadAll(r.Body)
	if err == nil {
		err = json.Unmarshal(body, &request)
	}
	m.mu.Lock()
	m.times = append(m.times, time.Now())
	m.requests = append(m.requests, string(body))
	id, reply := len(m.requests), m.next(request.Messages)
	do := m.meanwhile[id]
	m.mu.Unlock()
	if do != nil {
		do()
	}
	if err != nil || r.URL.Path != "/v1/messages" {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	stream(w, request.Model, id, reply)
}

type object = map[string]any

func stream(w io.Writer, model string, id int, reply Reply) {
	event := func(kind string, fields object) {
		fields["type"] = kind
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", kind, encode(fields))
	}
	block := func(index int, start object, deltas ...object) {
		event("content_block_start", object{"index": index, "content_block": start})
		for _, delta := range deltas {
			event("content_block_delta", object{"index": index, "delta": delta})
		}
		event("content_block_stop", object{"index": index})
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	event("message_start", object{"message": object{
		"id": fmt.Sprint("msg_", id), "type": "message", "role": "assistant", "model": model, "content": []any{}, "usage": usage,
	}})
	stop := "tool_use"
	if len(reply) == 0 {
		stop = "end_turn"
		block(0, object{"type": "text", "text": ""}, object{"type": "text_delta", "text": Done})
	}
	for i, call := range reply {
		if call.Tool == "" {
			block(i, object{"type": "thinking", "thinking": "", "signature": ""},
				object{"type": "thinking_delta", "thinking": call.Input["thinking"]}, object{"type": "signature_delta", "signature": "c2lnbmVk"})
			continue
		}
		block(i, object{"type": "tool_use", "id": fmt.Sprintf("toolu_%d_%d", id, i), "name": call.Tool, "input": object{}},
			object{"type": "input_json_delta", "partial_json": encode(call.Input)})
	}
	event("message_delta", object{"delta": object{"stop_reason": stop}, "usage": usage})
	event("message_stop", object{})
}

// encode is for values written in a test, where a failure is a mistake in the test.
func encode(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(data)
}
