//go:build host

package agenttest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// Call is a tool call in the agent's own words. Its input is an object, or text for Codex's free-form tools.
type Call struct {
	Tool  string
	Input any
}

// Model stands in for three APIs: OpenAI's Responses and Chat Completions, and Gemini's.
// Each request that offers tools takes the next reply, so subagents draw from the same list.
type Model struct {
	mu       sync.Mutex
	replies  [][]Call
	before   map[int]func() // by the number of replies taken
	taken    int
	requests []string
}

// Play adds one reply for each call.
func (m *Model) Play(calls ...Call) {
	for _, call := range calls {
		m.Together(call)
	}
}

// Together adds one reply whose calls may run side by side. With none, it ends the turn.
func (m *Model) Together(calls ...Call) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.replies = append(m.replies, calls)
}

// Then does something once the replies so far are played, while the agent waits for the next.
func (m *Model) Then(do func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.before == nil {
		m.before = map[int]func(){}
	}
	m.before[len(m.replies)] = do
}

// Left counts the replies that were not asked for.
func (m *Model) Left() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.replies) - m.taken
}

// Requests returns the body of every request so far.
func (m *Model) Requests() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// Heard reports whether the text was in any request. It must be text that JSON does not escape.
func (m *Model) Heard(text string) bool {
	return slices.ContainsFunc(m.Requests(), func(body string) bool { return strings.Contains(body, text) })
}

// next notes a request, and returns its number and the calls that answer it.
func (m *Model) next(body []byte, offersTools bool) (id int, calls []Call) {
	m.mu.Lock()
	m.requests = append(m.requests, string(body))
	id = len(m.requests)
	var do func()
	if offersTools {
		do = m.before[m.taken]
		delete(m.before, m.taken)
		if m.taken < len(m.replies) {
			calls = m.replies[m.taken]
			m.taken++
		}
	}
	m.mu.Unlock()
	if do != nil {
		do()
	}
	return id, calls
}

// ServeHTTP answers one request in the format that its path asks for.
func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var req request
	body, _ := io.ReadAll(r.Body)
	_ = json.Unmarshal(body, &req) // a field of another shape offers no tool
	var answer func(request, int, []Call) []object
	switch path := strings.ToLower(r.URL.Path); {
	case r.Method != http.MethodPost:
	case strings.HasSuffix(path, "/responses"):
		answer = responses
	case strings.HasSuffix(path, "/chat/completions"):
		answer = completions
	case strings.HasSuffix(path, "generatecontent"):
		answer = generated
	}
	if answer == nil {
		http.NotFound(w, r)
		return
	}
	id, calls := m.next(body, len(req.offered()) > 0)
	events := answer(req, id, calls)
	if !req.Stream && r.URL.Query().Get("alt") != "sse" {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, encode(events[0]))
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, e := range events {
		if kind, ok := e["type"]; ok {
			fmt.Fprintf(w, "event: %s\n", kind)
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(e))
	}
	if strings.HasSuffix(r.URL.Path, "/completions") {
		fmt.Fprint(w, "data: [DONE]\n\n")
	}
}

// encode is for values written in a test, where a failure is a mistake in the test.
func encode(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(data)
}
