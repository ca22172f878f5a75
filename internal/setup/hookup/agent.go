// Package hookup connects an agent other than Claude Code to the programs, and disconnects it.
// Each agent's package only describes what that takes, as an Agent.
package hookup

import (
	"cmp"
	"os"
	"path/filepath"

	"timemachine/internal/base/shell"
)

// Server is the name under which agents know tm-mcp.
const Server = "chronos"

// Agent describes one agent's set-up.
type Agent struct {
	Name  string // as in --agent NAME
	Title string // as its makers write it
	// Commands on PATH, or an existing Folder, show that the user has the agent.
	Commands []string
	// Folder is where the user's config is. See FolderFrom.
	Folder func(home string) string
	// Plan says what to write. It changes nothing itself.
	Plan func(Place) Plan
	// Notices, which may be nil, looks for what keeps a written set-up from working. Install, doctor and status print them.
	Notices func(Place) []Notice
	// Sample gives the payloads of a session in which one call writes file, an absolute path in project.
	// Doctor sends those before to the hook line, writes the file, sends those after, and looks for the step.
	// The folder above project is scratch too, for such things as a transcript.
	Sample func(project, file string) (before, after []string)
	// Next tells the user how to begin, such as "Start a new session, let it work, then type /tm."
	Next string
}

// FolderFrom is the folder that an environment variable names, or else usual.
func FolderFrom(variable, usual string) string { return cmp.Or(os.Getenv(variable), usual) }

// Place is one agent's config folder, and the programs that it is to start.
type Place struct {
	Agent  *Agent
	Folder string // absolute
	Bin    string
	// Project, if set, is one whose own settings and trust the notices should heed.
	Project string
}

// Path is that of a file in the agent's folder.
func (p Place) Path(name string) string { return filepath.Join(p.Folder, name) }

// Program is the path of one of ours, such as tm-mcp.
func (p Place) Program(name string) string { return filepath.Join(p.Bin, name) }

// HookLine is the shell line for every event. It succeeds whatever becomes of the programs, since some
// agents deny a call whose hook fails, and reads the event even then, since some mind a broken pipe.
// Codex asks the user to review a line that has changed, so no release may spell it otherwise.
func (p Place) HookLine() string {
	return shell.QuoteForSh(p.Program("tm-hook")) + " --agent " + p.Agent.Name + " 2>/dev/null || cat >/dev/null || true"
}

// Plan is all that install writes for an agent. Files are named from the agent's folder.
type Plan struct {
	Files   []File
	Entries []Entry
}

// File is wholly ours. One of that name that install did not write is left alone.
type File struct{ Name, Content string }

// Entry is a value in a config file of the user's, which is TOML if its name ends so, and else JSON
// that may have comments. The file and the keys that lead to the value are made as needed.
type Entry struct {
	File string   `json:"file"`
	Keys []string `json:"keys"`
	// Value is anything that encoding/json takes. In TOML it is a map, which becomes the table at Keys.
	Value any  `json:"value"`
	Kind  Kind `json:"kind,omitempty"`
}

// Kind says how an entry joins what the user has.
type Kind string

// The kinds of entry. None replaces a value of the user's.
const (
	// Member is the value at Keys, such as an MCP server.
	Member Kind = ""
	// Item goes last in the list at Keys, such as an event's hooks. JSON only.
	Item Kind = "item"
	// Default is a member, such as "version": 1, for which any value of the user's does as well. JSON only.
	Default Kind = "default"
)

// Notice is something that only the user can put right.
type Notice struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
	// Stops says that nothing is recorded until then.
	Stops bool `json:"stops_recording"`
	// Files are those that say so.
	Files []string `json:"-"`
}

// Hooks gives the entries that add item to the list of each event, under "hooks" in file.
func Hooks(file string, item any, events ...string) (entries []Entry) {
	for _, event := range events {
		entries = append(entries, Entry{File: file, Keys: []string{"hooks", event}, Value: item, Kind: Item})
	}
	return entries
}

// Group is a hook as Claude Code nests it, which others copy. The timeout is in the agent's own unit.
func (p Place) Group(timeout int) map[string]any {
	return map[string]any{"hooks": []any{map[string]any{"type": "command", "command": p.HookLine(), "timeout": timeout}}}
}
