package event

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"path/filepath"
	"strings"

	"timemachine/internal/base/shell"
	"timemachine/internal/session/timeline"
)

// neutral is the small event that any agent's hook can send.
type neutral struct {
	Agent   string          `json:"agent"`
	Session string          `json:"session"`
	Call    string          `json:"call"`
	Phase   string          `json:"phase"`
	Root    string          `json:"root"`
	Cwd     string          `json:"cwd"`
	Tool    string          `json:"tool"`
	Input   json.RawMessage `json:"input"`
	Output  json.RawMessage `json:"output"`
	Exit    *int            `json:"exit"`
}

// Foreign is what an event from another agent has beyond Claude Code's.
type Foreign struct {
	// Host is the agent's name, and Root its project.
	Host, Root string
	exit       *int
}

// readNeutral translates an agent-neutral event. With an error comes as much as
// says which project to report it in.
func readNeutral(data []byte) (*Event, error) {
	var n neutral
	mistyped := json.Unmarshal(data, &n)
	if n.Phase == "" {
		return nil, errors.New("an event had no hook_event_name or phase and was not recorded")
	}
	if !filepath.IsAbs(n.Root) {
		return nil, errors.New(`an event was not recorded: its "root" must be an absolute path`)
	}
	e := &Event{Session: n.Session, Cwd: n.Cwd, Foreign: &Foreign{Host: n.Agent, Root: n.Root, exit: n.Exit}}
	if !filepath.IsAbs(e.Cwd) {
		e.Cwd = filepath.Join(n.Root, e.Cwd)
	}
	e.Name = map[string]string{"before": Before, "after": After, "prompt": Prompt, "end": SessionEnd}[strings.ToLower(n.Phase)]
	if field, ok := errors.AsType[*json.UnmarshalTypeError](mistyped); ok {
		return e, errors.New(`an event was not recorded: its "` + field.Field + `" must be of type ` + field.Type.String())
	}
	switch {
	case e.Name == "":
		return e, errors.New(`an event was not recorded: its "phase" must be before, after, prompt or end`)
	case n.Agent == "" || n.Session == "":
		return e, errors.New(`an event was not recorded: it needs an "agent" and a "session"`)
	case n.Tool == "" && (e.Name == Before || e.Name == After):
		return e, errors.New(`an event was not recorded: it needs a "tool"`)
	}
	if timeline.CheckID(e.Session) != nil {
		// Another agent's ids, such as paths, need not be fit to name a folder.
		sum := sha256.Sum256([]byte(e.Session))
		e.Session = hex.EncodeToString(sum[:16])
	}
	if e.Name == Prompt {
		e.Prompt, _ = plainText(n.Input)
		return e, nil
	}
	e.Call = Call{Tool: n.Tool, ID: n.Call, Input: n.Input, Response: n.Output}
	if strings.EqualFold(n.Tool, Bash) || strings.EqualFold(n.Tool, "shell") {
		e.Tool, e.Input = Bash, shellInput(n.Input)
	}
	return e, nil
}

// shellInput gives Bash's input for a line or a list of words, bare or as "command".
func shellInput(input json.RawMessage) json.RawMessage {
	var fields map[string]json.RawMessage
	if json.Unmarshal(input, &fields) != nil || fields == nil {
		fields = map[string]json.RawMessage{"command": input}
	}
	var line string
	var words []string
	if json.Unmarshal(fields["command"], &words) == nil && len(words) > 0 {
		line = shell.Join(words)
	} else if json.Unmarshal(fields["command"], &line) != nil {
		return input
	}
	// Neither can fail: one is a string, and the rest was just read as JSON.
	fields["command"], _ = json.Marshal(line)
	input, _ = json.Marshal(fields)
	return input
}

func (f *Foreign) outcome(output json.RawMessage) Outcome {
	text, ok := plainText(output)
	if !ok && string(output) != "null" {
		text = string(output)
	}
	o := Outcome{Status: timeline.OK, Exit: f.exit, Text: text}
	if *cmp.Or(f.exit, new(0)) != 0 {
		o.Status = timeline.Error
	}
	return o
}
