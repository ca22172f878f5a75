package agents

import (
	"cmp"
	"encoding/json"
	"strings"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/agent/claude"
	"timemachine/internal/base/fail"
	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

// Of returns what knows how to run a step again. The neutral event has Claude Code's tools.
func Of(step *timeline.Step) event.Replayer {
	if a, ok := Find(step.Host); ok && step.Host != Claude {
		return replayer{a, step}
	}
	return claude.Adapter{}
}

// replayer answers from the step itself whatever its agent's adapter cannot.
type replayer struct {
	own  adapter.Adapter
	step *timeline.Step
}

func (r replayer) Input(session *timeline.Session, step *timeline.Step) (json.RawMessage, error) {
	if len(step.Input) == 0 {
		return nil, fail.New("step %d has no recorded input", step.N)
	}
	if !step.Lossy {
		return step.Input, nil
	}
	if finder, ok := r.own.(adapter.InputFinder); ok {
		state, err := session.State()
		if err != nil {
			return nil, err
		}
		for _, candidate := range finder.Inputs(state.Transcript, step) {
			if _, canonical := timeline.DecodeInput(candidate); timeline.Hash(canonical) == step.InputHash {
				return canonical, nil
			}
		}
	}
	return nil, fail.Refused("the input of step %d was masked or cut when it was recorded, and the original cannot be had from %s; nothing was run", step.N, r.own.Profile().Title).
		Hint("type the command again in full; %s records it", fail.TM("run", "--", "CMD"))
}

func (r replayer) Result(session *timeline.Session, step *timeline.Step) (event.Outcome, bool) {
	texts := []string{step.Result}
	if finder, ok := r.own.(adapter.ResultFinder); ok {
		if state, err := session.State(); err == nil {
			texts = append(texts, finder.Results(state.Transcript, step)...)
		}
	}
	for _, text := range texts {
		if timeline.Hash([]byte(text)) == step.ResultHash {
			return event.Outcome{Text: text, Exit: step.Exit}, true
		}
	}
	return event.Outcome{}, false
}

// Describe never takes the command from the step, whose copy may be masked or cut.
func (r replayer) Describe(tool string, input json.RawMessage) event.Call {
	c := event.Call{Tool: tool, Input: input, Doing: r.step.Doing, Subject: r.step.Target}
	if c.Command = ""; r.step.Action == timeline.Shell {
		c.Command = adapter.Field(input, "command", "cmd")
	}
	if describer, ok := r.own.(adapter.Describer); ok {
		c.Command = cmp.Or(describer.Describe(tool, input).Command, c.Command)
	}
	return c
}

func (r replayer) Output(o event.Outcome) event.Output {
	out := event.Output{Head: o.Text, Cut: o.OutputFile != ""}
	if reader, ok := r.own.(adapter.OutputReader); ok {
		out = reader.Output(o)
	}
	if !out.Cut {
		out.Head = strings.TrimSpace(out.Head) // agents differ in what they trim
	}
	return out
}

func (replayer) Forms(output string, _ int) []string {
	return []string{strings.TrimSpace(output), strings.TrimRight(output, "\n"), strings.TrimSuffix(output, "\n")}
}

func (replayer) Timed(string) bool { return false }

func (replayer) Shell(step *timeline.Step) string { return step.Shell }

// Missed words the gap if the session's transcript has calls of which no event told. Only Claude Code's is searched.
func Missed(state *timeline.State) string { return claude.Adapter{}.Missed(state) }
