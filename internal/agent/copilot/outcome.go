package copilot

import (
	"path/filepath"
	"strconv"
	"strings"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

// result is that of a call which Copilot CLI does not count as failed. A command that failed is one.
type result struct {
	Type string `json:"result_type"`
	Text string `json:"text_result_for_llm"`
}

// outcome reports false if the result does not say how the subagent's, or else the main loop's, call ended.
func (r result) outcome(c event.Call, subagent string) (o event.Outcome, known bool) {
	o.Text = r.Text
	switch r.Type {
	case "success":
		o.Status = timeline.OK
	case "failure", "timeout":
		o.Status = timeline.Error
	case "denied", "rejected":
		o.Status = timeline.Denied
	}
	if o.Status != timeline.OK {
		return o, o.Status != ""
	}
	switch {
	case c.Action == timeline.Shell:
		o, shell, known := shellOutcome(r.Text)
		if o.Status == timeline.Background {
			o.Task = taskID(subagent, shell)
		}
		return o, known
	case c.Action == timeline.Spawn:
		if rest, ok := strings.CutPrefix(r.Text, "Agent started in background with agent_id: "); ok {
			o.Status = timeline.Background
			o.Spawned, _, _ = strings.Cut(rest, ".")
		}
	case c.Tool == stopShell:
		o.Stopped = taskID(subagent, adapter.Field(c.Input, "shellId"))
	}
	return o, true
}

// shellOutcome reads the last line, which is always the agent's own, whatever the command printed.
func shellOutcome(text string) (o event.Outcome, shell string, known bool) {
	i := strings.LastIndexByte(text, '\n')
	output, last := text[:max(i, 0)], text[i+1:]
	_, rest, named := strings.Cut(last, "shellId: ")
	rest, closed := strings.CutSuffix(rest, ">")
	if !named || !closed || !strings.HasPrefix(last, "<") {
		return o, "", false
	}
	shell, state, _ := strings.Cut(rest, " ")
	status, completed := strings.CutPrefix(state, "completed with exit code ")
	switch code, err := strconv.Atoi(status); {
	case completed && err == nil:
		o = adapter.Exited(code, output)
	case strings.HasPrefix(last, "<command started in "), strings.HasPrefix(state, "is still running"), strings.Contains(state, "moved to background"):
		o = event.Outcome{Status: timeline.Background, Text: output}
	default:
		return o, "", false
	}
	if file, preview, ok := saved(output); ok {
		o.OutputFile, o.Text = file, preview+cutMark
	}
	return o, shell, true
}

// cutMark ends the text of a step whose output went to a file.
const cutMark = "\n... [the rest truncated] ..."

// saved reads the notice that stands in for a long output.
func saved(output string) (file, preview string, ok bool) {
	if !strings.HasPrefix(output, "Output too large to read at once") {
		return "", "", false
	}
	first, rest, _ := strings.Cut(output, "\n")
	_, file, _ = strings.Cut(first, "Saved to: ")
	_, preview, ok = strings.Cut(rest, " chars):\n")
	return file, strings.TrimSuffix(preview, "\n"), ok && strings.Contains(filepath.Base(file), "copilot-tool-output")
}

// Output says whether a command's result is all that it printed.
func (Adapter) Output(o event.Outcome) event.Output {
	head, cut := strings.CutSuffix(o.Text, cutMark)
	if !cut {
		head = strings.TrimRight(head, "\n")
	}
	return event.Output{Head: head, Cut: cut}
}
