package claude

import (
	"cmp"
	"encoding/json"
	"strings"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

// launched is the status of a subagent that goes on in the background.
const launched = "async_launched"

// response is the fields that we read from any tool's response.
type response struct {
	Stdout         *string         `json:"stdout"`
	Stderr         string          `json:"stderr"`
	OutputFile     string          `json:"persistedOutputPath"`
	Interrupted    bool            `json:"interrupted"`
	BackgroundTask string          `json:"backgroundTaskId"`
	Task           string          `json:"taskId"`
	Stopped        string          `json:"task_id"`
	Interpretation string          `json:"returnCodeInterpretation"`
	Status         string          `json:"status"`
	AgentID        string          `json:"agentId"`
	Message        string          `json:"message"`
	WorktreePath   string          `json:"worktreePath"`
	Content        json.RawMessage `json:"content"`
	Filenames      []string        `json:"filenames"`
	Type           string          `json:"type"`
	FilePath       string          `json:"filePath"`
	NotebookPath   string          `json:"notebook_path"`
	File           struct {
		Content *string `json:"content"`
	} `json:"file"`
	Patch []struct {
		Lines []string `json:"lines"`
	} `json:"structuredPatch"`
}

// outcome reads the event that ends a call.
func (p *payload) outcome() event.Outcome {
	o := event.Outcome{Status: timeline.OK}
	switch p.Name {
	case "PermissionDenied":
		o.Status, o.Text = timeline.Denied, p.Reason
	case "PostToolUseFailure":
		o.Status, o.Text, o.Exit = timeline.Error, p.Error, exitCode(p.Error)
		if p.Interrupted {
			o.Status = timeline.Interrupted
		}
	default:
		o = success(p.Tool, p.Response)
	}
	o.DurationMS = int64(p.DurationMS)
	return o
}

// success reads the response of a call that the host does not count as failed.
func success(tool string, raw json.RawMessage) event.Outcome {
	o := event.Outcome{Status: timeline.OK}
	var r response
	if text, ok := adapter.PlainText(raw); ok {
		o.Text = text
	} else {
		_ = json.Unmarshal(raw, &r) // a field of another type belongs to a tool we do not know
		o.Text = r.text(tool, raw)
	}
	o.Spawned, o.OutputFile = r.AgentID, r.OutputFile
	switch {
	case r.Interrupted:
		o.Status = timeline.Interrupted
	case r.BackgroundTask != "" || r.Status == launched || tool == monitorTool && r.Task != "":
		o.Status, o.Task = timeline.Background, cmp.Or(r.BackgroundTask, r.Task)
	case tool == "TaskStop":
		o.Stopped = r.Stopped
	case tool == "Bash" && r.Interpretation == "":
		// With an interpretation, as for a grep that finds nothing, the code was not 0.
		o.Exit = new(0)
	}
	return o
}

func (r *response) text(tool string, raw json.RawMessage) string {
	if strings.HasPrefix(tool, mcpPrefix) {
		if text, ok := adapter.PlainText(r.Content); ok {
			return text
		}
		return string(raw)
	}
	switch path := cmp.Or(r.FilePath, r.NotebookPath); {
	case r.Status == launched:
		// The rest of the response repeats the input, or is the host's own business.
		return "the subagent goes on in the background"
	case r.Stdout != nil && r.Stderr == "":
		return *r.Stdout
	case r.Stdout != nil:
		return strings.TrimPrefix(strings.TrimSuffix(*r.Stdout, "\n")+"\n"+strings.TrimPrefix(r.Stderr, "\n"), "\n")
	case r.File.Content != nil:
		return *r.File.Content
	case path != "":
		// These responses repeat the whole file, which the snapshots already have.
		lines := []string{cmp.Or(r.Type, "update") + "d " + path}
		for _, hunk := range r.Patch {
			lines = append(lines, hunk.Lines...)
		}
		return strings.Join(lines, "\n")
	}
	if text, ok := adapter.PlainText(r.Content); ok {
		return text
	}
	if r.Filenames != nil {
		return strings.Join(r.Filenames, "\n")
	}
	if r.Message != "" && r.WorktreePath != "" {
		return r.Message
	}
	return string(raw)
}

// batchOutcome reads a call that only a PostToolBatch event reports on. The host sends
// no other word of one that was refused or never valid, and no flag says which.
func batchOutcome(raw json.RawMessage) event.Outcome {
	text, ok := adapter.PlainText(raw)
	if !ok {
		text = string(raw)
	}
	o := event.Outcome{Status: timeline.Denied, Text: text, Exit: exitCode(text)}
	if inner, invalid := strings.CutPrefix(text, "<tool_use_error>"); invalid {
		o.Text = strings.TrimSuffix(inner, "</tool_use_error>")
		if first, _, _ := strings.Cut(o.Text, "\n"); !strings.Contains(first, "denied by") {
			o.Status = timeline.Error
		}
	} else if o.Exit != nil {
		o.Status = timeline.Error
	}
	return o
}

func exitCode(text string) *int {
	if rest, ok := strings.CutPrefix(text, "Exit code "); ok {
		return adapter.LeadingNumber(rest)
	}
	return nil
}
