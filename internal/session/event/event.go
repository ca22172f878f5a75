// Package event is what the recorder is told of an agent's work, in no agent's
// own words. An adapter under agent/ makes these from its agent's payloads.
package event

import (
	"encoding/json"
	"fmt"

	"timemachine/internal/session/timeline"
)

// MaxSize is the largest payload that is read, in bytes.
const MaxSize = 256 << 20

// Kind says what has happened.
type Kind int

// The kinds of event.
const (
	// Ignored is no part of the agent's work, such as a plugin's own dialog.
	Ignored Kind = iota
	// Alive only shows that the session goes on.
	Alive
	SessionStart
	SessionEnd
	Prompt
	// Expanded says that the commands inside a Tentative prompt have run, and the model is about to be asked.
	Expanded
	CallStart
	CallEnd
	// BatchEnd lists calls that are over. Any of which nothing else was heard never ran.
	BatchEnd
	TurnEnd
	// TurnCut says that no turn is running, where no TurnEnd came. Its calls are those that the user refused.
	TurnCut
	SubagentEnd
	// Command is a use of tm that a person typed at the agent's prompt. Its Text is what follows "tm". It begins no turn.
	Command
)

// Origin says where the conversation of a starting session comes from.
type Origin int

// The ways to start.
const (
	Fresh Origin = iota
	Resumed
	Forked
	// Compacted is the same session, with its calls still running.
	Compacted
)

// Event is one thing that an agent reports.
type Event struct {
	Kind Kind
	// Name is the agent's own word for the event, for messages and replies.
	Name string
	// Host names the agent; it is "" for Claude Code.
	Host    string
	Session string
	// Parent is set if Session is a subagent's own, and names the session that started it. One such event is enough.
	Parent string
	// Root is where the agent was started, if known, and Cwd where it is now.
	Root, Cwd string
	// Transcript is the agent's own record of the session.
	Transcript string
	// Subagent is "" in the main loop.
	Subagent string
	// TurnID changes with each turn, if the agent has such ids.
	TurnID string
	Origin Origin
	// Text is the prompt, or the model's last reply at a TurnEnd.
	Text string
	// Tentative marks a prompt that may be answered with no model call, and so begin no turn.
	Tentative bool
	// Calls has one call for a CallStart or a CallEnd, and for a Prompt that names a skill.
	Calls []Call
	// Task is set on a Prompt that the agent wrote itself, to say that background work has ended.
	Task *Task
	// Ended, if set, says what became of background work of which the agent sends no word. It gives nil for what still runs.
	Ended func(task string) *Task
	// HooksDone marks a TurnCut that comes straight after the hooks of the turn's end.
	HooksDone bool
	// MidTurn marks a Command that may come while calls are running.
	MidTurn bool
	// Gap says what the adapter could not make out, in an event that is recorded all the same.
	Gap string
	// Detached lists subagents that go on when the turn ends.
	Detached []string
	// Unheard, if set, says how an open call ended, where the agent sends no event for that. The step's time is its start.
	Unheard func(open *timeline.Step) (o Outcome, ended bool)
	// Missed, if set, words the gap if the agent has made calls since the session's last event, and told of none.
	Missed func(*timeline.State) string
}

// Call is a tool call. Nothing in it is masked.
type Call struct {
	// Tool is a label for people.
	ID, Tool string
	// Message is the agent's id for the model's message that made the call.
	Message string
	// Replaces is the id of an open call that turned out to be this one, and of which no more will be heard.
	Replaces string
	timeline.Doing
	// Harmless says that a call of the action Other changes no file.
	Harmless bool
	// StartsPrograms says that files may change around a call that does not write any itself.
	StartsPrograms bool
	// Expands says that the call runs the commands inside a skill, and that whatever follows is a subagent's work.
	Expands bool
	// Subject is one line on what the call is about, such as one of its paths.
	Subject string
	Input   json.RawMessage
	// Scripted says that a plugin made the call, and the model does not see it.
	Scripted bool
	Outcome  Outcome
}

// Writes reports whether the call can change files. One that starts a subagent
// cannot: the subagent's calls are steps of their own.
func (c Call) Writes() bool {
	return c.Action != timeline.Read && c.Action != timeline.Spawn && !c.Harmless
}

// Outcome is how a call ended.
type Outcome struct {
	Status     timeline.Status
	Exit       *int
	DurationMS int64
	// Text is the whole result, as far as the agent passed it on.
	Text string
	// OutputFile holds all of a command's output, when Text is only its beginning.
	OutputFile string
	// Spawned is the subagent that the call started.
	Spawned string
	// Task is the background work that the call began, and Stopped the one that it ended.
	Task, Stopped string
}

// Task is background work that has ended. One with no ID only has news.
type Task struct {
	ID, CallID string
	// OutputFile, if it can be read, stands in for Output.
	Output, OutputFile string
	// Exit is nil unless the task was a command that ran to its end.
	Exit *int
}

// Output is what a command printed, without what its agent added.
type Output struct {
	// Head is all of it, unless it was Cut. Then Tail is its end, if that survived.
	Head, Tail string
	Cut        bool
}

// UnknownError is an event of a kind, or in a form, that its adapter does not know.
type UnknownError struct {
	Name string
	// Agent is set, and Name is not, if it is the agent that is not known.
	Agent string
	// Field is what a known event lacks, or has in another form.
	Field string
	// Call says that it told of a tool call, whose changes may now be in no snapshot.
	Call bool
}

func (e *UnknownError) Error() string {
	if e.Agent != "" {
		return fmt.Sprintf("an event was not recorded: no agent is called %.40q", e.Agent)
	}
	if e.Field != "" {
		return fmt.Sprintf("an event called %.40q was not recorded: its %.40q is missing or has changed", e.Name, e.Field)
	}
	return fmt.Sprintf("an event called %.40q is not known, and was not recorded", e.Name)
}

// Caller is what a process's environment tells of the agent that started it.
type Caller struct {
	// Name is the agent's name for people; it is "" if the process is not in its shell or hook.
	Name string
	// Host is as on the agent's steps, and Slash what a person types at its prompt to run tm, if anything.
	Host, Slash string
	// Session and Root are "" if the agent does not give them.
	Session, Root string
	// Sandboxed says that the agent keeps the process, though not its own hooks, from writing outside the project.
	Sandboxed bool
}
