package timeline

import (
	"time"

	"timemachine/internal/base/disk"
)

// Turn is a typed prompt and the model's last reply to it.
type Turn struct {
	N      int       `json:"turn"`
	Time   time.Time `json:"time"`
	Prompt Text      `json:"prompt,omitzero"`
	Reply  Text      `json:"reply,omitzero"`
	// Offset is how long the agent's transcript was when the prompt came, and so where to look for its text.
	Offset int64 `json:"offset,omitempty"`
}

// Text stands for words that are kept only when recordModelOutput is on.
type Text struct {
	Len  int    `json:"len"`
	Hash string `json:"hash"`
	Text string `json:"text,omitempty"`
}

// AddTurn appends a turn's prompt or its reply.
func (w *Writer) AddTurn(t Turn) error { return disk.AppendRecord(w.path(turnsName), t) }

// Turns returns the turns from number first on, by number.
func (s *Session) Turns(first int) (map[int]Turn, error) {
	turns := map[int]Turn{}
	err := disk.ReadLinesBackward(s.path(turnsName), disk.Records(func(t Turn) bool {
		if t.N < first {
			return false
		}
		if later, ok := turns[t.N]; ok {
			t.Reply = later.Reply
		}
		turns[t.N] = t
		return true
	}))
	return turns, err
}
