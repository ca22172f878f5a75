package timeline

import (
	"cmp"
	"encoding/json"
)

// Action is what kind of thing a call does, whatever its agent calls the tool.
type Action string

// The actions.
const (
	// Read only looks.
	Read Action = "read"
	// Edit changes the files that it names, and nothing else.
	Edit  Action = "edit"
	Shell Action = "shell"
	// Spawn starts a subagent.
	Spawn Action = "spawn"
	Other Action = "other"
)

// ShellTool is the label of a shell line that a person ran.
const ShellTool = "Bash"

// Doing is what an adapter makes of a call's tool and input.
type Doing struct {
	Action Action `json:"action,omitempty"`
	// Paths are the files and folders that the input names, as it gives them.
	Paths   []string `json:"paths,omitempty"`
	Command string   `json:"command,omitempty"`
	// Shell is the program that ran Command, by path or name, if the agent's adapter knows it.
	Shell string `json:"shell,omitempty"`
}

// derive fills in the Doing of a call that was recorded without one. The names
// are those that such records hold: they are part of the format, and never change.
func (s *Step) derive() {
	if s.Action != "" || s.Tool == "" {
		return
	}
	s.Derived = true
	var input struct {
		Command, Path string
		File          string `json:"file_path"`
		Notebook      string `json:"notebook_path"`
	}
	_ = json.Unmarshal(s.Input, &input) // an input of another shape names nothing
	if path := cmp.Or(input.File, input.Notebook, input.Path); path != "" {
		s.Paths = []string{path}
	}
	switch s.Command = input.Command; s.Tool {
	case ShellTool:
		s.Action = Shell
	case "Edit", "MultiEdit", "Write", "NotebookEdit":
		s.Action = Edit
	case "Agent", "Task":
		s.Action = Spawn
	case "Read", "Grep", "Glob", "LS", "NotebookRead", "LSP", "WebFetch", "WebSearch", "ToolSearch",
		"ListMcpResourcesTool", "ReadMcpResourceTool", "TodoRead", "TaskGet", "TaskList", "CronList":
		s.Action = Read
	default:
		s.Action = Other
	}
}
