// Package adapter says what Time Machine asks of each agent's adapter, and holds what several of them need.
package adapter

import (
	"encoding/json"

	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

// Adapter turns one agent's words into ours, and back. The other interfaces here are optional.
type Adapter interface {
	Profile() Profile
	// Decode returns neither an event nor an error for what is no payload of the agent's.
	// With an error may come as much of the event as says where to report it.
	Decode(payload []byte) (*event.Event, error)
	// Reply is the hook's answer that gives the model a note, and Warn the one that tells the user.
	Reply(e *event.Event, note string) []byte
	Warn(message string) []byte
	// Caller reads the variables that the agent gives to its shell, hooks and MCP servers.
	Caller() event.Caller
}

// Profile is how an agent is named.
type Profile struct {
	// Name follows --agent, and is the host of the agent's steps. Title is for people.
	Name, Title string
	// Slash is what a person types at the agent's prompt to run tm, such as "/tm". It is "" if there is no way.
	Slash string
}

// Answerer is an adapter that decodes events of the kind Command.
type Answerer interface {
	// Answer is the hook's answer that shows plain text to the user, and keeps the prompt from the model.
	Answer(e *event.Event, text string) []byte
}

// Borrower is an adapter whose agent also runs the hooks that were set up for Claude Code.
type Borrower interface {
	// Sent reports whether a payload that came to such a hook is this agent's. It is asked
	// about each of Claude Code's events, so it must say no quickly.
	Sent(payload []byte) bool
}

// PromptReader is an adapter whose agent keeps a transcript.
type PromptReader interface {
	// Prompts returns the text of each prompt that it finds, by hash.
	Prompts(transcript string, turns []timeline.Turn) map[string]string
}

// Describer says what a call does, from its tool and input. Without it, a step's own record is used.
type Describer interface {
	Describe(tool string, input json.RawMessage) event.Call
}

// InputFinder recovers an input that was masked or cut. Without it, such a step cannot be run again.
type InputFinder interface {
	// Inputs returns what the step's input may have been. Only one with the recorded hash is believed.
	Inputs(transcript string, step *timeline.Step) []json.RawMessage
}

// ResultFinder recovers a result of which a step keeps only the masked beginning.
type ResultFinder interface {
	// Results returns what the step's result may have been. Only one with the recorded hash is believed.
	Results(transcript string, step *timeline.Step) []string
}

// OutputReader is an adapter that leaves the agent's additions, or its cuts, in a command's result.
// Without it, a result counts as what the command printed.
type OutputReader interface {
	// Output takes those additions out.
	Output(event.Outcome) event.Output
}
