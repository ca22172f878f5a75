package claude

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"timemachine/internal/base/fail"
	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

// entry is one line of a transcript.
type entry struct {
	Message struct{ Content []block }
	// Response is the result as hooks received it.
	Response json.RawMessage `json:"toolUseResult"`
}

// block is a call, or the result of one as the model read it.
type block struct {
	ID      string
	Input   json.RawMessage
	Answers string `json:"tool_use_id"`
	Content json.RawMessage
}

// Input returns the true input of a step: never a masked or cut one. Nothing
// in the transcript is believed unless it has the hash that the step recorded.
func (Adapter) Input(session *timeline.Session, step *timeline.Step) (json.RawMessage, error) {
	if len(step.Input) == 0 {
		return nil, fail.New("step %d has no recorded input", step.N)
	}
	if !step.Lossy {
		return step.Input, nil
	}
	var found json.RawMessage
	err := search(session, step, func(_ *entry, b *block) bool {
		if b.ID == step.CallID {
			found = verified(step, b.Input)
		}
		return found != nil
	})
	if found != nil {
		return found, nil
	}
	why := "Claude Code's transcript does not hold the original"
	if err != nil {
		why = err.Error()
	}
	return nil, fail.Refused("the input of step %d was masked or cut when it was recorded, and %s; nothing was run", step.N, why).
		Hint("type the command again in full; %s records it", fail.TM("run", "--", "CMD"))
}

// verified returns the input that has the step's hash, or nil. Hooks see
// defaults that the model left out, and the step's own copy has those.
func verified(step *timeline.Step, written json.RawMessage) json.RawMessage {
	candidates := []json.RawMessage{written}
	var fields map[string]json.RawMessage
	if json.Unmarshal(step.Input, &fields) == nil && json.Unmarshal(written, &fields) == nil {
		filled, _ := json.Marshal(fields) // what came out of JSON goes back in
		candidates = append(candidates, filled)
	}
	for _, candidate := range candidates {
		if _, canonical := timeline.DecodeInput(candidate); timeline.Hash(canonical) == step.InputHash {
			return canonical
		}
	}
	return nil
}

// Result returns the result of a step as the host gave it, if it can still be had.
func (Adapter) Result(session *timeline.Session, step *timeline.Step) (result event.Outcome, ok bool) {
	holds := func(candidate event.Outcome) bool {
		if timeline.Hash([]byte(candidate.Text)) == step.ResultHash {
			result, ok = candidate, true
		}
		return ok
	}
	if holds(event.Outcome{Text: step.Result}) {
		return result, true
	}
	// Without a transcript there is simply nothing more to be had.
	_ = search(session, step, func(e *entry, b *block) bool {
		if b.Answers != step.CallID {
			return false
		}
		response := success(step.Tool, e.Response)
		return holds(response) || holds(event.Outcome{Text: strings.TrimPrefix(response.Text, "Error: ")}) ||
			holds(batchOutcome(b.Content))
	})
	return result, ok
}

// search visits the blocks on the lines that mention the step's call, until found returns true.
func search(session *timeline.Session, step *timeline.Step, found func(*entry, *block) bool) error {
	state, err := session.State()
	if err != nil {
		return err
	}
	path := state.Transcript
	if path == "" || step.CallID == "" || strings.HasPrefix(step.CallID, timeline.ShellCallPrefix) {
		return fail.New("no transcript of Claude Code's holds that call")
	}
	if step.Agent != "" {
		path = filepath.Join(strings.TrimSuffix(path, ".jsonl"), "subagents", "agent-"+filepath.Base(step.Agent)+".jsonl")
	}
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("the transcript cannot be read (%w)", err)
	}
	defer file.Close()
	lines, id := bufio.NewScanner(file), []byte(step.CallID)
	lines.Buffer(nil, event.MaxSize)
	for lines.Scan() {
		if !bytes.Contains(lines.Bytes(), id) {
			continue
		}
		var e entry
		_ = json.Unmarshal(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")), &e) // a line of another shape has no blocks
		for i := range e.Message.Content {
			if found(&e, &e.Message.Content[i]) {
				return nil
			}
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("the transcript cannot be read (%w)", err)
	}
	return nil
}
