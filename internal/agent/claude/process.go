package claude

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/event"
)

// CallIDKey is where, in an MCP request's metadata, Claude Code puts the id by which its hooks know the call.
const CallIDKey = "claudecode/toolUseId"

// FallbackCommand is the command that answers through a classic hook where mods are off.
const FallbackCommand = "time-machine:tm"

const expansionEvent = "UserPromptExpansion"

// Caller reads the variables that Claude Code gives to what it starts.
func (Adapter) Caller() event.Caller {
	c := event.Caller{Session: os.Getenv("CLAUDE_CODE_SESSION_ID"), Root: os.Getenv("CLAUDE_PROJECT_DIR")}
	if os.Getenv("CLAUDECODE") != "" {
		c.Name, c.Sandboxed = "Claude Code", os.Getenv("SANDBOX_RUNTIME") != ""
	}
	return c
}

// IsMCPTool reports whether label is how a step names that tool of an MCP server.
func IsMCPTool(label, tool string) bool { return strings.HasSuffix(label, "__"+tool) }

// Expansion is a slash command that is about to become a prompt.
type Expansion struct {
	Name, Args string
	// Typed says that a person wrote it, and Headless that there is no screen.
	Typed, Headless bool
}

// ReadExpansion reads the payload of the hook that answers a command where mods are off.
func ReadExpansion(r io.Reader) (Expansion, error) {
	var p struct {
		Name  string `json:"command_name"`
		Args  string `json:"command_args"`
		Type  string `json:"expansion_type"`
		Agent string `json:"agent_id"`
	}
	if json.NewDecoder(r).Decode(&p) != nil {
		return Expansion{}, errors.New("the hook's event was not JSON")
	}
	return Expansion{p.Name, p.Args, p.Type == "slash_command" && p.Agent == "", strings.HasPrefix(os.Getenv("CLAUDE_CODE_ENTRYPOINT"), "sdk")}, nil
}

// Answer blocks the prompt, giving text as the reason, so that the model is neither called nor told.
func (e Expansion) Answer(text string) []byte {
	if !e.Headless {
		// The host draws a reason in yellow, except where it says otherwise.
		text = "\x1b[39m" + strings.ReplaceAll(text, "\n", "\n\x1b[39m")
	}
	return adapter.Encode(map[string]any{
		"decision": "block", "reason": text,
		"hookSpecificOutput": map[string]any{"hookEventName": expansionEvent, "suppressOriginalPrompt": true},
	})
}
