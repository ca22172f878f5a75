package claude

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/secret"
	"timemachine/internal/base/shell"
	"timemachine/internal/base/words"
	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

// ErrNotCompleted is a call that the host may or may not have begun.
var ErrNotCompleted = errors.New("Claude Code did not complete the call") //nolint:staticcheck // it begins with a name

// ModCall is what the plugin's mod is to ask of Claude Code, to run a step again.
type ModCall struct {
	Tool  string         `json:"tool"`
	Input map[string]any `json:"input"`
	// Checks are the inputs that the session's permissions must allow, and
	// Question is put to the user if any of them needs approval.
	Checks   []map[string]any `json:"checks"`
	Question string           `json:"question"`
}

// NewModCall repeats a step, whose true call is c and which began in dir, while the host's shell is in shellDir.
func NewModCall(step *timeline.Step, c event.Call, dir, shellDir string) (ModCall, error) {
	decoded, _ := timeline.DecodeInput(c.Input)
	input, ok := decoded.(map[string]any)
	if !ok {
		return ModCall{}, fail.New("the input of step %d is not one that a tool takes", step.N)
	}
	call := ModCall{Tool: step.Tool, Input: input, Checks: []map[string]any{input}}
	what, field := step.Target, pathField(step.Tool)
	if step.Action == timeline.Shell {
		// Rules are written for the command itself, and judge its paths from the
		// shell's folder. The subshell leaves that folder alone, whatever the line does.
		cd := shell.Join([]string{"cd", dir})
		call.Input, what = withCommand(input, "("+cd+" || exit\n"+c.Command+"\n\n)"), secret.Mask(c.Command)
		if shellDir != dir {
			call.Checks = append(call.Checks, withCommand(input, cd+" && "+c.Command))
		}
	} else if path, _ := input[field].(string); shellDir != dir && field != "" && !filepath.IsAbs(path) {
		input[field] = filepath.Join(dir, path) // so that it means what it did in the step's folder
	}
	call.Question = fmt.Sprintf("Run step %d again: %s %s?", step.N, words.Escape(step.Tool), words.Escape(what))
	return call, nil
}

func withCommand(input map[string]any, line string) map[string]any {
	changed := maps.Clone(input)
	changed["command"] = line
	return changed
}

// ModReply is what came of a ModCall.
type ModReply struct {
	// Deny, Unconfirmed and Failed each say that there is no result.
	Deny        string
	Unconfirmed bool
	Failed      string

	Result  json.RawMessage
	Text    string
	IsError bool
}

// Outcome reads the reply as the same call's event is read, or says why the step was not run again.
func (r *ModReply) Outcome(step *timeline.Step) (o event.Outcome, err error) {
	switch {
	case r.Deny != "":
		return o, fail.Refused("Claude Code denies step %d, so nothing was run: %s", step.N, secret.Mask(r.Deny)).Hint("see the rules with /permissions")
	case r.Unconfirmed:
		return o, fail.Refused("step %d needs approval and did not get it; nothing was run", step.N).
			Hint("in an interactive session, choose Run when asked; under claude -p, allow it with --allowedTools")
	case r.Failed != "":
		return o, fail.New("%w: %s", ErrNotCompleted, secret.Mask(r.Failed))
	case !r.IsError:
		return success(step.Tool, r.Result), nil
	}
	o = batchOutcome(timeline.EncodeInput(cmp.Or(r.Text, string(r.Result))))
	o.Status = timeline.Error
	return o, nil
}

var (
	exitLine = lazy(`^Exit code \d+(\n|$)`)
	gapMark  = lazy(`\n*\.\.\. \[\d+ (characters|lines) truncated\] \.\.\.\n*`)
	cwdNote  = lazy(`(^|\n)Shell cwd was reset to [^\n]*$`)
	blankTop = lazy(`^(\s*\n)+`)
)

// hostLimit is how many characters of a command's output the host reads.
const hostLimit = 30000

// Output takes out of a command's result what the host added, so that it compares with a shell's.
func (Adapter) Output(o event.Outcome) event.Output {
	text := o.Text
	if o.Status == timeline.Error {
		text = exitLine().ReplaceAllString(text, "")
	}
	text = trimBlank(cwdNote().ReplaceAllString(text, ""))
	gaps := gapMark().FindAllStringIndex(text, -1)
	if gaps == nil {
		return event.Output{Head: text, Cut: o.OutputFile != ""}
	}
	out := event.Output{Head: text[:gaps[0][0]], Cut: true}
	// What follows the gap is the true end only if the host had not already cut the output there.
	if len(gaps) == 1 && gapSize(text[gaps[0][0]:gaps[0][1]])+len(text) < hostLimit {
		_, out.Tail, _ = strings.Cut(text[gaps[0][1]:], "\n")
	}
	return out
}

// Forms returns the results that the host could make of a command's output and exit status.
func (Adapter) Forms(output string, exit int) []string {
	bare := trimBlank(output)
	return []string{bare, fmt.Sprintf("Exit code %d\n%s", exit, bare)}
}

func gapSize(mark string) int {
	n, _ := strconv.Atoi(strings.Trim(mark, "\n. []abcdefghijklmnopqrstuvwxyz")) // too large gives the largest
	return min(n, hostLimit)
}

// trimBlank drops the blank ends, as the host does.
func trimBlank(text string) string {
	return strings.TrimRight(blankTop().ReplaceAllString(text, ""), " \t\r\n")
}

// lazy keeps the compiling out of the recorder's start-up.
func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
