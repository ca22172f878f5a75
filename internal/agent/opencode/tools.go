package opencode

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

// Describe says what a call of a tool does. A tool that is not known here can do anything.
func (Adapter) Describe(tool string, input json.RawMessage) event.Call {
	if tool == "apply_patch" {
		return adapter.Patch(tool, input, adapter.Field(input, "patchText"))
	}
	c := event.Call{Tool: tool, Input: input}
	c.Subject = adapter.Field(input, "command", "filePath", "pattern", "url", "query", "description", "path", "name")
	if path := adapter.Field(input, "filePath", "path"); path != "" {
		c.Paths = []string{path}
	}
	switch c.Action = timeline.Other; tool {
	case "bash":
		c.Action, c.Command = timeline.Shell, adapter.Field(input, "command")
	case "write", "edit":
		if c.Paths != nil {
			c.Action = timeline.Edit
		}
	case "task":
		c.Action, c.Subject = timeline.Spawn, adapter.Field(input, "description")
	case "lsp":
		c.Action, c.StartsPrograms = timeline.Read, true
	case "read", "grep", "glob", "list", "webfetch", "websearch", "codesearch", "skill", "todoread",
		"list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource":
		c.Action = timeline.Read
	case "todowrite", "question", "plan_enter", "plan_exit", "invalid":
		c.Harmless = true
	default:
		c.Harmless = adapter.IsChronos(tool)
	}
	return c
}

// call makes e the start or the end of a call.
func (p *payload) call(e *event.Event, kind event.Kind, tool, id string, args json.RawMessage) error {
	c := Adapter{}.Describe(tool, args)
	c.ID, c.Message, c.Outcome.DurationMS = id, p.Message, p.Milliseconds
	switch {
	case tool == "":
		return adapter.Changed(e.Name, "tool", true)
	case id == "":
		return adapter.Changed(e.Name, "callID", true)
	case args == nil:
		return adapter.Changed(e.Name, "args", true)
	}
	if c.Action == timeline.Shell {
		c.Shell = userShell(p.Shell)
		e.Cwd = adapter.Folder(e.Cwd, adapter.Field(args, "workdir"))
	}
	e.Kind, e.Calls = kind, []event.Call{c}
	return nil
}

// userShell is the shell behind the bash tool: the one in the config or else the user's, unless that is fish or nu.
func userShell(configured string) string {
	for _, name := range []string{cmp.Or(configured, os.Getenv("SHELL")), "bash", "sh"} {
		if base := filepath.Base(name); base != "fish" && base != "nu" {
			if path, err := exec.LookPath(name); err == nil {
				return path
			}
		}
	}
	return ""
}

// result is what a tool returned. An MCP server's has Content in place of Output.
type result struct {
	Output   *string
	Content  json.RawMessage
	IsError  bool
	Metadata json.RawMessage
}

// What OpenCode adds to a command's output.
const (
	noOutput  = "(no output)"
	cutNotice = "...output truncated...\n\nFull output saved to: "
	endNotice = "\n\n<shell_metadata>\n"
)

// conclude gives e's call its outcome.
func (r result) conclude(e *event.Event) error {
	c := &e.Calls[0]
	o := &c.Outcome
	var meta struct {
		Exit                  json.RawMessage
		OutputPath, SessionID string
		Background            bool
	}
	_ = json.Unmarshal(r.Metadata, &meta) // a field of another type belongs to a tool we do not know
	o.Status = timeline.OK
	if r.Output != nil {
		o.Text = *r.Output
	} else if text, ok := adapter.PlainText(r.Content); ok {
		o.Text = text
	} else {
		return adapter.Changed(e.Name, "output", true)
	}
	switch {
	case c.Action == timeline.Shell:
		if json.Unmarshal(meta.Exit, &o.Exit) != nil {
			return adapter.Changed(e.Name, "metadata.exit", true)
		}
		if o.OutputFile = meta.OutputPath; o.Text == noOutput {
			o.Text = ""
		}
		if o.Exit == nil { // the user or a time limit ended it
			o.Status = timeline.Interrupted
		} else if *o.Exit != 0 {
			o.Status = timeline.Error
		}
	case c.Action == timeline.Spawn:
		if o.Spawned = meta.SessionID; meta.Background {
			o.Status = timeline.Background
		}
	case r.IsError, c.Tool == "invalid":
		o.Status = timeline.Error
	}
	return nil
}

// fail gives a call the outcome that OpenCode tells only by the wording of its error.
func fail(c *event.Call, message string) {
	c.Outcome.Status, c.Outcome.Text = timeline.Error, message
	switch bare := strings.TrimPrefix(message, "Error: "); {
	case strings.HasPrefix(bare, "The user rejected permission"), strings.HasPrefix(bare, "The user has specified a rule"):
		c.Outcome.Status = timeline.Denied
	case bare == "Tool execution aborted", bare == "Cancelled":
		c.Outcome.Status = timeline.Interrupted
	}
}

// Output takes out of a command's result what OpenCode added. Of a long output it keeps only the end.
func (Adapter) Output(o event.Outcome) event.Output {
	text := o.Text
	if i := strings.LastIndex(text, endNotice); i >= 0 && o.Exit == nil {
		text = strings.TrimSuffix(text[:i], noOutput)
	}
	if rest, cut := strings.CutPrefix(text, cutNotice); cut {
		_, rest, _ = strings.Cut(rest, "\n\n")
		_, tail, _ := strings.Cut(rest, "\n") // its first line may be only a part of one
		return event.Output{Tail: tail, Cut: true}
	}
	return event.Output{Head: text}
}
