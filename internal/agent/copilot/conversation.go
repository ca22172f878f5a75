package copilot

import (
	"encoding/json"
	"slices"
	"time"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/timeline"
)

// conversation is a whole transcript, with the main agent's calls tied to their rows.
type conversation struct {
	lines [][]byte
	rows  []forkRow
	// made has the calls that a row asks for, and about the call that it reports on.
	made  map[int][]*call
	about map[int]*call
	// unclaimed has the calls that no step is known to stand for, in order, by the hash of their input.
	unclaimed map[string][]*call
}

// forkRow is what a fork needs of a row. Data has other shapes in rows of other types.
type forkRow struct {
	Type, ID, AgentID string
	Timestamp         time.Time
	Data              struct {
		SessionID, ToolCallID string
		Version               int
		Context               struct{ Cwd string }
		ToolRequests          []json.RawMessage
	}
}

// call has the numbers of two rows. Its result is 0 if it has none.
type call struct {
	request, result int
	later           bool
}

func readConversation(transcript string) (*conversation, error) {
	lines, err := adapter.ReadTranscript(transcript)
	if err != nil {
		return nil, err
	}
	if n := len(lines); n > 0 && !json.Valid(lines[n-1]) {
		lines = lines[:n-1] // it is still being written
	}
	c := &conversation{lines, make([]forkRow, len(lines)), map[int][]*call{}, map[int]*call{}, map[string][]*call{}}
	byID := map[string]*call{} // some models use an id again
	for i, line := range lines {
		r := &c.rows[i]
		err := json.Unmarshal(line, r)
		if r.Type == "" || r.ID == "" || r.Timestamp.IsZero() || err != nil && r.Type == "assistant.message" {
			return nil, adapter.ErrNotUnderstood
		}
		if r.AgentID != "" {
			continue
		}
		for _, raw := range r.Data.ToolRequests {
			var request struct {
				ToolCallID string
				Arguments  json.RawMessage
			}
			if json.Unmarshal(raw, &request) != nil || request.ToolCallID == "" {
				return nil, adapter.ErrNotUnderstood
			}
			made := &call{request: i}
			_, input := timeline.DecodeInput(request.Arguments)
			hash := timeline.Hash(input)
			byID[request.ToolCallID], c.made[i], c.unclaimed[hash] = made, append(c.made[i], made), append(c.unclaimed[hash], made)
		}
		if c.about[i] = byID[r.Data.ToolCallID]; c.about[i] != nil && r.Type == "tool.execution_complete" {
			c.about[i].result = i
		}
	}
	if len(lines) == 0 || c.rows[0].Type != "session.start" || c.rows[0].Data.Version != 1 || c.rows[0].Data.SessionID == "" {
		return nil, adapter.ErrNotUnderstood
	}
	return c, nil
}

// claim finds a step's call, for which the hooks gave no id. Steps must ask in their order. Of equal calls,
// it is in the last message before the step ended, and there it is the first to have ended.
func (c *conversation) claim(step *timeline.Step) *call {
	twins, best := c.unclaimed[step.InputHash], -1
	for i, twin := range twins {
		if c.rows[twin.request].Timestamp.After(step.Time) {
			break
		}
		// A result is saved after its hook. An older one is of a call that this timeline lacks, as in a fork of a fork.
		heard := step.Status == timeline.OK && step.Task == ""
		if heard && twin.result > 0 && c.rows[twin.result].Timestamp.Before(step.Time.Add(-writeDelay)) {
			continue
		}
		if best < 0 || twin.request > twins[best].request || twin.result > 0 && (twins[best].result == 0 || twin.result < twins[best].result) {
			best = i
		}
	}
	if best < 0 {
		return nil
	}
	found := twins[best]
	c.unclaimed[step.InputHash] = slices.Delete(twins, best, best+1)
	return found
}
