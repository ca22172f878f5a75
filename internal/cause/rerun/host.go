package rerun

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/secret"
	"timemachine/internal/base/shell"
	"timemachine/internal/base/words"
	"timemachine/internal/session/event"
	"timemachine/internal/session/record"
	"timemachine/internal/session/timeline"
)

// ErrNotCompleted is a call that the host may or may not have begun.
var ErrNotCompleted = errors.New("Claude Code did not complete the call") //nolint:staticcheck // it begins with a name

// Ticket goes out with a Call and comes back with its Reply.
type Ticket struct {
	// Of is the step, by a name that the rerun's own step cannot change.
	Of string `json:"of"`
	// After is the last step of the host's session before the call.
	After int `json:"after"`
}

// Call is what the plugin's mod is to ask of Claude Code.
type Call struct {
	Ticket Ticket         `json:"ticket"`
	Tool   string         `json:"tool"`
	Input  map[string]any `json:"input"`
	// Checks are the inputs that the session's permissions must allow, and
	// Question is put to the user if any of them needs approval.
	Checks   []map[string]any `json:"checks"`
	Question string           `json:"question"`
}

// Reply is what came of a Call.
type Reply struct {
	Ticket Ticket
	// Deny, Unconfirmed and Failed each say that there is no result.
	Deny        string
	Unconfirmed bool
	Failed      string

	Result  json.RawMessage
	Text    string
	IsError bool
}

// Ask prepares the call for the host's session, whose shell is now in shellDir.
func (j *Job) Ask(host *timeline.Session, shellDir string) (*Call, error) {
	decoded, _ := record.DecodeInput(j.input)
	input, ok := decoded.(map[string]any)
	if !ok {
		return nil, fail.New("the input of step %d is not one that a tool takes", j.Step.N)
	}
	call := &Call{Tool: j.Step.Tool, Input: input, Checks: []map[string]any{input}}
	what := j.Step.Target
	if j.Step.Tool == event.Bash {
		if err := j.checkDir(); err != nil {
			return nil, err
		}
		// Rules are written for the command itself, and judge its paths from the
		// shell's folder. The subshell leaves that folder alone, whatever the line does.
		cd := shell.Join([]string{"cd", j.Dir()})
		call.Input, what = withCommand(input, "("+cd+" || exit\n"+j.Line+"\n\n)"), secret.Mask(j.Line)
		if shellDir != j.Dir() {
			call.Checks = append(call.Checks, withCommand(input, cd+" && "+j.Line))
		}
	} else if shellDir != j.Dir() {
		j.anchor(input)
	}
	call.Question = fmt.Sprintf("Run step %d again: %s %s?", j.Step.N, words.Escape(j.Step.Tool), words.Escape(what))

	sent, err := json.Marshal(call.Input)
	if err != nil {
		return nil, err
	}
	r := record.Recorder{Store: j.Store, Session: host}
	call.Ticket.Of = j.Step.Ref()
	call.Ticket.After, err = r.Await(j.Step, sent)
	return call, err
}

func withCommand(input map[string]any, line string) map[string]any {
	changed := maps.Clone(input)
	changed["command"] = line
	return changed
}

// anchor makes a file tool's path mean what it did in the step's folder.
func (j *Job) anchor(input map[string]any) {
	field := event.FileField(j.Step.Tool)
	switch j.Step.Tool {
	case "Read":
		field = "file_path"
	case "Grep", "Glob":
		field = "path"
	}
	if path, _ := input[field].(string); field != "" && !filepath.IsAbs(path) {
		input[field] = filepath.Join(j.Dir(), path)
	}
}

// Finish reports on the host's reply.
func (j *Job) Finish(ctx context.Context, host *timeline.Session, reply *Reply) (*Report, error) {
	r := record.Recorder{Store: j.Store, Session: host}
	if err := r.StopAwaiting(); err != nil {
		return nil, err
	}
	switch {
	case reply.Deny != "":
		return nil, fail.Refused("Claude Code denies step %d, so nothing was run: %s", j.Step.N, secret.Mask(reply.Deny)).Hint("see the rules with /permissions")
	case reply.Unconfirmed:
		return nil, fail.Refused("step %d needs approval and did not get it; nothing was run", j.Step.N).
			Hint("in an interactive session, choose Run when asked; under claude -p, allow it with --allowedTools")
	case reply.Failed != "":
		return nil, fail.New("%w: %s", ErrNotCompleted, secret.Mask(reply.Failed))
	}
	now := reply.outcome(j.Step.Tool)
	var step *timeline.Step
	err := host.Backward(func(s *timeline.Step) bool {
		if s.N > reply.Ticket.After && s.Of == reply.Ticket.Of {
			step = s
		}
		return step == nil && (s.N > reply.Ticket.After || s.Kind == timeline.Baseline)
	})
	if step == nil && err == nil {
		// No hook fires for a call that fails the tool's own checks, as an edit whose text is gone does.
		step, err = r.Rerun(ctx, j.Step, j.input, j.Dir(), func() event.Outcome { return now })
	}
	return j.report(now, step, err), nil
}

// outcome reads the reply as the recorder reads the same call's event.
func (r *Reply) outcome(tool string) event.Outcome {
	if !r.IsError {
		e := event.Event{Name: event.After, Call: event.Call{Tool: tool, Response: r.Result}}
		return e.Outcome()
	}
	text, _ := json.Marshal(cmp.Or(r.Text, string(r.Result))) // a string always encodes
	o := event.Call{Response: text}.BatchOutcome()
	o.Status = timeline.Error
	return o
}
