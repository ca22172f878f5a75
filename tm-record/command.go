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
	"timemachine/internal/engine/store"
	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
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
	return func() []byte { return answerer.Answer(&typed, runCommand(&typed, h.Store())) }
}

func runCommand(e *event.Event, st *store.Store) string {
	tm, err := program.Sibling(verbs.Dispatcher)
	if err != nil {
		return "tm: " + err.Error() + "\ntm: hint: " + verbs.Reinstall
	}
	origin := "composer"
	if fromModel(e, st) {
		origin = "agent"
	}
	cmd := exec.Command(tm, "slash", "--origin", origin, "--surface", "none", "--", e.Text)
	cmd.Env = append(os.Environ(), agents.Variables(e, st.Root)...)
	cmd.Dir = e.Cwd
	out, err := cmd.Output()
	if len(out) == 0 && err != nil {
		return "tm: " + err.Error()
	}
	return cmp.Or(strings.TrimRight(string(out), "\n"), "(no output)")
}

// fromModel reports whether the agent itself runs in an agent's shell, so that a model wrote its prompt.
// Not every agent's variables show that, but the open call that holds the prompt does.
func fromModel(e *event.Event, st *store.Store) bool {
	other := func(session string) bool { return session != "" && e.Session != "" && session != e.Session }
	if slices.ContainsFunc(agents.Marked(), func(c event.Caller) bool { return c.Host != e.Host || other(c.Session) }) {
		return true
	}
	sessions, _ := timeline.Begun(st) // then no call is known to be open
	return slices.ContainsFunc(sessions, func(session *timeline.Session) bool {
		state, err := session.State()
		return err == nil && other(session.ID) && state.Live() && slices.ContainsFunc(state.Open, func(c timeline.Call) bool {
			return c.Step.Status == "" && strings.Contains(c.Step.Command, e.Text)
		})
	})
}
