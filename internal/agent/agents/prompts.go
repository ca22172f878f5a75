package agents

import (
	"cmp"
	"maps"
	"slices"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/base/secret"
	"timemachine/internal/session/timeline"
)

// maxPrompt bounds the text of one prompt, in bytes.
const maxPrompt = 64 << 10

// Turns is Session.Turns with each prompt's text, as FillPrompts gives it.
func Turns(session *timeline.Session, first int) (map[int]timeline.Turn, error) {
	turns, err := session.Turns(first)
	FillPrompts(session, turns)
	return turns, err
}

// FillPrompts gives each turn its prompt, masked, if the agent's transcript still
// has it. The text is for showing, and must never be stored.
func FillPrompts(session *timeline.Session, turns map[int]timeline.Turn) {
	wanted := slices.DeleteFunc(slices.Collect(maps.Values(turns)), func(t timeline.Turn) bool { return t.Prompt.Len == 0 })
	if len(wanted) == 0 {
		return
	}
	state, err := session.State()
	if err != nil || state.Transcript == "" {
		return
	}
	own, _ := Find(cmp.Or(state.Host, Claude))
	reader, ok := own.(adapter.PromptReader)
	if !ok {
		return
	}
	found := reader.Prompts(state.Transcript, wanted)
	for n, turn := range turns {
		if text, ok := found[turn.Prompt.Hash]; ok {
			turn.Prompt.Text, _, _ = secret.MaskHead(text, maxPrompt)
			turns[n] = turn
		}
	}
}
