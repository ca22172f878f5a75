package main

import (
	"cmp"
	"os"
	"os/exec"
	"slices"
	"strings"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/agent/agents"
	"timemachine/internal/agent/hook"
	"timemachine/internal/base/program"
	"timemachine/internal/session/event"
	"timemachine/internal/ui/verbs"
)

// takeCommand returns a function that answers the event, if that is a use of tm at an agent's prompt.
// It leaves in the event what there is to record: no prompt, so that no turn begins.
func takeCommand(h *hook.Hook) (answer func() []byte) {
	e, typed := h.Event, *h.Event
	if e.Kind != event.Command {
		return nil
	}
	slash := h.Adapter.Profile().Slash
	answerer, ok := h.Adapter.(adapter.Answerer)
	_, isVerb := verbs.Find(verbs.Parse(strings.Fields(e.Text)).Verb)
	// A subagent's prompt was written by the model, and a plain word may just begin a sentence.
	if !ok || e.Subagent != "" || !isVerb && !strings.HasPrefix(slash, "/") {
		e.Kind, e.Text = event.Prompt, slash+" "+e.Text
		return nil
	}
	if e.Kind, e.TurnID, e.Text = event.TurnCut, "", ""; e.MidTurn || e.Session == "" {
		e.Kind = event.Ignored
	}
	return func() []byte { return answerer.Answer(&typed, runCommand(&typed, h.Store().Root)) }
}

func runCommand(e *event.Event, root string) string {
	tm, err := program.Sibling(verbs.Dispatcher)
	if err != nil {
		return "tm: " + err.Error() + "\ntm: hint: " + verbs.Reinstall
	}
	origin := "composer"
	// An agent that runs in the shell of another, or of another session, has its prompts from a model.
	if slices.ContainsFunc(agents.Marked(), func(c event.Caller) bool {
		return c.Host != e.Host || c.Session != "" && e.Session != "" && c.Session != e.Session
	}) {
		origin = "agent"
	}
	cmd := exec.Command(tm, "slash", "--origin", origin, "--surface", "none", "--", e.Text)
	cmd.Env = append(os.Environ(), agents.Variables(e, root)...)
	cmd.Dir = e.Cwd
	out, err := cmd.Output()
	if len(out) == 0 && err != nil {
		return "tm: " + err.Error()
	}
	return cmp.Or(strings.TrimRight(string(out), "\n"), "(no output)")
}
