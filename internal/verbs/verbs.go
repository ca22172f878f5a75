// Package verbs knows which program serves each verb of the tm command, and
// where the verb stands on a command line.
package verbs

import "slices"

// Verb is one thing that tm can be asked to do.
type Verb struct {
	Name    string `json:"verb"`
	Args    string `json:"args,omitempty"`
	Program string `json:"program"`
	Summary string `json:"summary"`
}

// Dispatcher is the Program of the verbs that tm answers itself.
const Dispatcher = "tm"

// Default is the verb of a command line that names none.
const Default = "log"

// NeedsHost is the exit status by which a program under /tm says that it has
// printed a tool call for Claude Code to make, and wants to be run again with
// the reply on stdin and ReplyVariable set.
const (
	NeedsHost     = 75
	ReplyVariable = "TM_HOST_REPLY"
)

// table is in the order that help lists it.
var table = []Verb{
	{"log", "", "tm-log", "Draw the session's steps (the default)"},
	{"timeline", "", "tm-log", "The same as log"},
	{"show", "N", "tm-log", "Show a step's input, result and changed files"},
	{"diff", "A [B]", "tm-diff", "Compare the files at two steps; B defaults to now"},
	{"compare", "A B", "tm-diff", "Set two branches or sessions side by side"},
	{"why", "[N]", "tm-why", "Rank the changes that may have broken a test"},
	{"blame", "PATH[:LINE]", "tm-why", "Show the step that wrote each line of a file"},
	{"rerun", "N", "tm-rerun", "Run a step again and show what changed in its result"},
	{"restore", "N", "tm-restore", "Put the files back as step N left them"},
	{"undo", "", "tm-restore", "Revert the latest turn that changed files"},
	{"revert", "N", "tm-restore", "Take out one step or one turn, and keep later work"},
	{"branch", "[N [NAME]]", "tm-restore", "Go back to step N on a new branch; list or switch branches"},
	{"snap", "[-m TEXT]", "tm-snap", "Take a checkpoint"},
	{"chronos", "[ACTION]", "tm-mcp", "List, compare and roll back to checkpoints"},
	{"ls", "N", "tm-snap", "List the files at a step"},
	{"cat", "N PATH", "tm-snap", "Print a file as it was at a step"},
	{"export", "N DIR", "tm-snap", "Write the files at a step into a new folder"},
	{"run", "-- CMD...", "tm-record", "Run a command and record it as a step"},
	{"sessions", "", "tm-log", "List the project's sessions"},
	{"status", "", "tm-log", "Say whether the project is protected, and if not, why"},
	{"report", "[-o FILE]", "tm-log", "Write the session as one HTML page"},
	{"gc", "", "tm-gc", "Delete old sessions and compact the store"},
	{"du", "", "tm-gc", "Show what takes the room in the store"},
	{"verify", "[--repair]", "tm-gc", "Check that every step can be restored"},
	{"forget", "[--all]", "tm-gc", "Remove a session, or all history, from the disk"},
	{"watch", "[--stop]", "tm-watch", "Start or stop the watcher that keeps snapshots quick"},
	{"mcp", "", "tm-mcp", "Serve the Chronos tools to a model, over MCP"},
	{"install", "", "tm-setup", "Register the plugin with Claude Code"},
	{"uninstall", "", "tm-setup", "Remove the plugin and the programs, and keep the history"},
	{"doctor", "", "tm-setup", "Check the set-up, and say how to fix each problem"},
	{"completion", "SHELL", "tm-setup", "Print the completion script for bash, zsh or fish"},
	{"demo", "", "tm-setup", "Break a test in a scratch project, prove the cause and revert it"},
	{"help", "[VERB]", Dispatcher, "List the verbs, or explain one"},
	{"version", "", Dispatcher, "Print the version"},
}

// All returns every verb, in the order that help lists them.
func All() []Verb { return slices.Clone(table) }

// Names returns the name of every verb.
func Names() []string {
	names := make([]string, len(table))
	for i, v := range table {
		names[i] = v.Name
	}
	return names
}

// Find returns the verb with that name.
func Find(name string) (Verb, bool) {
	i := slices.IndexFunc(table, func(v Verb) bool { return v.Name == name })
	if i < 0 {
		return Verb{}, false
	}
	return table[i], true
}
