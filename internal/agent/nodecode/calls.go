package nodecode

import (
	"encoding/json"
	"strconv"
	"strings"
	"unicode/utf8"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

// wholeBelow is a length under which no result was cut. Nodecode cuts at about 32,000 characters.
const wholeBelow = 31_000

const exitMark = "[exit "

// Describe says what a call does.
func (Adapter) Describe(tool string, input json.RawMessage) event.Call {
	c, _ := describe(tool, input)
	return c
}

// describe also returns the folder that a command asks for. Nodecode's model does all its work
// through eval, so a form that is not one plain call of a known helper can do anything.
func describe(tool string, input json.RawMessage) (c event.Call, dir string) {
	c = event.Call{Tool: tool, Input: input, Harmless: adapter.IsChronos(tool), Subject: adapter.Field(input, "form", "description", "path")}
	c.Action = timeline.Other
	var eval struct {
		Form    string
		Strings map[string]string
	}
	if tool != "eval" || json.Unmarshal(input, &eval) != nil {
		return c, ""
	}
	switch call := plainCall(eval.Form, eval.Strings); {
	case len(call) == 4 && call[0] == "sh" && call[2] == ":directory":
		dir = call[3]
		fallthrough
	case len(call) == 2 && call[0] == "sh":
		c.Action, c.Command, c.Subject, c.Shell = timeline.Shell, call[1], call[1], "sh"
	case len(call) == 4 && call[0] == "edit", len(call) == 3 && call[0] == "write-file":
		c.Action, c.Paths, c.Subject = timeline.Edit, call[1:2], call[1]
	}
	return c, dir
}

func (p *payload) outcome(action timeline.Action) event.Outcome {
	o := event.Outcome{Status: timeline.OK, Text: p.Text}
	switch {
	case p.Ending == "cut":
		o.Status = timeline.Interrupted
	case p.Ending == "error", strings.HasPrefix(p.Text, `{"status":"error"`), strings.HasPrefix(p.Text, "ERROR:"),
		strings.HasPrefix(p.Text, "ERROR in form "), action != timeline.Shell && strings.Contains(p.Text, "\nERROR in form "):
		o.Status = timeline.Error
	case p.Tool == "eval" && adapter.Field([]byte(p.Text), "status") == "running":
		o.Status = timeline.Background
	case action == timeline.Shell:
		return commandOutcome(p.Text)
	}
	return o
}

// commandOutcome reads the value of sh, which ends in "[exit N]" unless N is 0. Where
// that end may be missing, or the result is not laid out as a value, the status stays unknown.
func commandOutcome(result string) event.Outcome {
	output, isValue := strings.CutPrefix(result, "=> ")
	if !isValue {
		_, output, isValue = strings.Cut(result, "\n=> ")
	}
	if !isValue {
		output = result
	}
	// Lisp may print the value in quotes.
	f := form{rest: output}
	if text, ok := f.text(); ok && onlyRemarks(f.rest) && !strings.Contains(f.rest, exitMark) {
		output = text
	}
	if i := strings.LastIndex(output, exitMark); i >= 0 {
		number, rest, _ := strings.Cut(output[i+len(exitMark):], "]")
		if code, err := strconv.Atoi(number); err == nil && onlyRemarks(rest) {
			return adapter.Exited(code, output[:i])
		}
	}
	if !isValue || utf8.RuneCountInString(result) >= wholeBelow {
		return event.Outcome{Status: timeline.OK, Text: output}
	}
	return adapter.Exited(0, output)
}

// onlyRemarks reports whether text has nothing but the lines in brackets that Nodecode adds to a result.
func onlyRemarks(text string) bool {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '[' {
			return false
		}
	}
	return true
}
