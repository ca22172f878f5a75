// Package verbs knows which program serves each verb of the tm command, and
// where the verb stands on a command line.
package verbs

import (
	"cmp"
	"os"
)

// Verb is one thing that tm can be asked to do.
type Verb struct {
	Name    string `json:"verb"`
	Args    string `json:"args,omitempty"`
	Program string `json:"program"`
	Summary string `json:"summary"`
}

// Dispatcher is the Program of the verbs that tm answers itself.
const Dispatcher = "tm"

// Reinstall is the way on when a program is missing or of another version.
const Reinstall = `install all the programs again, with "./tm install" in an unpacked archive or "make install" in a clone`

// Default is the verb of a command line that names none.
const Default = "log"

// NeedsHost is the exit status by which a program under /tm says that it has
// printed a tool call for Claude Code to make, and wants to be run again with
// the reply on stdin and ReplyVariable set.
const (
	NeedsHost     = 75
	ReplyVariable = "TM_HOST_REPLY"
)

// What help and the man page both say.
const (
	Purpose = "Time Machine records a coding agent's work as numbered steps, and can undo it."

	StepNames = `A step is N (the files as step N left them), N^ (as it found them), tN (the end
of turn N), ID:N (in another session), 0 (the session's baseline), a branch, a
time (@12:00, @yesterday 12:00, @2h) or now (the disk). Paths follow "--".`

	ExitStatus = "0 done, 1 failed or nothing found, 2 usage, 3 refused for safety."
)

// Group is the verbs that serve one purpose.
type Group struct {
	Title string
	Verbs []Verb
}

// Groups returns every verb, as help lists them.
func Groups() []Group {
	return []Group{
		{"See what happened", []Verb{
			{"log", "", "tm-log", "Draw the session's steps (the default)"},
			{"timeline", "", "tm-log", "The same as log"},
			{"show", "N", "tm-log", "Show a step's input, result and changed files"},
			{"diff", "A [B]", "tm-diff", "Compare the files at two steps; B defaults to now"},
			{"compare", "A [B]", "tm-diff", "Set two branches, sessions or forks side by side"},
			{"ls", "N", "tm-snap", "List the files at a step"},
			{"cat", "N PATH", "tm-snap", "Print a file as it was at a step"},
			{"sessions", "", "tm-log", "List the project's sessions"},
			{"report", "[-o FILE]", "tm-log", "Write the session as one HTML page"},
		}},
		{"Find the cause", []Verb{
			{"why", "[N]", "tm-why", "Rank the changes that may have broken a test"},
			{"blame", "PATH[:LINE]", "tm-why", "Show the step that wrote each line of a file"},
			{"rerun", "N", "tm-rerun", "Run a step again and show what changed in its result"},
			{"at", "N [-- CMD...]", "tm-rerun", "Run a command or a shell on the files of a step"},
		}},
		{"Go back", []Verb{
			{"undo", "", "tm-restore", "Revert the latest turn that changed files"},
			{"revert", "N", "tm-restore", "Take out steps or turns, and keep later work"},
			{"pick", "N", "tm-restore", "Bring back undone steps, or keep a fork's work"},
			{"restore", "N", "tm-restore", "Put the files back as step N left them"},
			{"recover", "PATH...", "tm-restore", "Find a deleted file in any session, and bring it back"},
			{"branch", "[N [NAME]]", "tm-restore", "Go back on a new branch; list or switch branches"},
			{"fork", "N [DIR]", "tm-snap", "Fork the files and the conversation at step N"},
			{"export", "N DIR", "tm-snap", "Write the files at a step into a new folder"},
			{"chronos", "[ACTION]", "tm-mcp", "List, compare and roll back to checkpoints"},
		}},
		{"Share the work", []Verb{
			{"commits", "[GROUP...]", "tm-share", "Turn the turns that still stand into git commits"},
			{"push", "REMOTE", "tm-share", "Send the session to a git remote or a .bundle file"},
			{"pull", "REMOTE", "tm-share", "Fetch the sessions that others have pushed"},
		}},
		{"Record by hand", []Verb{
			{"snap", "[-m TEXT]", "tm-snap", "Take a checkpoint"},
			{"run", "-- CMD...", "tm-record", "Run a command and record it as a step"},
		}},
		{"Look after the history", []Verb{
			{"status", "", "tm-log", "Say whether the project is protected, and if not, why"},
			{"du", "", "tm-gc", "Show what takes the room in the store"},
			{"verify", "[--repair]", "tm-gc", "Check that every step can be restored"},
			{"gc", "", "tm-gc", "Delete old sessions and compact the store"},
			{"forget", "[--all]", "tm-gc", "Remove a session, or all history, from the disk"},
			{"adopt", "[OLD-PATH]", "tm-gc", "Take over the history of a project that has moved"},
			{"watch", "[--stop]", "tm-watch", "Start or stop the watcher that keeps snapshots quick"},
		}},
		{"Set up", []Verb{
			{"demo", "", "tm-setup", "Try it all on a scratch project, with no agent"},
			{"install", "", "tm-setup", "Put the programs in place and set up your agents"},
			{"uninstall", "", "tm-setup", "Remove the hooks and the programs; keep the history"},
			{"doctor", "", "tm-setup", "Check the set-up, and say how to fix each problem"},
			{"completion", "SHELL", "tm-setup", "Print the completion script for bash, zsh or fish"},
			{"mcp", "", "tm-mcp", "Serve the Chronos tools to a model, over MCP"},
			{"help", "[VERB]", Dispatcher, "List the verbs, or explain one"},
			{"version", "", Dispatcher, "Print the version"},
		}},
	}
}

// All returns every verb, in the order that help lists them.
func All() []Verb {
	var all []Verb
	for _, group := range Groups() {
		all = append(all, group.Verbs...)
	}
	return all
}

// Names returns the name of every verb.
func Names() []string {
	var names []string
	for _, verb := range All() {
		names = append(names, verb.Name)
	}
	return names
}

// Find returns the verb with that name.
func Find(name string) (Verb, bool) {
	for _, verb := range All() {
		if verb.Name == name {
			return verb, true
		}
	}
	return Verb{}, false
}

// InSlash reports whether this process answers /tm inside an agent.
func InSlash() bool { return os.Getenv("TM_SLASH") == "1" }

// TypedAs is how the user starts tm where they are now.
func TypedAs() string {
	if InSlash() {
		return cmp.Or(os.Getenv("TM_SLASH_NAME"), "/tm")
	}
	return Dispatcher
}
